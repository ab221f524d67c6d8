"""Models that the release with format 1 wrote. Never rewrite them.

Beside each model is the simulated input that followed its save, with that release's answers.
"""

from pathlib import Path

import numpy as np
import pytest

from dense_armor_ros.estimator import JointSample, StateEstimator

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


@pytest.mark.parametrize("name", NAMES)
def test_a_format_1_model_gives_its_stored_answers(name):
    stored, estimates = replay(StateEstimator.load(STORED / f"{name}.npz"), name)
    for field in ("label", "status"):
        answers = np.array([getattr(estimate, field) for estimate in estimates])
        assert np.mean((answers == stored[field])[SETTLED:]) >= 0.99, field
