"""How much weaker a recorded clamp could have been, and still be held."""

import math
from collections.abc import Callable
from dataclasses import replace

from scipy.ndimage import uniform_filter1d

from dense_armor_ros.estimator import StateEstimator
from dense_armor_ros.offline.replay import replay
from tools.simulation.run import Event, Run

from .outcome import is_held

SHARES = (1.0, 0.85, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1)
BEFORE_S = 0.5
SMOOTHED_SAMPLES = 5


def least_share(fresh: Callable[[], StateEstimator], run: Run, clamp: Event) -> float:
    """The last of `SHARES` before the clamp is first lost; infinity if it is lost as recorded."""
    least = math.inf
    for share in SHARES:
        if not is_held(clamp, run, replay(fresh(), weakened(run, clamp, share), "").scorer):
            break
        least = share
    return least


def weakened(run: Run, clamp: Event, share: float) -> Run:
    """With this share of the effort beyond the mean just before. The motion and noise stay."""
    before = (run.time >= clamp.start - BEFORE_S) & (run.time < clamp.start)
    smooth = uniform_filter1d(run.effort, SMOOTHED_SAMPLES, axis=0, mode="nearest")
    extra = (smooth - run.effort[before].mean(axis=0)) * (run.time >= clamp.start)[:, None]
    return replace(run, effort=run.effort - (1 - share) * extra)
