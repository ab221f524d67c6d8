"""Quantiles for use inside a step.

`np.median` and `np.percentile` take up to 0.1 ms a call, and import a module on their first.
"""

import numpy as np

from ..compiled import compiled


@compiled
def quantile(values: np.ndarray, share: float) -> float:
    """The value below which `share` of `values` lie, interpolated as `np.quantile` does."""
    ordered = np.sort(values)
    position = share * (len(ordered) - 1)
    below = int(position)
    low, high = ordered.item(below), ordered.item(min(below + 1, len(ordered) - 1))
    return float(low + (position - below) * (high - low))
