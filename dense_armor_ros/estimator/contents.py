"""What an estimator has learned, as plain data."""

from collections import Counter
from typing import Any

from .classifiers import learner_name
from .state_estimator import StateEstimator
from .teaching.contact_classifier import ContactClassifier


def contents_of(estimator: StateEstimator) -> dict[str, Any]:
    """The joints, the classes with their examples, the marks and the payloads."""
    arm, parameters = estimator.pipeline.arm, estimator.parameters
    events = Counter(one.label for one in estimator.examples)
    marks = {one.source: one.label for one in estimator.examples if one.marked}
    classifier = estimator.pipeline.teaching.classifier
    by_sample = classifier if isinstance(classifier, ContactClassifier) else None
    return {
        "joints": list(estimator.joints),
        "features": parameters["features.type"],
        "urdf": estimator.urdf.description is not None,
        "learner": learner_name(parameters),
        "event_learner": learner_name(parameters, events=True) if arm else None,
        "classes": {
            name: {
                "events": events[name],
                "marked": list(marks.values()).count(name),
                "samples": by_sample.examples.count(name) if by_sample else None,
                "harmless": name in parameters["classes.harmless"],
            }
            for name in estimator.classes
        },
        "marks": marks,
        "payloads": {
            name: {"samples": model.data.buffer.size, "warm": model.data.warm_up.done}
            for name, model in (arm.bank.models if arm else {}).items()
        },
    }
