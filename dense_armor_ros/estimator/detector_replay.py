"""What the detector would have decided under other parameters, without another replay."""

import numpy as np

from .detection.detector import Detector
from .detection.evidence import COLLISION_SCORE, CONTACT_SCORE, SUMMARY
from .labels import CONTACT, FREE
from .parameters import Parameters
from .sample import Array
from .state_estimator import StateEstimator


class DetectorReplay:
    """A fresh `Detector` under these complete parameters, with the classifier of `taught`.

    The two halves are apart because probabilities are dear, and the same for many filters.
    """

    def __init__(self, parameters: Parameters, taught: StateEstimator | None = None) -> None:
        self._parameters = parameters
        self._detector = Detector((), parameters)
        if taught is not None:
            self._detector.classifier = taught.pipeline.detector.classifier
        self._scores = np.zeros(SUMMARY)

    def touch_probability(self, evidence: Array) -> float:
        """For an `Estimate.evidence`."""
        probabilities = self._detector.classifier.probabilities(evidence, self._parameters)
        return 1.0 - probabilities.get(FREE, 0.0)

    def touch_probability_of_scores(self, contact_score: float, collision_score: float) -> float:
        """For the label-free rule, which needs no more than these."""
        self._scores[CONTACT_SCORE], self._scores[COLLISION_SCORE] = contact_score, collision_score
        return self.touch_probability(self._scores)

    def label(self, touch: float) -> str:
        """`free` or `contact`, given the next sample's probability of a touch."""
        return self._detector.filter.step({FREE: 1.0 - touch, CONTACT: touch}, self._parameters)[0]
