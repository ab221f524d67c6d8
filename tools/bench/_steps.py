"""Times an estimator's steps, in turns with river's naive Bayes step at seven features."""

import gc
import time
from collections.abc import Iterable

import numpy as np
from river.naive_bayes import GaussianNB

from dense_armor_ros.estimator import JointSample, StateEstimator
from dense_armor_ros.estimator.sample import Array

BUDGET_US = 10_000
_TURN = 500


def beside_river(
    estimator: StateEstimator, run: Iterable[tuple[JointSample, str]], teach: bool = False
) -> tuple[Array, float]:
    """Microseconds of thread CPU time for each of our steps, and the mean of river's."""
    rival, samples, steps, rival_steps = GaussianNB(), list(run), [], []
    rows = np.random.default_rng(0).normal(size=(_TURN // 5, 7)).tolist()
    rows = [dict(enumerate(row)) for row in rows]
    gc.freeze()
    for number, (sample, label) in enumerate(samples):
        started = time.thread_time()
        estimator.update(sample, label if teach else None)
        steps.append(time.thread_time() - started)
        if number % _TURN == 0:
            started = time.thread_time()
            for index, x in enumerate(rows):
                rival.predict_proba_one(x)
                rival.learn_one(x, index % 3)
            rival_steps.append((time.thread_time() - started) / len(rows))
    return np.array(steps) * 1e6, float(np.mean(rival_steps)) * 1e6
