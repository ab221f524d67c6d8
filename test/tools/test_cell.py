import sys

import numpy as np
import pytest

pytest.importorskip("mujoco")

import mujoco

from dense_armor_ros.recordings import open_recording
from tools.simulation.cell import NM_PER_AMPERE, Cell, Touch, build_model, simulate, urdf_text
from tools.simulation.cell.__main__ import main
from tools.simulation.cell.arm import COULOMB, Kinematics

TOUCHES = [
    Touch("impact", 100, at="grip"),
    Touch("bump", 100, at="hard_stop"),
    Touch("push", 150, at="rest", direction=(0, 0, -1)),
    Touch("clamp", 60, at="motion", seconds=3),
]


@pytest.fixture(scope="module")
def run():
    return simulate(Cell(minutes=0.7, masses="2", hard_stops=0.6, touches=TOUCHES))


def event(run, kind):
    return next(event for event in run.events if event.kind == kind)


def test_a_part_is_named_before_its_weight_arrives(run):
    named = run.time[run.payloads.index("part_2")]
    assert run.between(0, named + 0.13).mass_kg.max() == 0
    assert run.between(named + 0.35).mass_kg[0] == pytest.approx(2, rel=0.05)


def test_touches_come_at_their_moments(run):
    assert event(run, "impact").start == event(run, "pick").start
    assert event(run, "bump").start in [e.start for e in run.events if e.kind == "hard_stop"]
    push = event(run, "push")
    before = run.between(push.start - 0.5, push.start)
    assert abs(before.velocity).max() < 0.002 and set(before.phases) == {"stopped"}


def test_a_push_at_rest_loads_the_motors_by_its_lever_within_their_friction(run):
    push = event(run, "push")
    before, held = run.between(push.start - 0.3, push.start), run.between(*push.held)
    assert set(held.labels) == {"contact"} and set(held.links) == {"tool"}
    expected = -Kinematics().jacobian(held.position[0], "tool")[:3].T @ held.force[0]
    rise = (held.effort.mean(axis=0) - before.effort.mean(axis=0)) * NM_PER_AMPERE
    assert abs(expected[1]) > 5 * COULOMB[1]
    assert (abs(rise - expected) < 3 * COULOMB).all()


def test_a_clamp_opposes_the_motion_and_the_arm_stands_until_it_is_over(run):
    clamp = event(run, "clamp")
    start = run.between(clamp.start + 0.1)
    travel = Kinematics().jacobian(start.position[0], "tool")[:3] @ start.velocity[0]
    assert travel @ start.force[0] < -0.9 * np.linalg.norm(travel) * np.linalg.norm(start.force[0])
    assert abs(run.between(clamp.start + 1, clamp.held[1]).velocity).max() < 0.01
    assert abs(run.between(clamp.end + 0.5).velocity).max() > 0.5


def test_cold_or_stiff_gears_take_more_current_for_the_same_motion():
    def power(**settings):
        run = simulate(Cell(minutes=0.04, **settings))
        return (run.effort * run.velocity)[:, 0].sum()

    assert power() * 1.1 < power(warm_min=0) < power(friction=2) / 1.3


def test_a_moment_that_never_comes_is_refused():
    with pytest.raises(ValueError, match="no room"):
        simulate(Cell(minutes=0.2, hard_stops=0, touches=[Touch("bump", 50, at="hard_stop")]))


def test_the_urdf_has_the_simulated_gravity_unless_it_is_made_wrong():
    def gravity(model):
        data = mujoco.MjData(model)
        data.qpos[:] = 0.3, -1.0, 1.2, -0.7, 0.9, 0.4
        mujoco.mj_forward(model, data)
        return data.qfrc_bias.copy()

    def described(**faults):
        return gravity(mujoco.MjModel.from_xml_string(urdf_text(**faults)))

    assert described() == pytest.approx(gravity(build_model()), abs=1e-3)
    bare = described(gripper=False)
    assert abs(bare[1]) < abs(described()[1]) - 5
    assert described(gripper=False, mass_factors=1.5) == pytest.approx(1.5 * bare, abs=1e-3)


def test_the_command_writes_the_run_that_its_options_describe(tmp_path, monkeypatch):
    options = "--seed 4 --minutes 0.1 --rate-hz 125 --no-names --touch push:30:2.5:forearm"
    monkeypatch.setattr(sys, "argv", ["", "-o", str(tmp_path / "r.csv"), *options.split()])
    main()
    touches = [Touch("push", 30, 2.5, "forearm")]
    run = simulate(Cell(seed=4, minutes=0.1, rate_hz=125, names=False, touches=touches))
    samples, labels = zip(*open_recording(tmp_path / "r.csv"), strict=True)
    assert list(labels) == run.labels and "contact" in labels
    assert np.array_equal([sample.effort for sample in samples], run.effort)
    assert not any(sample.payload for sample in samples)
    assert ",forearm," in (tmp_path / "r.truth.csv").read_text()
