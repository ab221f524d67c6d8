"""Finds a recording that cannot be used before any long work starts."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..estimator import InputError
from ..estimator.intake import Intake
from ..recordings import Recording
from .inspection import require_usable, why_unusable


def check_usable(
    recordings: Sequence[Recording], parameters: Mapping[str, Any], joints: Sequence[str] = ()
) -> None:
    """Raise `InputError` unless each recording has usable efforts for the same joints.

    Those are `joints` (a model's), else the parameter's, else the first recording's. Only the
    first seconds of a good recording are read.
    """
    joints = joints or parameters["joints"]
    for recording in recordings:
        intake = Intake(joints, parameters["stale_after_s"])
        intake.needs_motion = parameters["features.type"] == "residual"
        _read_start(recording, intake)
        joints = intake.joints


def _read_start(recording: Recording, intake: Intake) -> None:
    for sample, _ in recording:
        try:
            intake.accept(sample)
        except InputError as error:
            raise InputError(f"{recording.path}: {error}") from error
        if intake.accepted and intake.settled:
            return
    if not intake.accepted and (intake.missing or intake.ignored and not intake.skipped):
        raise InputError(
            f"{recording.path}: its joints differ from those of the model, the parameters or "
            f"the first recording: {why_unusable(intake)}"
        )
    require_usable(recording.path, intake)
