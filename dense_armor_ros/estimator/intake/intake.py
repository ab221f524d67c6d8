"""The one gate between drivers and everything that learns."""

from collections import Counter
from collections.abc import Sequence

from ..errors import InputError
from ..sample import JointSample
from .assembly import Assembly
from .choice import Survey, check_joint_count
from .clock import GAP_PERIODS, Clock, moment
from .copies import Copies
from .efforts import EffortHistory
from .frozen import FrozenMessages
from .motion import Motion
from .notices import Notices
from .reading import Reading, Skip, Unusable
from .values import (
    array_of,
    check_numbers,
    check_range,
    check_some_effort,
    columns_of,
    is_sound,
    listing,
)

# One or two joints may be a gripper with unusual names, so an arm may still replace them.
_SMALLEST_ARM = 3


class Intake:
    """Checks each sample and answers with a `Reading` or a `Skip`.

    Without `joints`, the first usable message gives a provisional choice, which may be revised
    until `settled`. Set `needs_motion` to skip samples that have no positions.
    """

    def __init__(self, joints: Sequence[str] = (), stale_after_s: float = 0.5) -> None:
        check_joint_count(len(joints))
        if len(set(joints)) < len(joints) or not all(joints):
            raise InputError(f"joints must be distinct and not empty: {listing(joints)}")
        self.stale_after_s = stale_after_s
        self.needs_motion = False
        self.vets_motion = True
        """False takes positions and velocities as they are given, even if they contradict."""
        self.accepted = 0
        self.ignored = 0
        self.skipped: Counter[str] = Counter()
        """Faults by cause. Ignored messages are not among them."""
        self.reasons: dict[str, str] = {}
        """The latest message for each cause, ignored ones too."""
        self._notices = Notices()
        self.warnings = self._notices.texts
        """What the driver does wrong and how that is handled: each cause once, in order."""
        self.latest: Reading | None = None
        """The last reading, in the driver's units."""
        self._broken = False
        self._survey = None if joints else Survey()
        self._watch(tuple(joints))
        self._rejoined = False

    @property
    def settled(self) -> bool:
        """Whether the choice of joints is made."""
        return self._survey is None or self._survey.settled

    @property
    def missing(self) -> tuple[str, ...]:
        """Our joints that the stream has not named for `stale_after_s`."""
        return self._assembly.missing

    @property
    def problem(self) -> str:
        """Why no sample will be usable until the driver is mended, or ""."""
        return self._efforts.problem

    @property
    def rate_hz(self) -> float:
        """The recent rate of readings, or 0 before there is one."""
        return self._clock.rate_hz

    @property
    def gap_s(self) -> float:
        """The step beyond which a reading is a restart."""
        return max(self.stale_after_s, GAP_PERIODS * self._clock.period_s)

    @property
    def on_receipt_time(self) -> bool:
        """Whether the stamps are unusable, and receipt times stand in."""
        return self._clock.on_receipt

    def new_stretch(self) -> None:
        """Let the next sample start a new stretch of time."""
        self._clock.new_stretch()
        self._assembly.new_stretch()
        self._copies.new_stretch()
        self._motion.new_stretch()
        self._frozen = FrozenMessages()

    def accept(self, sample: JointSample) -> Reading | Skip:
        """Never raises on bad data, except `InputError` for more than `MAX_JOINTS` joints."""
        try:
            return self._read(sample)
        except Unusable as refusal:
            return self._skip(sample, self._copies.explain(sample, refusal, self.stale_after_s))
        except (TypeError, OverflowError):
            message = "a sample holds something other than names and numbers; fix its source"
            return self._skip(sample, Unusable("malformed", message))

    def _read(self, sample: JointSample) -> Reading:
        names = tuple(sample.names)
        if self._survey is not None and (not self._survey.settled or self._outgrown(names)):
            self._choose(self._survey, sample, names)
        clock, stale_after_s = self._clock, self.stale_after_s
        sample, columns = self._assembly.gather(sample, names, stale_after_s)
        effort, position, velocity = columns
        if self._copies.check_clock(sample, clock.period_s, stale_after_s):
            clock.new_stretch()

        waited_s = clock.peek(sample.time, sample.receipt_time) - clock.time
        lapsed = abs(waited_s) > stale_after_s and abs(waited_s) > self.gap_s
        if not is_sound(columns, len(effort)):
            check_range(self.joints, columns)
            check_some_effort(effort)
            check_numbers(self.joints, "effort", effort)
        moves = self._motion.is_given(position, velocity, lapsed)
        if self.needs_motion and not moves:
            raise Unusable(
                "no_position",
                "positions are missing, NaN or all zero; use a topic that has them, or set "
                "features.type to external (the effort is external torque) or raw",
            )
        continues = not (lapsed or self._broken) and waited_s > -GAP_PERIODS * clock.period_s
        leapt = (
            self.vets_motion
            and moves
            and continues
            and self._motion.leaps.check(position, waited_s)
        )

        dt, restart = clock.tick(sample.time, sample.receipt_time, stale_after_s)
        self._copies.note(sample, dt, restart, clock.period_s)
        # These two refuse a sample after the clock has moved on, so the next is a restart.
        restart |= leapt or self._broken
        self._broken = True
        self._frozen.check(columns, dt, stale_after_s)
        self._efforts.check(effort, position if moves else [], dt, stale_after_s)
        self._broken = False
        if moves:
            angles, speeds, restart = self._motion.read(
                position, velocity, dt, restart, self.vets_motion
            )
        else:
            angles, speeds, restart = None, None, self._motion.lose() or restart
        rejoined, self._rejoined = self._rejoined, False
        self.accepted += 1
        self.latest = Reading(clock.time, dt, restart, array_of(effort), angles, speeds, rejoined)
        return self.latest

    def _outgrown(self, names: tuple[str, ...]) -> bool:
        return len(self.joints) < _SMALLEST_ARM <= len(names) and self.joints[0] not in names

    def _choose(self, survey: Survey, sample: JointSample, names: tuple[str, ...]) -> None:
        try:
            columns = columns_of(sample, len(names))
            survey.observe(names, columns, moment(sample.time, sample.receipt_time))
        except Unusable:
            # Once there is an arm, the later stages know whether this message is ours at all.
            if not survey.found_arm:
                raise
        if survey.joints != self.joints:
            self._watch(survey.joints)

    def _watch(self, joints: tuple[str, ...]) -> None:
        self.joints = joints
        self._assembly = Assembly(joints)
        self._clock = Clock()
        self._copies = Copies(self._notices)
        self._motion = Motion(joints, self._notices)
        self._efforts = EffortHistory(joints, self._motion.scales, self._notices)
        self._rejoined = True
        self.new_stretch()

    def _skip(self, sample: JointSample, refusal: Unusable) -> Skip:
        if refusal.ignored:
            self.ignored += 1
        else:
            self.skipped[refusal.cause] += 1
        self.reasons[refusal.cause] = refusal.message
        time = self._clock.time
        if refusal.cause not in ("time", "malformed"):
            time = self._clock.peek(sample.time, sample.receipt_time)
        return Skip(time, refusal.cause, refusal.message, refusal.ignored)
