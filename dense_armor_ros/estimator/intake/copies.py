"""A second publisher of our joints, told from a fault by the good samples that go on between."""

from math import inf

from ..sample import JointSample
from .clock import GAP_PERIODS, moment
from .notices import Notices
from .reading import Unusable

_FLAWS = {
    "no_effort": "without efforts",
    "nan_effort": "with NaN efforts",
    "zero_effort": "with zero efforts",
    "no_position": "without positions",
    "leap": "with other positions",
    "time": "on another clock",
}
_CLOCK_MEMORY_S, _SIGHTING_MEMORY_S = 5.0, 30.0
# The period itself is spoilt while two clocks take turns.
_SURELY_A_JUMP_S = 0.03
_UNBROKEN = 1.6  # periods
_SIGHTINGS = 2
# Each good sample makes up for two copies. This many more, and the other clock is the better one.
_TAKEOVER = 20


class Copies:
    """Ignores the other publisher while ours is heard, and for `patience_s` at most after that."""

    def __init__(self, notices: Notices) -> None:
        self._notices = notices
        self._told = False
        self.new_stretch()

    def new_stretch(self) -> None:
        """Forget all publishers."""
        self._good: JointSample | None = None
        self._age_s = 0.0
        self._between: set[str] = set()
        self._first_copy: float | None = None
        self._sightings: dict[str, tuple[int, float]] = {}
        self._left_at = inf
        self._other_clock_until = self._ahead_s = -1.0
        self._lead = 0

    def check_clock(self, sample: JointSample, period_s: float, patience_s: float) -> bool:
        """Ignore a stamp off our timeline, once the stamps have left it and come back.

        Returns whether they have just come back.
        """
        if self._good is None:
            return False
        step = sample.time - self._good.time
        if abs(step) <= _SURELY_A_JUMP_S and abs(step) <= GAP_PERIODS * period_s:
            return False
        if self._age_s < self._other_clock_until:
            if not 0.0 < step < patience_s or abs(step - self._ahead_s) < 0.5 * self._ahead_s:
                self._lead += 1
                if self._lead < _TAKEOVER and self._is_fresh(sample, patience_s):
                    self._between.add("time")
                    raise self._ignored("time")
                self.new_stretch()
            return False
        if 0.0 <= sample.time - self._left_at < min(abs(step) / GAP_PERIODS, patience_s):
            self._other_clock_until, self._ahead_s = self._age_s + _CLOCK_MEMORY_S, -step
            return True
        self._left_at = self._good.time
        return False

    def explain(self, sample: JointSample, refusal: Unusable, patience_s: float) -> Unusable:
        """`refusal`, or one that is ignored if this sample is the other publisher's."""
        good, cause = self._good, refusal.cause
        if good is None or cause not in _FLAWS or set(good.names).isdisjoint(sample.names):
            return refusal
        self._between.add(cause)
        count, until = self._sightings.get(cause, (0, 0.0))
        known = count >= _SIGHTINGS and self._age_s < until
        foreign = cause.endswith("effort") and not _is_alike(sample, good)
        if (known or foreign) and self._is_fresh(sample, patience_s):
            return self._ignored(cause)
        return refusal

    def note(self, sample: JointSample, dt: float, restart: bool, period_s: float) -> None:
        """This sample was accepted."""
        self._good = sample
        self._age_s += dt
        if self._lead:
            self._lead = max(self._lead - 2, 0)
        if not self._between:
            return
        for cause in sorted(self._between) if not restart and dt < _UNBROKEN * period_s else ():
            count, until = self._sightings.get(cause, (0, 0.0))
            count = count + 1 if self._age_s < until else 1
            self._sightings[cause] = count, self._age_s + _SIGHTING_MEMORY_S
            if cause == "time" and self._age_s < self._other_clock_until:
                self._other_clock_until = self._age_s + _CLOCK_MEMORY_S
            if count >= _SIGHTINGS and not self._told:
                self._told = True
                self._notices.give("copy", _message(cause))
        self._between.clear()
        self._first_copy = None

    def _is_fresh(self, copy: JointSample, patience_s: float) -> bool:
        """The clocks may differ, so our publisher's silence is timed by the copies alone."""
        now = moment(copy.time, copy.receipt_time)
        if self._first_copy is None:
            self._first_copy = now
            return True
        return now is not None and 0.0 < now - self._first_copy < patience_s

    @staticmethod
    def _ignored(cause: str) -> Unusable:
        return Unusable("copy", _message(cause), ignored=True)


def _is_alike(sample: JointSample, good: JointSample) -> bool:
    """Whether, but for its efforts, this looks like the same driver's next message."""
    return _has_velocity(sample) == _has_velocity(good) and len(sample.names) == len(good.names)


def _has_velocity(sample: JointSample) -> bool:
    return sample.velocity is not None and len(sample.velocity) > 0


def _message(cause: str) -> str:
    return (
        f"a second publisher sends these joints {_FLAWS[cause]}, and is ignored; stop it (it is "
        "often joint_state_publisher), or give the driver a topic of its own"
    )
