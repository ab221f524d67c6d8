"""Filtering and interpolating tables that have a row for each tick."""

import numpy as np
from scipy.signal import lfilter

from dense_armor_ros.estimator.sample import Array


def low_pass(values: Array, hertz: float, period_s: float) -> Array:
    """A first-order filter that has settled on the first row."""
    keep = np.exp(-2 * np.pi * hertz * period_s)
    return values[0] + lfilter([1 - keep], [1, -keep], values - values[0], axis=0)


def resampled(table: Array, rows: Array) -> Array:
    """The table at fractional row numbers. Past either end it stays as it is there."""
    return np.column_stack([np.interp(rows, np.arange(len(table)), column) for column in table.T])
