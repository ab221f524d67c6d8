"""The simulated cell with a URDF that lacks the gripper and has wrong masses."""

from functools import cache

import numpy as np
import pytest

from dense_armor_ros.estimator import StateEstimator
from dense_armor_ros.offline.training import train
from support.once import made_once

pytest.importorskip("pinocchio", reason="Pinocchio is not installed")
pytest.importorskip("mujoco", reason="MuJoCo is not installed")

from tools.simulation.cell import NM_PER_AMPERE, Cell, Touch, simulate, urdf_text

TEXT = urdf_text(gripper=False, mass_factors=[1.1, 0.87, 1.15, 0.9, 1.12, 0.85])
GAINS = {"urdf.effort_gains": list(NM_PER_AMPERE)}
PUSHES = (
    Touch("push", 60.0, "motion", "tool", direction=(0.6, -0.8, 0.0)),
    Touch("push", 80.0, "motion", "forearm", direction=(0.0, 0.0, 1.0)),
    Touch("push", 120.0, "motion", "upper_arm", direction=(0.7, 0.7, 0.0)),
)


def urdf_file():
    return str(made_once("cell.urdf", lambda path: path.write_text(TEXT)))


@cache
def untouched():
    """A minute without parts."""
    return simulate(Cell(seed=1, minutes=1, masses="0", override="1"))


@cache
def pushed():
    return simulate(Cell(seed=2, minutes=1, masses="0", override="1", touches=PUSHES), True)


def model_file():
    """Trained on `untouched`, with the true gains."""
    parameters = {"urdf.path": urdf_file(), **GAINS}
    return made_once(
        "described.npz", lambda path: train([untouched()], parameters, False).save(path)
    )


def described(parameters=None):
    return StateEstimator.load(model_file(), parameters)


def answers(estimator, run):
    estimator.new_stretch()
    return [estimator.update(sample) for sample, _ in run]


def held(run, estimates, event):
    """The estimates while a push has its full force, each with that force."""
    rows = np.flatnonzero((run.time > event.held[0] + 0.1) & (run.time < event.held[1]))
    return [(estimates[row], run.force[row]) for row in rows]
