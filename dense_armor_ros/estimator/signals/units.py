"""Positions in radians, also from a source that gives degrees."""

import re
from math import pi

from ..intake.differentiator import unwrapped
from ..intake.reading import Reading
from ..sample import Array

_LOOK_S = 0.1
# In position units. A joint in radians seldom passes these, and one in degrees soon does.
_LARGE, _FAST_PER_S, _WIDE = 7.0, 7.0, 14.0
# A joint that travels this far, for this long, and does neither, is in radians.
_GENTLE_RANGE, _GENTLE_PER_S, _GENTLE_S = 1.0, 0.05, 2.0
# Encoders that flicker by more than this are in degrees, or coarse.
_COARSE_FLICKER, _FLICKERS = 3e-4, 6
_NO_ARM = re.compile("wheel|caster|track|rotor|spindle|finger|grip", re.IGNORECASE)


class _Joint:
    """What one joint's motion says. But for `large`, none of it depends on where zero is."""

    def __init__(self) -> None:
        self.large = self.fast = False
        self.coarse_flickers = self.fine_flickers = 0
        self._travel = self._lowest = self._highest = self._moving_s = 0.0
        self._steps = 0.0, 0.0

    @property
    def gentle(self) -> bool:
        far = self._highest - self._lowest > _GENTLE_RANGE
        return far and self._moving_s > _GENTLE_S and not self.fast

    def move(self, step: float, elapsed_s: float) -> None:
        if not step:
            return
        self._travel += step
        self._lowest = min(self._lowest, self._travel)
        self._highest = max(self._highest, self._travel)
        self._moving_s += elapsed_s * (abs(step) > _GENTLE_PER_S * elapsed_s)
        earlier, last = self._steps
        self.fast |= self._highest - self._lowest > _WIDE
        self.fast |= min(abs(step), abs(last)) > _FAST_PER_S * elapsed_s
        if earlier * last < 0.0 and last * step < 0.0:
            coarse = min(abs(earlier), abs(last), abs(step)) > _COARSE_FLICKER
            self.coarse_flickers += coarse
            self.fine_flickers += not coarse
        self._steps = last, step


class AngleUnit:
    """Holds the factor to radians. With `auto` it follows the evidence while `undecided`.

    Large positions alone prove nothing, since endless joints stand any number of turns from zero.
    """

    def __init__(self, unit: str, joints: tuple[str, ...]) -> None:
        self.factor = pi / 180 if unit == "degrees" else 1.0
        self.undecided = unit == "auto"
        self._arm = {i: _Joint() for i, name in enumerate(joints) if not _NO_ARM.search(name)}
        self._last: list[float] = []
        self._elapsed_s = 0.0

    @property
    def name(self) -> str:
        """`radians` or `degrees`."""
        return "radians" if self.factor == 1.0 else "degrees"

    @property
    def note(self) -> str:
        """Which unit was taken, if the positions left room for doubt. Else ""."""
        if not self._large:
            return ""
        return (
            f"positions pass {_LARGE:g}, and by their motion are taken to be in {self.name}; "
            "set features.angle_unit if that is wrong"
        )

    def changes_at(self, reading: Reading) -> bool:
        """Whether this reading has just shown the unit to be the other one."""
        if not self.undecided or reading.position is None:
            return False
        self._elapsed_s += reading.dt
        if self._elapsed_s < _LOOK_S and not reading.restart:
            return False
        position = reading.position.tolist()
        for i, joint in self._arm.items():
            joint.large |= abs(position[i]) > _LARGE
            if self._last and not reading.restart:
                joint.move(unwrapped(position[i] - self._last[i]), self._elapsed_s)
        self._last, self._elapsed_s = position, 0.0
        before, self.factor = self.factor, self._best_factor()
        return self.factor != before

    def in_radians(self, reading: Reading) -> tuple[Array | None, Array | None]:
        """Its position and velocity."""
        if self.factor == 1.0 or reading.position is None or reading.velocity is None:
            return reading.position, reading.velocity
        return reading.position * self.factor, reading.velocity * self.factor

    @property
    def _large(self) -> bool:
        return 2 * sum(joint.large for joint in self._arm.values()) >= max(len(self._arm), 1)

    def _best_factor(self) -> float:
        arm = self._arm.values()
        fast, gentle = sum(joint.fast for joint in arm), sum(joint.gentle for joint in arm)
        if gentle > max(fast, 1):
            return 1.0
        coarse = sum(joint.coarse_flickers for joint in arm)
        flickers = coarse >= max(_FLICKERS, 2 * sum(joint.fine_flickers for joint in arm))
        return pi / 180 if self._large and (fast or flickers) else self.factor
