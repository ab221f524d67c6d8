"""Models that the release with format 1 wrote. Never rewrite them.

Beside each model is the simulated input that followed its save, with that release's answers.
"""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support.arms import same

from dense_armor_ros.estimator import JointSample, StateEstimator
from dense_armor_ros.estimator.parameters import SCHEMA

STORED = Path(__file__).parents[1] / "models" / "format1"
NAMES = sorted(path.name.removesuffix(".answers.npz") for path in STORED.glob("*.answers.npz"))
SETTLED = 25
"""Samples, half a second, after which the filters no longer depend on how they started."""


def replay(estimator, name):
    """The stored answers, and this estimator's to the same input."""
    stored = dict(np.load(STORED / f"{name}.answers.npz"))
    fields = ("time", "effort", "position", "velocity", "payload", "taught")
    estimates = [
        estimator.update(JointSample(time, estimator.joints, *values, payload=payload), taught)
        for time, *values, payload, taught in zip(
            *(stored[f].tolist() for f in fields), strict=True
        )
    ]
    return stored, estimates


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_a_format_1_model_gives_its_stored_answers(name):
    stored, estimates = replay(StateEstimator.load(STORED / f"{name}.npz"), name)
    # Which touches a stale model hides, and when its replacement wins, are the method's to say.
    statuses = zip(stored["status"], (one.status for one in estimates), strict=True)
    relearning = [row for row, pair in enumerate(statuses) if "adapting" in pair]
    first = relearning[-1] + SETTLED if name == "mid_adaptation" else SETTLED
    assert first < len(estimates) / 2
    held = np.array([estimate.held_score > estimate.contact_score for estimate in estimates])
    for field in ("label", "status"):
        answers = np.array([getattr(estimate, field) for estimate in estimates])
        # So is whether an alarm begins or ends a sample sooner or later.
        agrees = np.any([answers == np.roll(stored[field], shift) for shift in (-1, 0, 1)], axis=0)
        # And how soon after a touch there is evidence that it has gone.
        agrees |= np.any([answers == np.roll(stored[field], k) for k in range(70)], axis=0) & held
        assert np.mean(agrees[first:]) >= 0.99, field


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_a_migrated_model_survives_being_saved_in_todays_format(name, tmp_path):
    migrated = StateEstimator.load(STORED / f"{name}.npz")
    migrated.save(tmp_path / "model.npz")
    assert same(migrated.snapshot(), StateEstimator.load(tmp_path / "model.npz").snapshot())


def test_a_save_keeps_a_copy_of_each_format_1_file_that_it_replaces(tmp_path):
    path, originals = tmp_path / "arm.npz", []
    for name in ("raw", "raw", "external"):
        originals.append((STORED / f"{name}.npz").read_bytes())
        path.write_bytes(originals[-1])
        for _ in range(2):
            StateEstimator.load(path).save(path)
    assert np.load(path)["format_version"] == 3
    copies = {copy.name: copy.read_bytes() for copy in tmp_path.iterdir() if copy != path}
    assert copies == {"arm.format1.npz": originals[0], "arm.format1-2.npz": originals[2]}


def test_a_classifier_does_not_depend_on_the_default_thresholds(monkeypatch):
    before = replay(StateEstimator.load(STORED / "softmax.npz"), "softmax")[1]
    for name in ("contact.threshold", "collision.threshold"):
        monkeypatch.setitem(SCHEMA, name, replace(SCHEMA[name], default=3.0))
    after = replay(StateEstimator.load(STORED / "softmax.npz"), "softmax")[1]
    assert [one.probabilities for one in before] == [one.probabilities for one in after]


def test_a_stored_name_takes_its_canonical_spelling(tmp_path):
    members = dict(np.load(STORED / "named_payloads.npz"))
    tree = members["tree"].tobytes().replace(b'"box"', json.dumps("pie\u0300ce").encode())
    np.savez(tmp_path / "model.npz", **members | {"tree": np.frombuffer(tree, np.uint8)})
    assert StateEstimator.load(tmp_path / "model.npz").pipeline.arm.bank.names == ["", "pi\u00e8ce"]
