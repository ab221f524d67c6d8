"""Kilograms, and what `payload.max_kg` may and may not excuse."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from support.described import answers, described

from dense_armor_ros.estimator import StateEstimator
from dense_armor_ros.estimator.labels import is_alarm
from dense_armor_ros.estimator.urdf import gains_caveat, joint_fits
from tools.simulation.cell import NM_PER_AMPERE, Cell, Touch, simulate, urdf_text

pytestmark = pytest.mark.slow

LIMIT = {"payload.max_kg": 3.5}
HEAVY = Cell(seed=5, minutes=0.3, masses="3", names=False, override="1", hard_stops=0.0)


def alarm_share(estimates, start=0.0, end=np.inf):
    return np.mean([is_alarm(one.label) for one in estimates if start <= one.time < end])


@cache
def heavy():
    return simulate(HEAVY)


def first_descent_with_the_part():
    run = heavy()
    return run.time[(np.array(run.phases) == "approach") & (run.mass_kg > 2.9)][0]


def test_unnamed_parts_are_weighed_and_do_not_alarm():
    run = simulate(replace(HEAVY, minutes=0.5, masses="any"))
    estimates = answers(described(LIMIT), run)
    rows = np.searchsorted(run.time, [e.end + 1 for e in run.events if e.kind in ("pick", "drop")])
    rows = rows[rows < len(run)]
    assert len(rows) > 5 and alarm_share(estimates) == 0
    first, *later = (estimates[row].payload_kg - run.mass_kg[row] for row in rows)
    # In the first seconds the friction is in doubt, which a weight resembles.
    assert abs(first) < 0.75 and np.abs(later).max() < 0.15


@pytest.mark.parametrize("limit_kg", [0.0, 1.5])
def test_a_part_beyond_the_limit_alarms_and_is_still_weighed(limit_kg):
    # The second, since 15 N is within the doubt about the friction just after a start.
    pick = [event for event in heavy().events if event.kind == "pick"][1]
    run = heavy().between(next(e.end for e in heavy().events if e.kind == "drop"), pick.end + 2)
    estimates = answers(described({"payload.max_kg": limit_kg}), run)
    assert alarm_share(estimates, pick.end + 1) > 0.9
    assert estimates[-1].payload_kg == pytest.approx(3.0, abs=0.3)


def test_lowering_the_part_onto_a_hand_alarms_and_the_stop_is_not_weighed_away():
    start = first_descent_with_the_part() + 0.3
    hand = Touch("clamp", 29.0, start, seconds=6.0, direction=(0.0, 0.0, 1.0))
    run = simulate(replace(HEAVY, touches=[hand])).between(0, start + 5.5)
    estimates = answers(described(LIMIT), run)
    assert alarm_share(estimates, 0, start) == 0
    assert alarm_share(estimates, start + 0.3) == 1


@pytest.mark.parametrize("kind", ["pick", "drop"])
@pytest.mark.parametrize("lead_s", [0.8, 0.1], ids=["from the descent", "from the standstill"])
def test_a_part_that_changes_hands_under_a_push_is_weighed_once_the_push_is_over(kind, lead_s):
    start = next(event.start for event in heavy().events if event.kind == kind) - lead_s
    push = Touch("push", 80.0, start, seconds=lead_s + 0.7, direction=(0.8, 0.4, 0.45))
    run = simulate(replace(HEAVY, touches=[push]), True).between(start - 2)
    estimates, end = answers(described(LIMIT), run), start + push.seconds
    assert alarm_share(estimates, start + 0.3, end - 0.2) == 1
    assert alarm_share(estimates, end + 0.8) == 0
    assert estimates[-1].payload_kg == pytest.approx(run.mass_kg[-1], abs=0.15)


def test_a_sideways_push_and_a_downward_pull_in_motion_are_found():
    touches = [
        Touch("push", 50.0, "motion", direction=(1.0, 0.0, 0.0)),
        Touch("push", 25.0, "motion", direction=(0.0, 0.0, -1.0), seconds=0.6),
    ]
    run = simulate(replace(HEAVY, masses="0.3", touches=touches), end_after_touches=True)
    estimates = answers(described(LIMIT), run)
    pushes = [event for event in run.events if event.kind == "push"]
    assert [alarm_share(estimates, *event.held) > 0.5 for event in pushes] == [True, True]


def test_a_push_leaves_no_false_weight_behind():
    touches = [
        Touch("push", 50.0, 2.5 + 2.7 * turn, direction=(np.cos(turn), np.sin(turn), 0.0))
        for turn in range(8)
    ]
    run = simulate(replace(HEAVY, minutes=0.5, masses="0.7", touches=touches), True)
    estimates = answers(described(LIMIT), run)
    for push in (event for event in run.events if event.kind == "push"):
        assert alarm_share(estimates, *push.held) > 0
        assert alarm_share(estimates, push.end + 0.8, push.end + 1.5) == 0


def test_a_mass_from_estimated_gains_is_as_unsure_as_the_urdfs_masses():
    run = simulate(replace(HEAVY, minutes=0.7))
    row = np.searchsorted(run.time, [e.end + 1 for e in run.events if e.kind == "pick"][-2])
    told = []
    for gains in ([], [0.0, NM_PER_AMPERE[1], 0.0, 0.0, 0.0, 0.0]):
        estimator = StateEstimator(LIMIT | {"urdf.effort_gains": gains})
        estimator.set_urdf(urdf_text(gripper=False, mass_factors=0.85))
        told.append((answers(estimator, run)[row], gains_caveat(estimator.urdf)))
    (estimated, caveat), (known, no_caveat) = told
    assert 0.15 < 3.0 - estimated.payload_kg < 2 * estimated.payload_std_kg < 1.0
    assert known.payload_kg == pytest.approx(3.0, abs=0.15) and known.payload_std_kg < 0.2
    assert "share an error" in caveat and not no_caveat


def test_unnamed_parts_do_not_confirm_the_gains_that_they_were_weighed_with():
    run, estimator = simulate(replace(HEAVY, minutes=0.7, masses="any")), StateEstimator(LIMIT)
    estimator.set_urdf(urdf_text(gripper=False))
    answers(estimator, run)
    # Both are fitted to all of the samples at once, which the live fit was not.
    estimator.set_urdf(urdf_text(gripper=False, mass_factors=[1.001] * 6))
    before = [fit.gain for fit in joint_fits(estimator.urdf)[1:3]]
    estimator.set_urdf(urdf_text(gripper=False, mass_factors=[1.15] * 6))
    after = [fit.gain for fit in joint_fits(estimator.urdf)[1:3]]
    assert before == pytest.approx(NM_PER_AMPERE[1:3], rel=0.1)
    assert np.divide(after, before) == pytest.approx(1.15, abs=0.05)
