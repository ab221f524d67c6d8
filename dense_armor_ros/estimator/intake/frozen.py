"""Values that have stopped changing: a whole message, or the efforts of some joints."""

from collections import deque
from collections.abc import Sequence
from itertools import chain, groupby, pairwise

from ...compiled import compiled
from .choice import is_gripper
from .reading import Unusable
from .values import Columns, listing

# Slow sensors repeat a value for a few samples, however long those take.
_NORMAL_REPEATS = 5
# An effort is frozen after this many samples, and this many times its longest earlier pause.
_FEWEST_SAMPLES, _LONGER = 25, 4.0
_FEWEST_WINDOWS = 3
_MOVING = 0.003  # rad in one window
_CLEAR_TRAVEL = 0.05  # rad
_OTHER_SPEED = 0.3  # share
_NOISE_VALUES, _NOISE_JUMPS = 32, 2
_NOISE_WINDOWS, _LOOK_WINDOWS, _MOST_LOOKS = 20, 5, 100
_BUSY_WINDOWS = 30
_SATURATED = 5.0  # times its usual size
_OFTEN = 0.2  # share of the windows


class FrozenMessages:
    """Refuses messages in which no value changes any more."""

    def __init__(self) -> None:
        self._last: Columns | None = None
        self._repeats = 0
        self._repeated_s = 0.0

    def check(self, columns: Columns, dt: float, limit_s: float) -> None:
        """Raise `Unusable` once the same values have come for `limit_s`."""
        last = self._last
        if last is None or columns[0] != last[0] or not _same_motion(columns, last):
            self._last, self._repeats, self._repeated_s = columns, 0, 0.0
            return
        self._repeats += 1
        self._repeated_s += dt
        if self._repeats > _NORMAL_REPEATS and self._repeated_s > limit_s:
            raise Unusable(
                "frozen",
                f"every value has been the same for over {limit_s:g} s; check that "
                "the driver is alive, and that the topic is not joint_state_publisher's copy",
            )


def _same_motion(columns: Columns, last: Columns) -> bool:
    """Equality in which an unfilled field's NaN equals itself."""
    new, old = columns[1] + columns[2], last[1] + last[2]
    return len(new) == len(old) and all(
        a == b or (a != a and b != b) for a, b in zip(new, old, strict=True)
    )


@compiled
def is_noisy(windows: deque[Sequence[float]]) -> bool:
    """Noise, unlike a coarse or settling value, keeps jumping over its own levels both ways."""
    values = [value for value, _ in groupby(chain.from_iterable(windows))][-_NOISE_VALUES:]
    levels = {value: level for level, value in enumerate(sorted(set(values)))}
    steps = [levels[b] - levels[a] for a, b in pairwise(values)]
    jumps = min(sum(step > 1 for step in steps), sum(step < -1 for step in steps))
    return len(values) >= _NOISE_VALUES // 3 and jumps >= _NOISE_JUMPS


class _Habit:
    """How one effort behaves in motion, or at rest, and the pause that it is now making."""

    def __init__(self) -> None:
        self.changes = self._looks = self._noisy_looks = 0
        self.longest_s = self.paused_s = self._usual = 0.0
        self.recent: deque[Sequence[float]] = deque(maxlen=_NOISE_WINDOWS)

    def note_change(self, values: Sequence[float]) -> None:
        self.changes += 1
        self.recent.append(values)
        if self._looks < _MOST_LOOKS and self.changes % _LOOK_WINDOWS == 0:
            self._looks += 1
            self._noisy_looks += is_noisy(self.recent)
            self._usual += (max(map(abs, values)) - self._usual) / self._looks

    def is_overdue(self, limit_s: float) -> bool:
        known = self.changes >= _FEWEST_WINDOWS
        return known and self.paused_s > max(limit_s, _LONGER * self.longest_s)

    def was_noisy(self, value: float) -> bool:
        """Just before the pause, or as a rule, since a touch may have hidden the noise."""
        # An effort that rests at its limit is overloaded, which is the detector's to report.
        if self._looks and abs(value) > _SATURATED * self._usual:
            return False
        return 2 * self._noisy_looks > max(self._looks, _FEWEST_WINDOWS) or is_noisy(self.recent)

    def was_fine(self) -> bool:
        """Whether it has long changed in every window, or nearly every value of late was new."""
        if self.changes > _BUSY_WINDOWS and not self.longest_s:
            return True
        values = list(chain.from_iterable(list(self.recent)[-_FEWEST_WINDOWS:-1]))
        return len(set(values)) > 0.8 * len(values)


