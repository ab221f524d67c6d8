"""Each cause of false stops or of blindness, in the simulated cell.

Every case checks false stops and touches together, since either can be had by giving up the other.
"""

from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("mujoco")

from support.gaps import with_gaps
from support.once import made_once

from dense_armor_ros.estimator import StateEstimator
from dense_armor_ros.estimator.labels import is_alarm
from dense_armor_ros.offline.scoring import Scorer, summarise
from dense_armor_ros.offline.training import train
from tools.simulation.cell import Cell, Touch, simulate

pytestmark = pytest.mark.slow

SIDEWAYS = (0.8, 0.6, 0.0)


def cell(seed, seconds, **settings):
    usual = {"masses": "2", "override": "1", "hard_stops": 0.0}
    return simulate(Cell(seed, seconds / 60, **{**usual, **settings}))


def push(after_s, force_n=30):
    return Touch("push", force_n, "motion", after_s=after_s, direction=SIDEWAYS)


def first(run, kind):
    return next(event for event in run.events if event.kind == kind)


@pytest.fixture
def estimator():
    """Trained on two untouched minutes without a hard stop."""
    return StateEstimator.load(made_once("cell.npz", lambda path: train([cell(1, 120)]).save(path)))


class Played:
    def __init__(self, estimator, run, teach=False):
        self.run = run
        self.estimates = [estimator.update(s, label if teach else None) for s, label in run]

    def between(self, start, end=np.inf):
        return [estimate for estimate in self.estimates if start <= estimate.time < end]

    def scorer(self, start=0.0, end=np.inf):
        scorer = Scorer()
        for estimate, truth in zip(self.estimates, self.run.labels, strict=True):
            if start <= estimate.time < end:
                scorer.add(estimate.time, truth, estimate.label, estimate.status)
        return scorer

    def check(self, touches, start=0.0, end=np.inf, clear=0.97):
        """No false stop, every touch noticed, and neither through `unknown` or another status."""
        scorer = self.scorer(start, end)
        scores = summarise([scorer])
        assert [round(start + alarm.start, 2) for alarm in scorer.false_alarms()] == []
        assert [delay is not None for delay in scorer.unmasked_delays()] == [True] * touches
        assert scores["clear_share"] >= clear


@pytest.mark.parametrize("moment", ["hard_stop", "move_start", "grip", "release"])
def test_the_programs_own_jolts_are_no_touch_but_a_hit_during_one_is(estimator, moment):
    hit = Touch("bump", 140, moment, after_s=15, direction=SIDEWAYS)
    run = cell(2, 30, hard_stops=0.7 if moment == "hard_stop" else 0.0, touches=[hit])
    assert {"pick", "drop"} <= {event.kind for event in run.between(0, 15).events}
    assert moment != "hard_stop" or first(run, "hard_stop").end < 15
    Played(estimator, run).check(touches=1)


@pytest.mark.parametrize(
    "settings",
    [{"friction": 2.0, "breakaway": 0.4}, {"ramp_s": 0.0}],
    ids=["stiction", "acceleration in steps"],
)
def test_another_gear_or_controller_gives_no_false_stop(settings):
    estimator = train([cell(1, 150, **settings)])
    Played(estimator, cell(2, 90, touches=[push(80, 50)], **settings)).check(touches=1)


def test_cold_gears_give_no_false_stop_and_hide_no_push(estimator):
    Played(estimator, cell(9, 40, warm_min=0.0, touches=[push(5)])).check(touches=1, clear=0.9)


def test_the_first_samples_after_a_gap_are_no_touch_but_a_push_among_them_is(estimator):
    run = cell(3, 30, touches=[push(22, 50)])
    run = with_gaps(run, [*np.arange(3.3, 20, 3.7), first(run, "push").start])
    Played(estimator, run).check(touches=1, clear=0.9)


def test_a_cold_start_is_clear_after_a_minute_and_a_half():
    played = Played(StateEstimator(), cell(4, 120, touches=[push(100)]))
    played.check(touches=1, start=90, clear=0.95)


def test_a_creeping_load_cannot_raise_the_alarm_level_unannounced(estimator):
    run = cell(5, 100, touches=[push(5)])
    creep = np.outer(np.maximum(run.time - 20, 0) / 80, [0, 5.0, 0, 0, 0, 0])
    played = Played(estimator, replace(run, effort=run.effort + creep))
    played.check(touches=1, start=2.5, end=20)
    trusted = max(one.alarm_level[1] for one in played.between(1, 20))
    clear = [one for one in played.between(20) if (one.label, one.status) == ("free", "ok")]
    assert max(one.alarm_level[1] for one in clear) < 2 * trusted
    noticed = next(one for one in played.between(20) if is_alarm(one.label) or one.drift)
    assert noticed.time < 70


@pytest.mark.parametrize("name", [None, "", "never_seen"])
def test_a_clamp_is_never_learned_whatever_payload_is_named(estimator, name):
    run = cell(6, 65, touches=[Touch("clamp", 50, "motion", after_s=6, seconds=35), push(55)])
    clamp = first(run, "clamp")
    renamed = (run.time > clamp.start + 3) & (run.time < clamp.end) & (name is not None)
    assert name not in run.between(*clamp.held).payloads
    played = Played(
        estimator, replace(run, payloads=np.where(renamed, name, run.payloads).tolist())
    )
    assert "free" not in {one.label for one in played.between(clamp.start + 0.5, clamp.held[1])}
    played.check(touches=2, clear=0.9)


@pytest.mark.parametrize("teach", [False, True], ids=["unlabelled", "labelled"])
def test_more_of_the_same_cycle_makes_nothing_worse(estimator, teach):
    hits = [Touch("impact", 140, "motion", after_s=after_s) for after_s in (12, 52)]
    run = cell(7, 60, touches=[push(4), hits[0], push(44), hits[1]])
    delays = []
    for _ in range(3):
        estimator.new_stretch()
        played = Played(estimator, run, teach)
        played.check(touches=4)
        delays.append(np.mean(played.scorer().delays()))
    assert delays[-1] <= delays[0] + 0.02


def test_one_free_label_ends_a_recurring_false_alarm_but_a_hit_there_still_alarms(estimator):
    def cycle(seed, touches=()):
        """Each seed finds its part elsewhere, and presses it into the same slot."""
        estimator.new_stretch()
        run = cell(seed, 30, press_n=60, touches=touches)
        return Played(estimator, run.between(0, first(run, "press").end + 1.5))

    alarms = cycle(8).scorer().false_alarms()
    assert estimator.teach_interval(alarms[0].start, alarms[-1].end, "free")
    later = cycle(9)
    later.check(touches=0)
    hit = Touch("bump", 140, first(later.run, "press").start + 0.15, direction=SIDEWAYS)
    cycle(9, [hit]).check(touches=1, clear=0.9)


@pytest.mark.parametrize(
    ("settings", "gain"),
    [({"warm_min": 0.0}, 1.0), ({}, 1.15), ({"tilt_deg": 5.0}, 1.0)],
    ids=["cold gearboxes", "gain", "mounting"],
)
def test_a_lasting_change_is_relearned_and_a_push_is_felt_afterwards(estimator, settings, gain):
    run = cell(9, 240, touches=[push(228)], **settings)
    played = Played(estimator, replace(run, effort=gain * run.effort))
    assert not estimator.mismatch
    # A replacement is `adapting` wherever it is still much duller than the model before it.
    played.check(touches=1, start=215, clear=0.85)
