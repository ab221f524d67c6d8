"""Our classifiers inside river. This is the only module that imports it, and none imports this.

river's drift detectors and classifiers need no adapter to work in `DriftAdaptiveClassifier`.
"""

import copy
from typing import Any

try:
    from river import base
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "the river adapter needs river: install dense_armor_ros with its [river] extra"
    ) from error

from .base import Classifier, Probabilities
from .platt_scaling import OnlinePlattScaling


class RiverClassifier(base.Classifier):
    """Lets one of our classifiers join river's pipelines, ensembles and evaluations.

    The first sample fixes the features, so put no step before it that adds some later, such as
    a one-hot encoder.

    Args:
        classifier: Left untouched, so that `clone` starts from it again. Its copy, `model`, learns.
    """

    def __init__(self, classifier: Classifier) -> None:
        self.classifier = classifier
        self.model = copy.deepcopy(classifier)

    @property
    def _multiclass(self) -> bool:
        return not isinstance(self.classifier, OnlinePlattScaling)

    def learn_one(self, x: dict[Any, Any], y: Any) -> None:
        self.model.learn_one(x, y)

    def predict_proba_one(self, x: dict[Any, Any], **kwargs: Any) -> Probabilities:
        return self.model.predict_proba_one(x)
