"""Compares each joint's reported velocity with the rate of its position."""

from itertools import compress
from math import exp

from .differentiator import Differentiator, Tracker
from .notices import Notices
from .reckoning import LAG_S, SHARE, Drift, Row, compare
from .values import listing

# Beyond its `SHARE`, a velocity may be off by this speed and, once confirmed, by its `LAG_S`.
_SPEED, _CONFIRMED_SPEED = 0.006, 0.02  # rad/s
_CONFIRMED = 1.5  # times the tolerance
# A motor may jolt for a moment without its joint following, and a first difference is rough.
_JOLT = 0.3  # rad/s
_JOLT_OF_MOTION = 10.0
_START_S = 0.025
_FADE_S = 0.1
# The verdict counts windows in which the joint clearly moved, by either account.
_WINDOW_S, _WINDOW_SAMPLES = 0.1, 4
_CLEAR_TRAVEL = 0.003  # rad
_TO_CONFIRM, _TO_REJECT, _TO_RECOVER = 4, 3, 20  # windows


class VelocityCheck:
    """Passes on a velocity that agrees with the position, and a derived one for any other.

    The derived one takes over as soon as the two part, so a wrong velocity does no harm while the
    slower verdict is open. That only decides which joints are reported, and stay derived.
    """

    def __init__(self, joints: tuple[str, ...], scales: list[float], notices: Notices) -> None:
        self._joints = joints
        self._scales = scales
        self._notices = notices
        self._rejected = [False] * len(joints)
        # Forwards and backwards apart, since an unsigned velocity is right half of the time.
        self._doubt = [[0, 0] for _ in joints]
        self.restart([0.0] * len(joints), [0.0] * len(joints))

    def restart(self, position: list[float], velocity: list[float]) -> list[float]:
        """The first velocity after a gap. A rejection stands; trust has to be earned again."""
        self._doubt = [[max(count, 0) for count in counts] for counts in self._doubt]
        self.blends = {joint: (0.0, 0.0) for joint, wrong in enumerate(self._rejected) if wrong}
        """Where the driver's velocity is not used as it is: its weight, and a fading offset."""
        self.began_wrong = bool(self.blends)
        """Whether the first velocity was so wrong that the second cannot continue it."""
        self._velocity = self._earlier = velocity
        self._age_s = 0.0
        self._set_floors()
        self._drift = Drift(position)
        self._window_s = 0.0
        self._window: list[Row] = [(0.0, position, velocity)]
        self._parted: set[int] = set()
        return [0.0 if joint in self.blends else speed for joint, speed in enumerate(velocity)]

    def vet(
        self, position: list[float], velocity: list[float], dt: float, derived: Differentiator
    ) -> list[float]:
        """The velocity to use."""
        parted = self._drift.parted(position, velocity, dt, self._floors)
        if parted:
            self._parted.update(parted)
        self._age_s += dt
        self._window.append((dt, position, velocity))
        self._window_s += dt
        if self._window_s >= _WINDOW_S and len(self._window) > _WINDOW_SAMPLES:
            self._close_window()
        vetted = velocity
        if parted or self.blends:
            vetted = velocity.copy()
            for joint in {*parted, *self.blends}:
                vetted[joint] = self._blend(joint, velocity[joint], derived.tracker(joint), dt)
        self._earlier, self._velocity = self._velocity, velocity
        return vetted

    def _blend(self, joint: int, reported: float, tracker: Tracker, dt: float) -> float:
        """One source gives way to the other without a step, which would look like a jolt."""
        derived, last = tracker.velocity, self._velocity[joint]
        tolerance = self._tolerance(joint, reported, tracker)
        weight, offset = self.blends.pop(joint, (1.0, 0.0))
        if not self._rejected[joint] and abs(reported - derived) <= tolerance:
            weight = min(weight + dt / _FADE_S, 1.0)
        elif weight:
            # Carry on from the last velocity that was given out.
            gap = weight * (last + tracker.acceleration * dt - derived)
            if self._age_s == dt and abs(gap) > 2.0 * tolerance:
                self.began_wrong, gap = True, 0.0
            weight, offset = 0.0, offset + max(min(gap, 2.0 * tolerance), -2.0 * tolerance)
        if weight == 1.0:
            return reported
        self.blends[joint] = weight, offset * exp(-dt / _FADE_S)
        return derived + offset * (1.0 - weight) + weight * (reported - derived)

    def _tolerance(self, joint: int, reported: float, tracker: Tracker) -> float:
        """A velocity that is zero or stands still is excused neither by lag nor by a jolt."""
        speed, last, earlier = abs(tracker.velocity), self._velocity[joint], self._earlier[joint]
        tolerance = SHARE * speed + 2.0 * tracker.error + self._floors[joint]
        lively = reported and reported != earlier
        if max(self._doubt[joint]) < 0:
            tolerance += LAG_S * abs(tracker.acceleration) if lively else 0.0
            tolerance *= _CONFIRMED
        if lively:
            most = _JOLT * self._scales[joint]
            jolt = max(abs(reported - last), abs(last - earlier))
            tolerance += min(jolt, most, _JOLT_OF_MOTION * (speed + tracker.error))
            tolerance += min(2.0 * speed, most) * exp(-self._age_s / _START_S)
        return tolerance

    def _close_window(self) -> None:
        window, parted = self._window, self._parted
        self._window, self._window_s, self._parted = [window[-1]], 0.0, set()
        self._set_floors()
        first, last = window[0][1], window[-1][1]
        for joint in range(len(first)):
            moved: float = last[joint] - first[joint]
            clear: float = _CLEAR_TRAVEL * self._scales[joint]
            if joint in parted:
                travel, agrees = compare(window, joint, clear)
                self._count(joint, travel, agrees)
            elif abs(moved) > clear:
                self._count(joint, moved, agrees=True)

    def _set_floors(self) -> None:
        self._floors = [
            scale * (_SPEED if forwards >= 0 or backwards >= 0 else _CONFIRMED_SPEED)
            for scale, (forwards, backwards) in zip(self._scales, self._doubt, strict=True)
        ]

    def _count(self, joint: int, travel: float, agrees: bool | None) -> None:
        doubt, way = self._doubt[joint], 1 if travel < 0.0 else 0
        if agrees:
            doubt[way] -= doubt[way] > -_TO_CONFIRM
            self._rejected[joint] &= doubt[0] > 0 or doubt[1] > 0
        elif agrees is not None:
            doubt[way] += 1
            if doubt[way] >= _TO_REJECT:
                doubt[:] = _TO_RECOVER, _TO_RECOVER
                if not self._rejected[joint]:
                    self._reject(joint)

    def _reject(self, joint: int) -> None:
        self._rejected[joint] = True
        self.blends.setdefault(joint, (1.0, 0.0))
        self._notices.give(
            "velocity",
            f"the velocity of {listing(list(compress(self._joints, self._rejected)))} does not "
            "match the rate of the position, so it is derived from the position; fix the driver, "
            "since a measured velocity is less noisy",
        )
