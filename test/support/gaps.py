"""Simulated runs of which some samples are lost."""

import numpy as np

GAP_S = 1.5


def with_gaps(run, times):
    """Without the samples of the `GAP_S` before each of these times."""
    lost = [(run.time > time - GAP_S) & (run.time < time) for time in times]
    return run.only(~np.any(lost, axis=0))
