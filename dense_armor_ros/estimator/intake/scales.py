"""Tolerances are stated in radians or metres, and widened where positions may be in degrees."""

from math import degrees

_BEYOND_RADIANS = 7.0
_DEGREES = degrees(1.0)


def widen(scales: list[float], position: list[float]) -> None:
    """Raise each joint's position units per radian, if this position allows degrees.

    An endless joint far from zero looks the same. That only makes its checks more lenient, so
    this is no decision about the unit.
    """
    large = [i for i, value in enumerate(position) if abs(value) > _BEYOND_RADIANS]
    for i in range(len(scales)) if 2 * len(large) > len(scales) else large:
        scales[i] = _DEGREES
