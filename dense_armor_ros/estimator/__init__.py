"""The streaming pipeline from joint samples to estimates. It knows nothing of ROS."""

from .errors import InputError
from .sample import Contact, DriftEvent, Estimate, JointSample, Wear
from .state_estimator import StateEstimator

__all__ = [
    "Contact",
    "DriftEvent",
    "Estimate",
    "InputError",
    "JointSample",
    "StateEstimator",
    "Wear",
]
