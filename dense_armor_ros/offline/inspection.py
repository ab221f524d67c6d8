"""What a recording holds, as the estimator's intake sees it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ..estimator import InputError, JointSample
from ..estimator.intake import MAX_JOINTS, Intake, Reading
from ..estimator.intake.choice import is_gripper
from ..estimator.intake.rate import rate_warning
from ..estimator.labels import FREE
from ..recordings.recording import Labelled, Recording, Topic

CONSTANT_EFFORTS = "no effort ever changes; make the driver publish measured torque or current"


@dataclass(frozen=True)
class Inspection:
    """The fields are the keys of `inspect --json`."""

    path: str
    topic: str | None
    topics: tuple[Topic, ...]
    samples: int
    usable_samples: int
    usable: bool
    reason: str
    """Why it is not usable, or empty."""
    joints: tuple[str, ...]
    """Those that would be watched, or all that are named when none can be."""
    left_out: tuple[str, ...]
    effort_range: dict[str, tuple[float, float]]
    has_position: bool
    duration_s: float
    """Of the usable samples, without gaps."""
    rate_hz: float | None
    gaps: int
    longest_step_s: float
    jumps_back: int
    skipped: dict[str, int]
    skip_reasons: dict[str, str]
    ignored: int
    """Other devices' messages, and parts that were joined to others."""
    labels: dict[str, int]
    warnings: tuple[str, ...]


class _Tally:
    """Running figures over the readings of one choice of joints."""

    def __init__(self, first: Reading) -> None:
        self.low, self.high = first.effort.copy(), first.effort.copy()
        self.has_position = first.position is not None
        self.time = first.time
        self.steps = self.gaps = self.jumps_back = 0
        self.duration_s = self.longest_step_s = 0.0

    def add(self, reading: Reading, gap_s: float) -> None:
        np.minimum(self.low, reading.effort, out=self.low)
        np.maximum(self.high, reading.effort, out=self.high)
        self.has_position |= reading.position is not None
        step, self.time = reading.time - self.time, reading.time
        self.longest_step_s = max(self.longest_step_s, step)
        if step < 0.0:
            self.jumps_back += 1
        elif step > gap_s:
            self.gaps += 1
        else:
            self.steps += 1
            self.duration_s += step


def reading_of(sample: JointSample, recording: Recording, intake: Intake) -> Reading | None:
    """`None` if `intake` skips the sample. An `InputError` names the recording."""
    try:
        reading = intake.accept(sample)
    except InputError as error:
        raise InputError(f"{recording.path}: {error}") from error
    return reading if isinstance(reading, Reading) else None


def why_unusable(intake: Intake) -> str:
    """The commonest reason for which `intake` has accepted nothing."""
    if intake.skipped:
        return intake.reasons[intake.skipped.most_common(1)[0][0]]
    return next(iter(intake.reasons.values()), "there are no samples")


def require_usable(name: object, intake: Intake) -> None:
    """Raise `InputError` with the cause if `intake` accepted nothing of the recording `name`."""
    if not intake.accepted:
        raise InputError(f"{name}: not usable: {why_unusable(intake)}")


def skip_warnings(intake: Intake, skipped: Counter[str]) -> list[str]:
    """One line for each cause in `skipped`, which is a part of what `intake` has counted."""
    return [f"skipped {n:,} of the samples: {intake.reasons[why]}" for why, n in skipped.items()]


def inspect_recording(recording: Recording, samples: Iterable[Labelled]) -> Inspection:
    """Read `samples`, which are the recording's, perhaps behind a progress bar."""
    intake = Intake()
    named: dict[str, None] = {}
    labels: Counter[str] = Counter()
    tally: _Tally | None = None
    count, on_receipt = 0, False
    for sample, label in samples:
        count += 1
        if len(named) <= 4 * MAX_JOINTS:
            named.update(dict.fromkeys(sample.names))
        if label is not None:
            labels[label] += 1
        if (reading := reading_of(sample, recording, intake)) is None:
            continue
        on_receipt |= intake.on_receipt_time
        if tally is None or reading.rejoined:
            tally = _Tally(reading)
        else:
            tally.add(reading, intake.gap_s)

    reason = "" if tally else why_unusable(intake)
    if tally and tally.steps and np.array_equal(tally.low, tally.high):
        reason = CONSTANT_EFFORTS
    if tally and all(map(is_gripper, intake.joints)):
        reason = "only a gripper has efforts; to watch it, name its joints in the joints parameter"
    reason = intake.problem or reason
    joints = intake.joints or tuple(named)
    rate_hz = tally.steps / tally.duration_s if tally and tally.duration_s else None
    ranges = zip(tally.low.tolist(), tally.high.tolist(), strict=True) if tally else ()
    advice = () if reason or not tally else _advice(tally, rate_hz, on_receipt, labels)
    return Inspection(
        path=str(recording.path),
        topic=recording.topic,
        topics=recording.topics,
        samples=count,
        usable_samples=intake.accepted,
        usable=not reason,
        reason=reason,
        joints=joints,
        left_out=tuple(name for name in named if name not in joints),
        effort_range=dict(zip(joints, ranges, strict=False)),
        has_position=bool(tally and tally.has_position),
        duration_s=tally.duration_s if tally else 0.0,
        rate_hz=rate_hz,
        gaps=tally.gaps if tally else 0,
        longest_step_s=tally.longest_step_s if tally else 0.0,
        jumps_back=tally.jumps_back if tally else 0,
        skipped=dict(intake.skipped),
        skip_reasons={cause: intake.reasons[cause] for cause in intake.skipped},
        ignored=intake.ignored,
        labels=dict(labels),
        warnings=(*recording.warnings, *intake.warnings, *advice),
    )


def _advice(
    tally: _Tally, rate_hz: float | None, on_receipt: bool, labels: Counter[str]
) -> Iterable[str]:
    if not tally.has_position:
        yield "there are no positions, so features.type must be external or raw"
    if too_slow := rate_warning(rate_hz or 0.0):
        yield too_slow
    if on_receipt:
        yield "stamps are zero or stand still, so receipt times stand in for them"
    if labels and FREE not in labels:
        yield f"no sample is labelled {FREE!r}, so every labelled one counts as a touch"
