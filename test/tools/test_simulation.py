import numpy as np
import pytest

pytest.importorskip("mujoco")

from tools.simulation.driver import add_noise, record
from tools.simulation.motion import HOME, Program
from tools.simulation.physics import simulate
from tools.simulation.scenarios import work_with
from tools.simulation.script import Grip, Script, Touch

DOWN = np.array([0.0, 0.0, -1.0])
PAYLOAD_CENTRE = np.array([0.015, 0.0, 0.12])


def at_rest(touches=(), grips=()):
    program = Program(np.random.default_rng(0))
    program.wait(2.0)
    return Script(program, list(touches), list(grips))


def shoulder_lever_m():
    """Horizontal distance from the shoulder to the payload at home, from the link lengths."""
    upper, fore, hand = np.cumsum(HOME[[1, 2, 4]])
    along = 0.41 * np.sin(upper) + 0.39 * np.sin(fore) + 0.2 * np.sin(hand)
    return along + 0.02 * np.cos(fore) + 0.015 * np.cos(hand)


@pytest.mark.parametrize(
    "script",
    [
        at_rest([Touch("push", 0.1, 0.2, 1.5, 0.1, 19.62, "wrist_3", PAYLOAD_CENTRE, DOWN, 0.0)]),
        at_rest(grips=[Grip(0.1, 2.0)]),
    ],
    ids=["push", "payload"],
)
def test_a_weight_loads_the_shoulder_by_force_times_lever(script):
    torque = simulate(script).gear_torque[:, 1]
    assert torque[50] - torque[1700] == pytest.approx(19.62 * shoulder_lever_m(), rel=0.02)


@pytest.mark.parametrize(("rate_hz", "times"), [(100, [1.01, 1.02]), (20, [1.05])])
def test_an_impact_labels_the_samples_within_it_or_else_the_next(rate_hz, times):
    impact = Touch("impact", 1.004, 0.01, 0.0, 0.01, 100.0, "wrist_3", PAYLOAD_CENTRE, DOWN, 0.0)
    run = record(at_rest([impact]), rate_hz)
    assert len(run) == 2 * rate_hz
    assert [sample.time for sample, label in run if label == "collision"] == times


def test_a_seed_fixes_the_run():
    def efforts(seed):
        rng = np.random.default_rng(seed)
        script = Script(Program(rng))
        work_with(script, ("impact",), 4.0)
        return add_noise(record(script), rng).effort

    assert np.array_equal(efforts(1), efforts(1))
    assert not np.array_equal(efforts(1), efforts(2))
