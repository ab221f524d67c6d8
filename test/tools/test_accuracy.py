import subprocess
import sys
from dataclasses import replace
from pkgutil import resolve_name

import numpy as np
import pytest

pytest.importorskip("mujoco")
pytest.importorskip("pinocchio")

from dense_armor_ros.offline.scoring import Scorer
from tools.accuracy import Row, row_named
from tools.accuracy.cache import CHECKOUT, FOLDER_VARIABLE, cached
from tools.accuracy.document import RESULTS, write_part
from tools.accuracy.mechanisms import MECHANISMS, switched_off
from tools.accuracy.observer import Observer
from tools.accuracy.outcome import Outcome, force_errors, outcome_of
from tools.accuracy.room import weakened
from tools.accuracy.selection import Selection
from tools.accuracy.tables import changes, table_of, totals
from tools.simulation.cell import urdf_text
from tools.simulation.cell.streamed import Streamed, simulate_streamed
from tools.simulation.files import write_recording
from tools.simulation.run import Event, Run

CLAMP = Event("clamp", 101.0, 104.0, 50.0, "tool", (101.2, 103.5))


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path / "cache"))


def recording(*events):
    """Ten seconds from 100 s, at 10 Hz. The effort is 2, and 6 during an event."""
    time = np.arange(1000, 1100) / 10
    touched = np.any([(time >= e.start) & (time <= e.end) for e in events], axis=0)
    still, labels = np.zeros((100, 1)), np.where(touched, "contact", "free").tolist()
    effort = 2.0 + 4.0 * touched[:, None]
    return Run(("joint",), time, still, still, effort, labels, [None] * 100, list(events))


def judged(run, *alarms):
    scorer = Scorer()
    for time, truth in zip(run.time, run.labels, strict=True):
        scorer.add(time, truth, "contact" if any(a <= time <= b for a, b in alarms) else "free")
    return outcome_of("run", run, scorer)


@pytest.mark.parametrize(
    ("alarms", "held"),
    [
        ([(101.1, 104)], 1),
        ([(101.1, 101.2), (101.8, 103.5)], 1),
        ([(101.1, 103.3)], 0),
        ([(101.1, 102.5), (102.7, 104)], 0),
        ([(102.3, 104)], 0),
    ],
)
def test_a_clamp_is_held_only_by_one_alarm_that_lasts_until_its_release(alarms, held):
    outcome = judged(recording(CLAMP), *alarms)
    assert (outcome.clamps, outcome.clamps_held, len(outcome.delays_s)) == (1, held, 1)


def test_each_fault_is_told_with_its_time():
    push = Event("push", 108.0, 108.5, 12.0, "forearm", (108.1, 108.4))
    outcome = judged(recording(CLAMP, push), (101.2, 105.5), (107.0, 107.2))
    assert outcome.faults == [
        "run at 104.00 s: the alarm lasts 1.50 s after the clamp of 50 N on the tool",
        "run at 107.00 s: false stop of 0.20 s, contact, 0.80 s before a touch",
        "run at 108.00 s: missed push of 12 N on the forearm, 0.50 s long",
    ]
    assert (outcome.false_stops, outcome.touches, outcome.pushes) == (1, 2, [(push, False)])
    assert (outcome.free_s, outcome.clear_s) == pytest.approx((6.3, 4.5))


def test_a_force_is_judged_while_the_push_is_full():
    run = recording(replace(CLAMP, kind="push"))
    assert force_errors(run, [(101.1, 5.0), (102.0, 45.0), (103.9, 5.0)]) == [pytest.approx(0.1)]
    assert force_errors(run, []) == []


def test_a_weakened_clamp_keeps_its_share_of_the_extra_effort():
    run = recording(CLAMP)
    effort = weakened(run, CLAMP, 0.25).effort[:, 0]
    assert effort[:10] == pytest.approx(2) and effort[15:35] == pytest.approx(3)


def test_columns_are_totalled_side_by_side_only_over_the_same_rows():
    rows = [Row(name, "real", list, dict) for name in ("bare", "described")]
    results = {
        "bare": {"plain": Outcome(1800, 1800, 5)},
        "described": {"plain": Outcome(1800, 900, 1), "urdf": Outcome(1800, 1799.9, 2)},
    }
    table = table_of("Row", totals(rows, results), ["plain", "urdf"])
    assert [[cell.replace(" ", "") for cell in row[:5]] for row in table.rows] == [
        ["ALLreal", "60.0", "6/-", "6/-", "75.0/-"],
        ["ALLrealwithaURDF", "30.0", "1/2", "2/4", "50.0/99.9"],
    ]


