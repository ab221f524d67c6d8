"""Finds a recording that cannot be used before any long work starts."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..estimator import InputError
from ..estimator.intake import Intake
from ..recordings import Recording
from .inspection import CONSTANT_EFFORTS, reading_of, require_usable, why_unusable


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
    first, changed = None, False
    for sample, _ in recording:
        if reading := reading_of(sample, recording, intake):
            if first is None or reading.rejoined:
                first = reading.effort
            changed = changed or not np.array_equal(reading.effort, first)
        if changed and intake.settled:
            return
    if not intake.accepted and (intake.missing or intake.ignored and not intake.skipped):
        raise InputError(
            f"{recording.path}: its joints differ from those of the model, the parameters or "
            f"the first recording: {why_unusable(intake)}"
        )
    require_usable(recording.path, intake)
    if intake.accepted > 1 and not changed:
        raise InputError(f"{recording.path}: not usable: {CONSTANT_EFFORTS}")