class _Effort:
    """One joint. Only equality and order of its values count, so their scale does not."""

    def __init__(self) -> None:
        self.value: float | None = None
        self.frozen = False
        self.samples = 0
        self._resting, self._moving = _Habit(), _Habit()
        self._travel = self._speed = 0.0
        self._blips = 0
        """Windows of motion in which it changed, and yet was mostly zero."""

    def observe(
        self, values: Sequence[float], travel: float, span_s: float, limit_s: float
    ) -> None:
        resting, moving = self._resting, self._moving
        habit = moving if travel > _MOVING else resting
        if habit is moving and resting.recent:
            resting.recent.clear()
        if values[-1] != self.value or values.count(values[-1]) < len(values):
            if self.samples:
                self._end_pause()
            habit.note_change(values)
            self._blips += habit is moving and 2 * values.count(0.0) > len(values)
            self.value, self._speed = values[-1], travel / span_s
            return
        self.samples += len(values)
        habit.paused_s += span_s
        self._travel += travel if habit is moving else 0.0
        if self.frozen or self.samples < _FEWEST_SAMPLES or not habit.is_overdue(limit_s):
            return
        # Some drives report zero below a current that the joint seldom needs.
        if not self.value and self._blips > max(_OFTEN * moving.changes, 1):
            return
        if habit is resting:
            self.frozen = resting.was_noisy(values[-1])
        elif self._travel > _CLEAR_TRAVEL:
            # A noiseless joint that carries no weight has one effort for as long as one speed.
            other_speed = abs(travel / span_s - self._speed) > _OTHER_SPEED * self._speed
            self.frozen = (other_speed and moving.was_fine()) or moving.was_noisy(values[-1])

    def _end_pause(self) -> None:
        for habit in (self._resting, self._moving):
            if not self.frozen:
                habit.longest_s = max(habit.longest_s, habit.paused_s)
            habit.paused_s = 0.0
        self.frozen, self.samples, self._travel = False, 0, 0.0


class FrozenEfforts:
    """Refuses samples while an effort stands still that, by its own past, should not."""

    def __init__(self, joints: tuple[str, ...]) -> None:
        self._joints = joints
        # A gripper's effort rests at its limit by design.
        self._efforts = {i: _Effort() for i, name in enumerate(joints) if not is_gripper(name)}
        self._frozen: list[tuple[int, float | None]] = []
        self._message = ""

    def observe(
        self, columns: list[Sequence[float]], travels: list[float], span_s: float, limit_s: float
    ) -> None:
        """Take in a window: each joint's efforts, and how far it went."""
        efforts = self._efforts
        for i, effort in efforts.items():
            effort.observe(columns[i], abs(travels[i]), span_s, limit_s)
        self._frozen = [(i, effort.value) for i, effort in efforts.items() if effort.frozen]
        if self._frozen:
            # Those that stopped with a frozen one are named with it, even if they are coarse.
            since = efforts[self._frozen[0][0]].samples
            names = [
                self._joints[i]
                for i, effort in efforts.items()
                if effort.frozen or abs(effort.samples - since) <= 2 * len(columns[0])
            ]
            self._message = (
                f"the effort of {listing(names)} is frozen, although it varied before and other "
                "values still do; check the sensor and the driver"
            )

    def check(self, effort: list[float]) -> None:
        """Raise `Unusable` until each frozen effort has changed."""
        if self._frozen and any(effort[i] == value for i, value in self._frozen):
            raise Unusable("frozen_effort", self._message)
