"""A model that has been taught good grasps and slips, and what it makes of each event."""

from itertools import groupby
from typing import NamedTuple

from dense_armor_ros.estimator import StateEstimator
from dense_armor_ros.offline.training import train
from tools.teaching.tasks import grasps

from .once import made_once


def gripper_file():
    return made_once("gripper.npz", lambda path: train([list(grasps(20, seed=1))]).save(path))


def gripper(parameters=None):
    return StateEstimator.load(gripper_file(), parameters)


class Outcome(NamedTuple):
    truth: str
    labels: list[str]
    """Of its alarm, each run once."""
    stops: bool


def outcomes(answers):
    """One for each true event of `support.arms.Answers`."""
    found = []
    for truth, rows in groupby(range(len(answers.all)), answers.run.labels.__getitem__):
        if truth != "free":
            first, *_, last = rows
            alarm = [one for one in answers.all[first : last + 20] if one.label != "free"]
            labels = [label for label, _ in groupby(one.label for one in alarm)]
            found.append(Outcome(truth, labels, not all(one.excused for one in alarm)))
    return found
