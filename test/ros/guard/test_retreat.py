"""The retreat of a two-jointed arm from a wall that is a spring. No ROS."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dense_armor_ros.estimator.parameters import GUARD_SCHEMA
from dense_armor_ros.ros.conditions import parse
from dense_armor_ros.ros.guard.machine import Guard
from dense_armor_ros.ros.guard.retreat import Joints, Path

NAMES, BEAT_S, WALL, STIFFNESS = ("a", "b"), 0.05, 0.5, 200.0


class Cell:
    """Joint `a` has run `depth` into the wall. Each joint alarms at a residual of 1."""

    def __init__(self, depth=0.03, **changes):
        defaults = {name: one.default for name, one in GUARD_SCHEMA.items()}
        self.now, self.guard, self.a = 0.0, Guard(defaults | changes, 0.0), 0.0
        self.go([0.0])
        assert self.guard.resume(self.now)
        self.go(np.linspace(0.0, WALL + depth, 60))
        self.go([self.a] * 10)

    def go(self, angles, extra=(0.0, 0.0), words=""):
        for a in angles:
            self.now += BEAT_S
            residual = np.array([STIFFNESS * max(a - WALL, 0.0), 0.0]) + extra
            alarm = ",contact" * bool(np.abs(residual).max() >= 1)
            self.guard.hear(parse(words + alarm), self.now)
            self.guard.hear_speed(abs(a - self.a) / BEAT_S, self.now)
            self.guard.hear_level(np.ones(2))
            self.guard.hear_joints(Joints(NAMES, np.array([a, -a / 2]), residual), self.now)
            self.a = a

    def retreat(self, from_step=0, **disturbance):
        assert self.guard.start_retreat(self.now) == ""
        for step, (a, _) in enumerate(self.guard.retreat.trajectory.positions):
            if self.guard.order.state == "retreating":
                assert self.guard.order.scale == 0.0, "a waiting program must go on waiting"
                self.go([a], **(disturbance if step >= from_step else {}))
        self.guard.arrive(self.now)
        assert self.guard.order.state == "stopped"
        return self.guard.retreat_ending


def test_it_goes_back_until_the_force_has_gone_and_then_waits_for_an_operator():
    cell = Cell(resume="automatic")
    cell.go([cell.a] * 100)
    assert cell.guard.order.state == "stopped", "it never starts by itself"
    assert cell.retreat().startswith("the force has gone")
    assert WALL - 0.03 < cell.a < WALL
    cell.go([cell.a] * 100)
    assert cell.guard.order.causes == ("contact", "retreat")
    assert cell.guard.start_retreat(cell.now) == "no force is felt"
    assert cell.guard.resume(cell.now)


def test_an_arm_that_creeps_on_in_a_stop_fails_it_and_one_that_trembles_does_not():
    cell = Cell()
    cell.go(cell.a + 0.0004 * (np.arange(200) % 2))
    assert cell.guard.order.causes == ("contact",)
    cell.go(cell.a + 0.01 * BEAT_S * np.arange(50))
    assert "did_not_stop" in cell.guard.order.causes and not cell.guard.order.deactivate
    cell.go(cell.a + 0.01 * BEAT_S * np.arange(50))
    assert cell.guard.order.deactivate


def test_it_keeps_to_its_distance_and_a_second_one_goes_on_from_there():
    cell = Cell(retreat_distance=0.02)
    assert cell.retreat() == "the force is still there, after 0.020"
    cell.go([cell.a] * 10)
    assert cell.retreat().startswith("the force has gone")


@pytest.mark.parametrize(
    ("from_step", "disturbance", "ending"),
    [
        (8, {"extra": (2.0, 0.0)}, "the force on a grew"),
        (8, {"extra": (0.0, -1.5)}, "the force on b grew"),
        (8, {"extra": (-7.0, 0.0)}, "the force on a grew"),
        (8, {"words": "collision"}, "a new force came: collision"),
        (8, {"words": "effort_limit"}, "a new force came: effort_limit"),
        (8, {"words": "dropped_samples"}, "stopped by dropped_samples"),
        (8, {"extra": (np.nan, 0.0)}, "the force is no longer known"),
    ],
)
def test_what_ends_it_at_once(from_step, disturbance, ending):
    cell = Cell()
    assert cell.retreat(from_step, **disturbance).startswith(ending)
    assert cell.a > WALL


def test_an_alarm_after_the_force_had_gone_ends_it():
    assert Cell().retreat(15, words="contact").startswith("a new force came")


@pytest.mark.parametrize(("step", "ending"), [(0.0, "did not move"), (-0.012, "too fast")])
def test_an_arm_that_does_not_follow_ends_it(step, ending):
    cell = Cell(depth=0.2)
    assert cell.guard.start_retreat(cell.now) == ""
    assert not cell.guard.resume(cell.now)
    cell.go(cell.a + step * np.arange(70))
    assert ending in cell.guard.retreat_ending


def test_a_path_with_a_gap_is_no_way_back():
    cell = Cell()
    cell.now += 1.0
    cell.go([cell.a] * 10)
    assert "no path" in cell.guard.start_retreat(cell.now)


def way_back(angles, stopped_from=None):
    path = Path()
    for index, a in enumerate(angles):
        path.add(np.array([a]), stopped_from is not None and index >= stopped_from)
    joints = Joints(("a",), np.array([angles[-1]]), np.zeros(1))
    return path.way_back(joints, 0.1, 0.05)


def test_a_rebound_is_not_retraced_and_neither_is_the_path_before_a_turn():
    assert way_back([0.0, 0.1, 0.2, 0.21, 0.19], stopped_from=3).positions.max() < 0.19
    after_a_turn = way_back([0.3, 0.2, 0.1, 0.13]).positions[:, 0]
    assert after_a_turn.max() < 0.13 and after_a_turn[-1] == pytest.approx(0.1)


@settings(max_examples=100)
@given(st.lists(st.floats(-4, 4), min_size=1, max_size=12), st.integers(0, 12))
def test_any_way_back_is_short_slow_one_way_and_where_the_arm_has_been(angles, stopped_from):
    if trajectory := way_back(angles, stopped_from):
        positions = np.r_[angles[-1], trajectory.positions[:, 0]]
        steps = np.diff(positions)
        assert np.abs(steps).sum() <= 0.1 + 1e-9
        assert np.abs(steps / np.diff(np.r_[0.0, trajectory.times])).max() <= 0.05 + 1e-9
        assert (steps >= -1e-12).all() or (steps <= 1e-12).all()
        assert min(angles) - 1e-9 <= positions.min() <= positions.max() <= max(angles) + 1e-9