def test_a_result_is_computed_once_for_each_key():
    numbers = iter(range(9))
    assert [cached(numbers.__next__, key) for key in "abab"] == [0, 1, 0, 1]


def test_a_mechanism_is_listed_where_it_does_good_or_harm():
    usual = Outcome(60, 60, false_stops=1, touches=2, delays_s=[0.1], clamps=1, clamps_held=1)
    outcomes = {
        "as it is": usual,
        "later": replace(usual, delays_s=[0.2]),
        "fewer stops": replace(usual, false_stops=0),
        "missed": replace(usual, delays_s=[]),
        "lost": replace(usual, clamps_held=0),
    }
    listed = changes({name: {"plain": one} for name, one in outcomes.items()})
    assert list(listed) == ["as it is", "fewer stops", "missed", "lost"]


@pytest.mark.parametrize("name", MECHANISMS)
def test_a_mechanism_is_switched_off_and_on_again(name):
    def found():
        return [resolve_name(f"dense_armor_ros.estimator.{one}") for one in MECHANISMS[name].off]

    before = found()
    with switched_off([name]):
        assert found() == list(MECHANISMS[name].off.values()) != before
    assert found() == before


@pytest.mark.parametrize("part", ["accuracy", "mechanisms"])
def test_writing_a_part_of_the_results_leaves_the_rest(part, tmp_path):
    page, text = tmp_path / "results.md", RESULTS.read_text(encoding="utf-8")
    page.write_text(text, encoding="utf-8")
    write_part(part, ["first"], page)
    write_part(part, ["second"], page)
    before, after = text[: text.index(f"<!-- {part}")], text[text.index(f"<!-- /{part}") :]
    assert page.read_text(encoding="utf-8") == f"{before}<!-- {part} -->\n\nsecond\n\n{after}"


def test_rows_are_chosen_by_name_pattern_or_group(tmp_path):
    def names(*only):
        return [row.name for row in Selection(only=only, data=tmp_path).rows()]

    assert names("z1/p*", "cell") == ["cell", "z1/program", "z1/planner", "z1/policy"]
    assert names("sister") == names("sister/*")
    with pytest.raises(LookupError, match="no row matches 'real'; there are cell, "):
        names("real")


@pytest.mark.slow
def test_a_late_row_has_the_efforts_of_its_twin_and_its_motion_later():
    prompt, late = (
        row_named(name, quick=True).tests()["touched"]
        for name in ("streamed", "late/streamed/20ms")
    )
    assert np.array_equal(late.effort, prompt.effort) and late.labels == prompt.labels
    assert np.array_equal(late.velocity[2:], prompt.velocity[:-2])


@pytest.mark.slow
def test_the_observer_finds_pushes_and_little_else():
    run = simulate_streamed(Streamed(2, 0.5, push_n=150))
    alarms = Observer(urdf_text(), [simulate_streamed(Streamed(1, 1.5))]).alarms(run)
    touched = np.array(run.labels) != "free"
    assert alarms[touched].mean() > 0.8 and alarms[~touched].mean() < 0.1


def accuracy(*options):
    command = [sys.executable, "-m", "tools.accuracy", *map(str, options)]
    return subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True)


@pytest.mark.slow
def test_the_command_measures_the_sets_in_a_folder_with_the_parameters_given(tmp_path):
    (tmp_path / "lwr_p2p").mkdir()
    for name, settings in (("free_01", Streamed(1, 1.0)), ("hit", Streamed(2, 0.4, push_n=150))):
        write_recording(simulate_streamed(settings), tmp_path / f"lwr_p2p/{name}.csv")
        (tmp_path / f"lwr_p2p/{name}.events.json").unlink()
    options = "--data", tmp_path, "--only", "real", "--jobs", 1, "--verbose"
    numb = "--set", "contact.threshold=1000", "collision.threshold=1000"
    keen, numb = accuracy(*options), accuracy(*options, *numb)
    assert (keen.returncode, numb.returncode) == (0, 0), keen.stderr + numb.stderr
    assert "\nALL real " in keen.stdout and "missed" not in keen.stdout
    assert numb.stdout.count("missed touch") == 4
