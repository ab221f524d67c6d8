"""`drift.wrapper` for events: which examples show a class as it no longer is."""

from collections import Counter
from collections.abc import Sequence

from ...learners import CUSUMDriftDetector, DriftAdaptiveClassifier, MetricKNNClassifier
from ..sample import Array
from .work import HEAVY, Work

# These count events, of which there are far fewer than of the samples that `drift.*` counts.
_RACE, _BURST, _FIRST_EXAMPLES = 8, 2, 3


def first_current(descriptors: Array, labels: Sequence[str]) -> Work[int]:
    """The examples go through the wrapper in their order. Each swap outdates all that the winner
    has not seen. Returns the number of the first example that it has."""
    detector = CUSUMDriftDetector(radius=10, ref_mult=3, h=5.0, two_sided=False, min_sigma=0.5)
    wrapper = DriftAdaptiveClassifier(
        MetricKNNClassifier(None, n_neighbors=1), detector, _RACE, _BURST, one_alarm_per_change=True
    )
    first, alarmed_at, seen = 0, 0, Counter[str]()
    for number, (descriptor, label) in enumerate(zip(descriptors, labels, strict=True)):
        seen[label] += 1
        if seen[label] <= _FIRST_EXAMPLES:  # Errors on a class that is new are no drift.
            wrapper.model.learn_one(descriptor, label)
            continue
        wrapper.learn_one(descriptor, label)
        alarmed_at = number if wrapper.drift_detected else alarmed_at
        first = alarmed_at if wrapper.swapped else first
        yield HEAVY
    return first
