"""What the detector would have decided under other parameters, without another replay."""

import numpy as np

from .alarm.machine import Alarm
from .explain.evidence import COLLISION_SCORE, CONTACT_SCORE, SUMMARY
from .labels import CONTACT, FREE
from .parameters import Parameters
from .sample import Array
from .state_estimator import StateEstimator
from .teaching.teacher import Teaching


class DetectorReplay:
    """A fresh `Alarm` under these complete parameters, with the classifier of `taught`.

    The two halves are apart because probabilities are dear, and the same for many filters.
    """

    def __init__(self, parameters: Parameters, taught: StateEstimator | None = None) -> None:
        self._parameters = parameters
        self._alarm = Alarm(parameters)
        self._classifier = (
            taught.pipeline.teaching if taught else Teaching(0, parameters)
        ).classifier
        self._scores = np.zeros(SUMMARY)

    def touch_probability(self, evidence: Array) -> float:
        """For an `Estimate.evidence`."""
        probabilities = self._classifier.probabilities(evidence, self._parameters)
        return 1.0 - probabilities.get(FREE, 0.0)

    def touch_probability_of_scores(self, contact_score: float, collision_score: float) -> float:
        """For the label-free rule, which needs no more than these."""
        self._scores[CONTACT_SCORE], self._scores[COLLISION_SCORE] = contact_score, collision_score
        return self.touch_probability(self._scores)

    def label(self, touch: float | None, held_score: float) -> str:
        """Given the next sample's probability of a touch, if it has one, and its held score."""
        probabilities = {} if touch is None else {FREE: 1.0 - touch, CONTACT: touch}
        return self._alarm.update(probabilities, held_score, self._parameters)[0]
