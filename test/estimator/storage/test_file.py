import copy
import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.arms import Answers, pushed, same, trained

from dense_armor_ros.estimator import InputError, StateEstimator
from dense_armor_ros.estimator.storage import snapshot as snapshots
from dense_armor_ros.estimator.storage.file import FORMAT_VERSION, read_model, write_model
from tools.analytic_arm import stretch

STORED = Path(__file__).parents[1] / "models"


@pytest.mark.slow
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


def test_labels_from_a_numpy_array_survive_a_snapshot():
    estimator, run = StateEstimator({"learning.warm_up_s": 5}), pushed(12, joints=3, rate_hz=64)
    for (sample, _), label in zip(run, np.array(run.labels, str), strict=True):
        estimator.update(sample, label)
    copied = StateEstimator.from_snapshot(estimator.snapshot())
    assert same(copied.snapshot(), estimator.snapshot())


@pytest.mark.slow
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda one: pickle.loads(pickle.dumps(one))])
def test_a_copy_of_a_running_estimator_continues_identically(duplicate):
    original = trained()
    Answers(original, pushed(8), teach=True)
    twin, run = duplicate(original), pushed(8, seed=1)
    first, second = (Answers(each, run, teach=True).all for each in (original, twin))
    assert [one.probabilities for one in first] == [one.probabilities for one in second]
    assert same(original.snapshot(), twin.snapshot())


@pytest.mark.slow
def test_a_format_1_model_goes_on_learning():
    estimator = StateEstimator.load(STORED / "format1.npz")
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
    [({"lvq.metric": "global"}, "learned with"), ({"joints": ["a"]}, "has the joints")],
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
    ("edit", "cause"),
    [
        (lambda all: all.pop("models/0"), "models/0: the section is missing"),
        (lambda all: all["stream"]["values"].pop("clock"), "clock is missing"),
        (lambda all: all["models/0"]["values"].update(lowest=np.ones(3)), "lowest has the shape"),
        (lambda all: all["models/0"]["values"]["noise"].fill(np.nan), "not finite"),
        (lambda all: all["models/0/dynamics"]["values"]["factors"].fill(999), "out of range"),
        (lambda all: all["arm"]["values"].update(payload="box"), "has no model"),
    ],
)
def test_content_that_breaks_its_declaration_is_refused_with_the_cause(tmp_path, edit, cause):
    snapshot = trained().snapshot()
    edit(snapshot["sections"])
    write_model(snapshot, tmp_path / "model.npz")
    with pytest.raises(InputError, match=f"damaged.*{cause}"):
        StateEstimator.load(tmp_path / "model.npz")


def _leaves(tree):
    for key, branch in tree.items() if isinstance(tree, dict) else enumerate(tree):
        yield tree, key
        if isinstance(branch, dict | list):
            yield from _leaves(branch)


@pytest.mark.slow
@given(
    st.sampled_from(["knn_lego", "lvq_local", "named_payloads", "wrapper_mid_race"]),
    st.booleans(),
    st.randoms(),
    st.sampled_from([None, -1, 10**30, 0.5, "x", [], {}, [[1]]]),
)
def test_an_edited_model_is_refused_or_works(tmp_path_factory, name, migrated, random, value):
    path, stored = (
        tmp_path_factory.mktemp("edited") / "model.npz",
        STORED / "format1" / f"{name}.npz",
    )
    write_model(read_model(stored), path)
    members, text = dict(np.load(path if migrated else stored)), "manifest" if migrated else "tree"
    tree = json.loads(members[text].tobytes())
    node, key = random.choice(list(_leaves(tree["sections" if migrated else "knowledge"])))
    node[key] = value
    np.savez(path, **members | {text: np.frombuffer(json.dumps(tree).encode(), np.uint8)})
    try:
        estimator = StateEstimator.load(path)
    except InputError as error:
        assert "damaged" in str(error) or "upgrade" in str(error)
    else:
        estimates = Answers(estimator, stretch(1, joints=3, rate_hz=50), teach=True).all
        assert sum(estimates[-1].probabilities.values()) == pytest.approx(1.0)


def test_a_bug_in_loading_is_not_called_damage(saved, monkeypatch):
    monkeypatch.setattr(snapshots, "Pipeline", lambda *_: {}["bug"])
    with pytest.raises(KeyError, match="bug"):
        StateEstimator.load(saved)


def test_resume_sections_of_another_version_are_dropped_and_optional_ones_start_fresh():
    snapshot = trained().snapshot()
    for name, section in snapshot["sections"].items():
        section["version"] += name.startswith("resume/")
    del snapshot["sections"]["markov"], snapshot["sections"]["models/0/drift"]
    answers = Answers(StateEstimator.from_snapshot(snapshot), pushed(5))
    assert answers.labels(0.5, 2) == {"free"} and answers.labels(2.3, 2.7) == {"contact"}


@pytest.mark.parametrize("name", ["models/0", "something_new"])
def test_a_newer_section_asks_for_an_upgrade(tmp_path, name):
    snapshot = trained().snapshot()
    snapshot["sections"][name] = snapshot["sections"]["models/0"] | {"version": 99}
    write_model(snapshot, tmp_path / "model.npz")
    with pytest.raises(InputError, match="upgrade"):
        StateEstimator.load(tmp_path / "model.npz")


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    np.savez(tmp_path / "model.npz", format_version=FORMAT_VERSION + 1)
    with pytest.raises(InputError, match="upgrade"):
        StateEstimator.load(tmp_path / "model.npz")


def test_a_failed_save_leaves_the_previous_model_and_no_litter(saved):
    before = saved.read_bytes()
    with pytest.raises(TypeError):
        write_model({"sections": {}, "joints": object()}, saved)
    with pytest.raises(InputError, match="cannot write"):
        trained().save(saved.parent / "missing" / "model.npz")
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]
