"""The one warning about a slow input, for the node and the offline commands."""

IMPACT_RATE_HZ = 100.0
"""An impact's force rises within some 10 ms. At a lower rate it looks like a push."""
# A driver that is set to that rate jitters around it.
_TOLERANCE = 0.1


def rate_warning(rate_hz: float) -> str:
    """What is wrong with this rate, or "". A rate of 0 is one that is not known yet."""
    if not 0.0 < rate_hz < (1.0 - _TOLERANCE) * IMPACT_RATE_HZ:
        return ""
    return f"{rate_hz:.3g} Hz is too slow to tell impacts from pushes"
