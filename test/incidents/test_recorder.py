import os
import time
from dataclasses import replace

import numpy as np
import pytest
from support.arms import trained
from support.recorded import Recorded, announced
from support.streams import moving_arm

from dense_armor_ros.estimator import StateEstimator
from dense_armor_ros.incidents.recorder import Recorder
from dense_armor_ros.recordings import open_recording
from tools.analytic_arm import stretch

LIMITED = {"features.type": "raw", "contact.effort_limits": [100.0]}


def over_limit(seconds, when, **options):
    """Samples from time 100 whose first effort is past the limit `when(seconds since then)`."""
    return [
        (replace(one, effort=[500.0, *one.effort[1:]]) if when(one.time - 100) else one, None)
        for one in moving_arm(seconds, **options)
    ]


@pytest.fixture(scope="module")
def touched(tmp_path_factory):
    run = stretch(15, seed=1)
    run.push(6.0, 7.0)
    run.strike(10.0)
    samples = announced(run, (3.0, 3.5))
    return run, Recorded(trained(), samples, str(tmp_path_factory.mktemp("kept") / "new" / "arm"))


def test_each_alarm_gives_one_line_one_message_and_one_file_of_facts(touched):
    run, recorded = touched
    push, hit = recorded.published
    assert recorded.kept() == [push, hit]
    assert (push.label, hit.label) == ("contact", "collision")
    assert 6.0 < push.start < push.peak_time < push.end < 7.6
    assert push.peak > 1 and hit.impact > 1 > push.impact
    assert push.position == tuple(run.position[round(100 * push.start)])
    force = run.jacobian[650] @ (-30.0, -20.0, 15.0)
    strongest = int(np.abs(force).argmax())
    assert push.residual[strongest] == pytest.approx(force[strongest], rel=0.3)
    assert len(recorded.lines) == 2
    for word in (push.id, push.when, f"{push.end - push.start:.2f} s", *push.joints):
        assert word in recorded.lines[0]


def test_the_recording_has_five_seconds_before_and_two_after_and_alarms_again(touched):
    run, recorded = touched
    push = recorded.published[0]
    samples, labels = zip(*open_recording(recorded.folder.recording_of(push)), strict=True)
    assert (samples[0].time, samples[-1].time) == pytest.approx(
        (push.start - 5, push.end + 2), abs=0.011
    )
    assert samples[-1].effort == pytest.approx(run.effort[round(100 * samples[-1].time)])
    assert [one.time for one in samples if one.expect_contact] == [i / 100 for i in range(300, 350)]
    assert set(labels) == {None}
    estimator = trained()
    first = next(one for one in map(estimator.update, samples) if one.label == "contact")
    assert first.time == pytest.approx(push.start, abs=0.03)


def test_a_clamp_is_reported_while_it_lasts_and_completed_when_it_ends(tmp_path):
    samples = over_limit(30, lambda time: 6 <= time < 26, rate_hz=20)
    recorded = Recorded(StateEstimator(LIMITED), samples, str(tmp_path))
    assert ["still on" in line for line in recorded.lines] == [True, False]
    assert recorded.kept() == recorded.published
    (clamp,) = recorded.published
    assert (clamp.start, clamp.end, clamp.joints) == (106, 126, ("joint1",))
    assert clamp.over_limit and "effort limit" in recorded.lines[1]


def test_an_alarm_is_kept_when_the_clock_jumps_back_or_the_node_ends(tmp_path):
    samples = 2 * over_limit(2, lambda time: time > 1.5)
    recorded = Recorded(StateEstimator(LIMITED), samples, str(tmp_path))
    assert [one.end for one in recorded.kept()] == [101.99, 101.99]
    for incident in recorded.kept():
        assert len(list(open_recording(recorded.folder.recording_of(incident)))) == 200


def test_an_alarm_that_outlasts_a_pause_of_the_input_is_one_incident_on_each_side():
    run, estimator, published = stretch(8, stops_at=2), trained(), []
    run.push(4, 100)
    recorder = Recorder(lambda *_: None, lambda one, _: published.append(one))
    samples = [sample for sample, _ in run]
    for part in (samples[:600], samples[700:]):
        for sample in part:
            estimator.update(sample)
            recorder.update(estimator, None, False)
        estimator.no_data("the driver has stopped")
        recorder.input_stopped()
    recorder.close()
    assert [(round(one.start), round(one.end)) for one in published] == [(4, 6), (7, 8)]
    assert all(one.start <= one.peak_time <= one.end for one in published)


def test_a_storm_is_summarised_and_ends(tmp_path):
    def alarms(time):
        return round(10 * time) % 5 == 1 and (time < 100 or 250 < time < 250.5)

    recorded = Recorded(StateEstimator(LIMITED), over_limit(252, alarms, rate_hz=10), str(tmp_path))
    single = [line for line in recorded.lines if line.startswith("incident")]
    summed = [int(line.split()[0]) for line in recorded.lines if line not in single]
    assert len(recorded.published) == len(single) + sum(summed) == 201
    assert len(recorded.kept()) == len(single) < 25 and len(summed) == 2
    assert recorded.kept()[-1].start > 350


def test_names_stay_text_in_the_log_and_the_recording(tmp_path):
    names, payload = ["=a", 'b,"c"'], "=cmd|\nx"
    samples = over_limit(1, lambda time: 0.3 < time < 0.5, names=names)
    samples = [(replace(one, payload=payload), None) for one, _ in samples]
    recorded = Recorded(StateEstimator(LIMITED), samples, str(tmp_path))
    assert "\n" not in recorded.lines[0]
    path = recorded.folder.recording_of(recorded.kept()[0])
    assert ",=" not in path.read_text() and ',"=' not in path.read_text()
    sample, _ = next(iter(open_recording(path)))
    assert (list(sample.names), sample.payload) == (names, r"=cmd|\nx")


def test_a_folder_that_cannot_be_made_is_reported_and_the_log_goes_on(tmp_path):
    (tmp_path / "file").touch()
    samples = over_limit(1, lambda time: 0.3 < time < 0.5)
    recorded = Recorded(StateEstimator(LIMITED), samples, str(tmp_path / "file" / "below"))
    assert "cannot keep incidents" in recorded.recorder.writer.problem
    assert len(recorded.lines) == 1 and os.listdir(tmp_path) == ["file"]


@pytest.mark.slow
def test_on_an_arm_that_has_only_stood_a_push_is_an_incident_and_the_first_move_is_none():
    pytest.importorskip("mujoco")
    from tools.closed_loop.arm import Arm
    from tools.closed_loop.program import CYCLE, START, run

    arm = Arm(START)
    samples = [arm.step(np.interp(arm.time, (17.0, 17.3, 17.6), (0, 15, 0))) for _ in range(2000)]
    arm.scale = 0.1
    samples += run(arm, CYCLE[:1])
    recorded = Recorded(StateEstimator(), [(sample, None) for sample in samples])
    assert any(one.episode and one.episode.start > 20 for one in recorded.estimates)
    assert [round(one.start) for one in recorded.published] == [17]
    assert len(recorded.lines) == 1


def test_two_nodes_that_alarm_in_one_millisecond_keep_both_incidents(tmp_path, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 1.8e9)
    samples = over_limit(2, lambda seconds: 1.0 < seconds < 1.2)
    nodes = [Recorded(StateEstimator(LIMITED), samples, str(tmp_path)) for _ in range(2)]
    assert set(nodes[1].kept()) == {node.published[0] for node in nodes}
    assert len(os.listdir(tmp_path)) == 4
