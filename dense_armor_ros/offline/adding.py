"""Adding recordings, such as marked incidents, to what a model already knows."""

from collections.abc import Sequence

from ..estimator import InputError, StateEstimator
from ..estimator.labels import FREE, is_alarm
from ..recordings import Recording
from .progress import progress


def add_to(
    trained: StateEstimator, recordings: Sequence[Recording], use_labels: bool = True
) -> StateEstimator:
    """A copy that has seen these recordings as the node would, and been taught their labels."""
    estimator = StateEstimator.from_snapshot(trained.snapshot(), {"learning.enabled": True})
    for recording in recordings:
        estimator.new_stretch()
        for sample, label in progress(recording, "adding"):
            estimator.update(sample, label if use_labels else None)
        if estimator.mismatch:
            raise InputError(f"{recording.path}: {estimator.mismatch}")
    estimator.new_stretch()
    return StateEstimator.from_snapshot(estimator.snapshot(), trained.parameters)


def still_alarms(trained: StateEstimator, recording: Recording) -> bool:
    """Whether the model alarms anywhere that the recording is labelled `free`."""
    estimator = StateEstimator.from_snapshot(trained.snapshot(), {"learning.enabled": False})
    answers = ((estimator.update(sample).verdict, label) for sample, label in recording)
    return any(is_alarm(verdict) and label == FREE for verdict, label in answers)
