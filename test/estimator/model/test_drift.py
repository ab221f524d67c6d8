import numpy as np
import pytest
from support.arms import Answers, pushed, same, trained

from dense_armor_ros.estimator import StateEstimator
from dense_armor_ros.estimator.learning.background import MOST_NOISE
from dense_armor_ros.estimator.model.noise import MOST_PEAK
from dense_armor_ros.offline.evaluation import evaluate
from dense_armor_ros.recordings import Recording
from tools.analytic_arm import stretch

pytestmark = pytest.mark.slow


def loaded(seconds, **options):
    run = pushed(seconds, first=seconds - 8, **options)
    run.carry(2.5, run.time > 3)
    return run


def test_a_payload_raises_one_alarm_and_is_learned_without_going_blind():
    answers = Answers(trained(), loaded(60))
    (alarm,) = answers.alarms("dynamics")
    assert 3 < alarm.time < 18
    assert "joint2" in alarm.events[0].joints and "joint1" not in alarm.events[0].joints
    (swap,) = answers.swaps()
    assert answers.statuses(alarm.time + 0.005, swap) == {"adapting"}
    assert answers.share("free", swap + 1, 52) > 0.9
    assert answers.score(50)["events_detected"] == 2


@pytest.fixture(scope="module")
def relearned():
    """The snapshot of an estimator whose arm has picked up 2.5 kg unnamed, and still holds it."""
    estimator = trained()
    assert Answers(estimator, loaded(60)).swaps()
    return estimator.snapshot()


def test_one_replacement_after_another_does_not_multiply_the_highest_noise(relearned):
    estimator, run = (
        StateEstimator.from_snapshot(relearned, {"payload.unnamed": True}),
        pushed(50, first=42, seed=2),
    )
    run.carry(6.0, run.time >= 0)
    answers = Answers(estimator, run)
    assert answers.swaps() and answers.score(40)["events_detected"] == 2
    latest = estimator.pipeline.arm.bank.model
    first = latest.former[0].data.noise.ceiling
    assert (latest.data.noise.ceiling <= 1.001 * max(MOST_NOISE) / MOST_PEAK * first).all()


def put_down(run, at):
    run.carry(2.5, run.time < at)
    return run


def test_a_part_that_was_relearned_is_known_when_it_is_put_down_at_a_standstill(relearned):
    run = put_down(stretch(24, seed=1, pause_s=1.5), at=11.0)
    run.push(21, 22)
    answers = Answers(StateEstimator.from_snapshot(relearned, {"payload.unnamed": True}), run)
    assert answers.labels(1, 21) == {"free"} and answers.labels(21.3, 21.8) == {"contact"}
    assert answers.swaps() == [pytest.approx(11.25, abs=0.1)]
    assert [one.time for one in answers.alarms("dynamics")] == answers.swaps()


def test_dropped_in_motion_it_alarms_until_the_former_model_has_proved_itself(relearned):
    run = put_down(stretch(12, seed=1, pause_s=0.0), at=3.7)
    answers = Answers(StateEstimator.from_snapshot(relearned, {"payload.unnamed": True}), run)
    assert "free" not in answers.labels(3.75, 5) and answers.labels(7) == {"free"}


@pytest.mark.parametrize(
    ("start", "force_n"),
    [(1.5, (0.0, 0.0, 24.5)), (4.0, (0.0, 0.0, 36.0)), (4.0, (17.0, 0.0, 17.0))],
    ids=["its weight, met in motion", "more than its weight", "another direction"],
)
def test_a_clamp_is_not_taken_for_that_part(relearned, start, force_n):
    run = put_down(stretch(12, seed=1, stops_at=2), at=np.inf)
    run.push(start + 0.7, 100, force_n, rise_s=0.1)
    answers = Answers(StateEstimator.from_snapshot(relearned, {"payload.unnamed": True}), run)
    assert "free" not in answers.labels(start + 1.1) and not answers.swaps()


def test_without_adapting_a_payload_only_alarms():
    answers = Answers(trained({"drift.adapt": False}), loaded(40))
    assert len(answers.alarms("dynamics")) == 1
    assert not answers.swaps()
    assert answers.share("contact", 25) > 0.85


def test_disabled_learning_freezes_everything():
    estimator = trained({"learning.enabled": False})

    def learned():
        sections = estimator.snapshot()["sections"]
        watching = (
            "resume/",
            "stream",
            "models/0/drift",
            "load",
            "nuisance",
            "codebook/novelty",
        )
        return {name: one for name, one in sections.items() if not name.startswith(watching)}

    before = learned()
    answers = Answers(estimator, loaded(30), teach=True)
    assert answers.alarms("dynamics")
    assert same(before, learned())
    nuisance = estimator.snapshot()["sections"]["nuisance"]["values"]
    assert not (nuisance["shares"].any() or nuisance["offset"].any())


