import copy
import pickle
from pathlib import Path

import numpy as np
import pytest
from support.arms import Answers, pushed, same, trained

from dense_armor_ros.estimator import InputError, StateEstimator
from dense_armor_ros.estimator.model_file import FORMAT_VERSION, write_model

STORED = Path(__file__).parent / "models"


@pytest.mark.parametrize(
    "parameters",
    [
        {},
        {"classifier.type": "knn", "knn.metric": "lego", "drift.wrapper": True},
        {"classifier.type": "lvq", "calibration.enabled": True, "decision.filter": "markov"},
        {"features.type": "raw", "classifier.type": "naive_bayes", "decision.filter": "markov"},
    ],
)
def test_a_saved_model_continues_identically(parameters, tmp_path):
    labelled = list(pushed(20, every=2.5, joints=3, rate_hz=64))
    original = StateEstimator({"learning.warm_up_s": 5, **parameters})
    for sample, label in labelled[:901]:
        original.update(sample, label)
    original.save(tmp_path / "model.npz")
    loaded = StateEstimator.load(tmp_path / "model.npz")
    for sample, label in labelled[901:]:
        first, second = original.update(sample, label), loaded.update(sample, label)
        assert (first.label, first.probabilities) == (second.label, second.probabilities)
    assert loaded.taught
    assert same(original.snapshot(), loaded.snapshot())


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda one: pickle.loads(pickle.dumps(one))])
def test_a_copy_of_a_running_estimator_continues_identically(duplicate):
    original = trained()
    Answers(original, pushed(8), teach=True)
    twin, run = duplicate(original), pushed(8, seed=1)
    first, second = (Answers(each, run, teach=True).all for each in (original, twin))
    assert [one.probabilities for one in first] == [one.probabilities for one in second]
    assert same(original.snapshot(), twin.snapshot())


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_model_of_every_released_format_still_works(version):
    """Never rewrite these files: when this fails, raise the version and add a migration."""
    estimator = StateEstimator.load(STORED / f"format{version}.npz")
    assert estimator.taught and estimator.parameters["contact.threshold"] == 9.0
    run = pushed(40, joints=2, seed=7, rate_hz=50)
    run.carry(3.0, run.time > 12)
    run.labels = [
        label if time < 12 else None for time, label in zip(run.time, run.labels, strict=True)
    ]
    answers = Answers(estimator, run, teach=True)
    assert answers.labels(6.3, 6.7) == {"contact"} and answers.labels(7.5, 10) == {"free"}
    assert answers.alarms("dynamics")


@pytest.fixture
def saved(tmp_path):
    trained({"contact.threshold": 11}).save(tmp_path / "model.npz")
    return tmp_path / "model.npz"


def test_saved_parameters_apply_unless_overridden(saved):
    assert StateEstimator.load(saved).parameters["contact.threshold"] == 11
    assert StateEstimator.load(saved, {"contact.threshold": 5}).parameters["contact.threshold"] == 5


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [({"classifier.type": "knn"}, "learned with"), ({"joints": ["a"]}, "has the joints")],
)
def test_an_override_that_would_discard_the_model_is_refused(saved, overrides, cause):
    with pytest.raises(InputError, match=cause):
        StateEstimator.load(saved, overrides)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: b"not a model",
        lambda data: data[: len(data) // 2],
        lambda data: (
            data[:300_000] + bytes(255 - b for b in data[300_000:300_400]) + data[300_400:]
        ),
    ],
)
def test_a_damaged_file_is_refused_by_name(saved, damage):
    saved.write_bytes(damage(saved.read_bytes()))
    with pytest.raises(InputError, match=r"model\.npz: damaged"):
        StateEstimator.load(saved)


@pytest.mark.parametrize(
    "edit",
    [
        lambda state: state.pop("clock"),
        lambda state: state["features"]["attributes"].update(scale=np.ones((2, 3))),
        lambda state: state["features"]["attributes"].update(scale=np.full((2, 7), np.nan)),
    ],
)
def test_a_file_with_a_broken_state_is_refused(tmp_path, edit):
    snapshot = trained().snapshot()
    edit(snapshot["knowledge"]["attributes"])
    write_model(snapshot, tmp_path / "model.npz")
    with pytest.raises(InputError, match="damaged"):
        StateEstimator.load(tmp_path / "model.npz")


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    np.savez(tmp_path / "model.npz", format_version=FORMAT_VERSION + 1)
    with pytest.raises(InputError, match="upgrade"):
        StateEstimator.load(tmp_path / "model.npz")


def test_a_failed_save_leaves_the_previous_model_and_no_litter(saved):
    before = saved.read_bytes()
    with pytest.raises(TypeError):
        write_model({"knowledge": {object(): 1}}, saved)
    with pytest.raises(InputError, match="cannot write"):
        trained().save(saved.parent / "missing" / "model.npz")
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]
