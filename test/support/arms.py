"""Estimators that know the analytic arm, and what they answer."""

import numpy as np

from dense_armor_ros.estimator import StateEstimator
from dense_armor_ros.offline.scoring import Scorer, summarise
from dense_armor_ros.offline.training import train
from tools.analytic_arm import stretch

from .once import made_once


def _train(path):
    train([list(stretch(150, seed=100))], use_labels=False).save(path)


def trained(parameters=None):
    """A fresh copy of an estimator trained, without labels, on the seven-joint arm."""
    return StateEstimator.load(made_once("analytic_arm.npz", _train), parameters)


class Answers:
    """What an estimator says to a stretch. With `teach`, it is given the labels."""

    def __init__(self, estimator, run, teach=False):
        self.run = run
        estimator.new_stretch()
        self.all = [estimator.update(sample, label if teach else None) for sample, label in run]

    def during(self, start, end=np.inf):
        return [estimate for estimate in self.all if start <= estimate.time < end]

    def labels(self, start=0.0, end=np.inf):
        return {estimate.label for estimate in self.during(start, end)}

    def statuses(self, start=0.0, end=np.inf):
        return {estimate.status for estimate in self.during(start, end)}

    def share(self, label, start=0.0, end=np.inf):
        return np.mean([estimate.label == label for estimate in self.during(start, end)])

    def alarms(self, cause):
        return [estimate for estimate in self.all if estimate.drift == cause]

    def swaps(self):
        return [e.time for e in self.all if any(event.swapped for event in e.events)]

    def score(self, start=0.0):
        scorer = Scorer()
        for estimate, truth in zip(self.all, self.run.labels, strict=True):
            if estimate.time >= start:
                scorer.add(estimate.time, truth, estimate.label, estimate.status)
        return summarise([scorer])


def pushed(seconds, first=2.0, every=4.0, **options):
    """A stretch with a one-second push every few seconds."""
    run = stretch(seconds, **options)
    for start in np.arange(first, seconds - 1.5, every):
        run.push(start, start + 1.0)
    return run


def same(first, second):
    """Whether two state trees are equal, arrays included."""
    if isinstance(first, dict):
        return first.keys() == second.keys() and all(same(first[k], second[k]) for k in first)
    if isinstance(first, list | tuple):
        return len(first) == len(second) and all(map(same, first, second))
    return bool(np.array_equal(first, second))
