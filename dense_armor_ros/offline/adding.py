"""Adding recordings to what a model already knows."""

from collections.abc import Sequence

from ..estimator import InputError, StateEstimator
from ..recordings import Recording
from .progress import progress


def add_to(
    trained: StateEstimator, recordings: Sequence[Recording], use_labels: bool = True
) -> StateEstimator:
    """A copy that has seen these recordings as the node would, and been taught their labels."""
    estimator = StateEstimator.from_snapshot(trained.snapshot(), {"learning.enabled": True})
    for recording in recordings:
        estimator.new_stretch()
        estimator.name_source(recording.path.name)
        for sample, label in progress(recording, "adding"):
            estimator.update(sample, label if use_labels else None)
        if estimator.mismatch:
            raise InputError(f"{recording.path}: {estimator.mismatch}")
    estimator.new_stretch()
    return StateEstimator.from_snapshot(estimator.snapshot(), trained.parameters)
