import json
import sys
from importlib.metadata import distributions

import numpy as np
import pytest

pytest.importorskip("mujoco")
pytest.importorskip("pinocchio")

import mujoco
import pinocchio as pin

from dense_armor_ros.recordings import open_recording
from tools.simulation.fleet import ARMS, MOTIONS, Build, Trial, simulate, urdf_text, varied
from tools.simulation.fleet.__main__ import main
from tools.simulation.fleet.description import exact_urdf
from tools.simulation.fleet.robot import Robot

pytestmark = pytest.mark.skipif(
    not list(distributions(name="example-robot-data")), reason="example-robot-data is not installed"
)


@pytest.mark.parametrize("name", ARMS)
def test_the_simulated_links_have_the_gravity_of_their_urdf(name):
    robot, chain = Robot(Build(ARMS[name])), pin.buildModelFromXML(exact_urdf(ARMS[name]))
    angles = robot.home + 0.3
    robot.model.body_mass[-2], robot.data.qpos[::2] = 0.0, angles
    mujoco.mj_forward(robot.model, robot.data)
    expected = pin.computeGeneralizedGravity(chain, chain.createData(), angles)
    assert robot.data.qfrc_bias[::2] == pytest.approx(expected, abs=1e-3)


def test_a_builds_urdf_has_masses_that_are_a_little_wrong():
    exact, given = (
        np.array([link.mass for link in pin.buildModelFromXML(text).inertias][1:])
        for text in (exact_urdf(ARMS["ur5"]), urdf_text(Build(ARMS["ur5"], 2)))
    )
    assert 0.02 < abs(given / exact - 1).max() <= 0.15


@pytest.mark.parametrize(("name", "motion"), list(zip([*ARMS, "ur5"], MOTIONS, strict=True)))
def test_a_varied_arm_moves_at_the_velocity_that_it_reports(name, motion):
    run = simulate(Trial(Build(varied(ARMS[name], 5), 5), motion, minutes=0.08))
    travelled = np.cumsum(run.velocity, axis=0) / 100
    assert abs(travelled).max() > 0.1 and set(run.labels) == {"free"}
    assert travelled == pytest.approx(run.position - run.position[0], abs=0.03)


@pytest.mark.slow
def test_the_arm_stands_in_a_clamp_and_only_touches_are_labelled():
    run = simulate(Trial(Build(ARMS["ur5"]), "planner", 2, minutes=0.8, touch_every_s=1.0))
    assert {event.kind for event in run.events} == {"push", "impact", "clamp"}
    near = np.zeros(len(run), bool)
    for event in run.events:
        near |= (run.time > event.start - 0.005) & (run.time < event.end + 0.005)
        if event.kind == "clamp":
            held = (run.time > event.held[0] + 0.3) & (run.time < event.held[1])
            assert abs(run.velocity[held]).max() < 0.03
            assert set(np.array(run.labels)[held]) == {"contact"}
    assert set(np.array(run.labels)[~near]) == {"free"}


def test_the_command_writes_a_recording_with_its_urdf(tmp_path, monkeypatch):
    options = "z1 teleop --minutes 0.03 --unit 2 --seed 3"
    monkeypatch.setattr(sys, "argv", ["", "-o", str(tmp_path / "r.csv"), *options.split()])
    main()
    run = simulate(Trial(Build(ARMS["z1"], 2), "teleop", 3, 0.03))
    samples = [sample for sample, _ in open_recording(tmp_path / "r.csv")]
    assert np.array_equal([sample.effort for sample in samples], run.effort)
    assert tuple(pin.buildModelFromUrdf(str(tmp_path / "r.urdf")).names)[1:] == run.joints
    assert json.loads((tmp_path / "r.events.json").read_text()) == []