@pytest.mark.parametrize("force_n", [(30.0, 20.0, -15.0), (0.0, 0.0, -30.0), (0.0, 0.0, 90.0)])
def test_a_clamp_stays_contact_also_across_a_restart(force_n, tmp_path):
    run = stretch(200, stops_at=3, rate_hz=50)
    run.push(5, 1000, force_n)
    samples, estimator = [sample for sample, _ in run], trained()
    before = [estimator.update(sample) for sample in samples[:5000]]
    estimator.save(tmp_path / "model.npz")
    estimator = StateEstimator.load(tmp_path / "model.npz")
    after = [estimator.update(sample) for sample in samples[5500:]]
    assert {estimate.label for estimate in before[300:] + after} == {"contact"}
    assert not any(estimate.drift == "dynamics" for estimate in before + after)


def test_a_drag_stays_an_alarm_and_is_not_learned():
    run = stretch(70, pause_s=0.0)
    run.drag(2, 62)
    answers = Answers(trained(), run)
    assert answers.share("free", 2.5, 62) < 0.002
    assert not answers.swaps()
    assert answers.share("free", 63) > 0.98


def test_each_named_payload_keeps_its_own_model():
    run = pushed(90, first=61, every=4.3)
    run.carry(2.5, run.time % 6 > 3, "box")
    answers = Answers(trained(), run)
    assert answers.statuses(3.1, 5.9) == {"warming_up"}
    assert not answers.alarms("dynamics")
    assert answers.score(60)["balanced_accuracy"] > 0.9
    just_switched = [e.label for e in answers.during(40, 60) if e.time % 3 < 0.3]
    assert np.mean(np.array(just_switched) == "free") > 0.98


def test_a_name_may_come_a_little_before_the_weight_but_not_without_it():
    estimator, learning, run = trained(), stretch(30, seed=100), stretch(8, seed=100)
    learning.carry(2.5, learning.time > 1, "box")
    Answers(estimator, learning)
    run.carry(2.5, (run.time > 1.6) & (run.time < 3))
    run.payloads = ["box" if 1 < time < 3 or time > 5 else "" for time in run.time]
    answers = Answers(estimator, run)
    assert answers.labels(0.5, 5.9) == {"free"}
    assert answers.labels(6.5) == {"contact"}


def test_a_new_name_is_unknown_while_learning_is_off():
    run = stretch(3)
    run.carry(2.5, (run.time > 1) & (run.time < 2), "box")
    answers = Answers(trained({"learning.enabled": False}), run)
    assert answers.labels(1.01, 2) == {"unknown"}
    assert "'box' is new" in answers.during(1.5)[0].reason
    assert answers.labels(2.3) == {"free"}


@pytest.mark.parametrize(
    ("factor", "cause"), [(1000, "unit"), (0.001, "unit"), (12, "unit"), (-1, "sign")]
)
def test_efforts_in_another_unit_or_sign_are_unknown_and_not_adapted_to(factor, cause):
    estimator, run = trained(), stretch(30)
    run.effort *= factor
    answers = Answers(estimator, run)
    assert answers.labels(2) == {"unknown"}
    assert cause in answers.all[-1].reason and cause in estimator.mismatch
    assert not answers.alarms("dynamics")
    assert Answers(estimator, stretch(8, seed=1)).share("free", 4) > 0.98
    assert not estimator.mismatch


def test_an_offset_on_the_vertical_axis_is_no_weight_and_stays_an_alarm():
    run = stretch(60)
    run.effort[run.time > 3, 0] += 6.0
    answers = Answers(trained(), run)
    assert answers.alarms("dynamics") and not answers.swaps()
    assert answers.share("contact", 4) > 0.98


def test_an_offset_on_the_shoulder_alone_is_never_clear_and_is_scored_with_a_warning(tmp_path):
    run = stretch(170)
    run.effort[run.time > 3, 1] += 10.0
    estimator, said = trained(), []
    recording = Recording(tmp_path / "pulled.csv", lambda: iter(run))
    result = evaluate(estimator, [recording], on_estimate=said.append)
    assert not [one for one in said if one.time > 4 and (one.label, one.status) == ("free", "ok")]
    assert "check for a pull" in estimator.mismatch
    assert f"{recording.path}: {estimator.mismatch}" in result.warnings
