"""A classifier that replaces itself when the stream changes."""

import copy
import math
from collections.abc import Mapping
from typing import Any

from .base import (
    AnyClassifier,
    Classifier,
    DriftDetector,
    Label,
    Probabilities,
    Sample,
    most_probable,
    require,
)
from .error_rise import ErrorRise

_MIN_PROBABILITY = 1e-6
_PATIENCE_WINDOWS = 20


class DriftAdaptiveClassifier(Classifier):
    """Watches a classifier's loss and, after an alarm, trains a replacement in the background.

    The replacement takes over once it has more hits than `model` in the last `window` samples.
    `drift_detected` and `swapped` say what the last `learn_one` did.

    A smoothed loss is correlated, so a detector alarms on it again and again, change or not.
    `one_alarm_per_change` passes an alarm on only when the error rate has risen for longer than
    one burst, and then stays silent until the replacement has taken over or has been given up.

    Args:
        classifier: Any classifier. It is copied, and left untouched.
        detector: Anything with `update` and `drift_detected`.
        window: Samples over which the two models are compared.
        smooth_window: Losses averaged for the detector. With `one_alarm_per_change`, also the
            longest burst of errors that is overlooked.
        one_alarm_per_change: See above.
        min_error_rise: With `one_alarm_per_change`, the least rise in error rate that alarms.

    >>> from dense_armor_ros.learners import CUSUMDriftDetector, OnlineGaussianNB
    >>> detector = CUSUMDriftDetector(two_sided=False, min_sigma=0.05)
    >>> model = DriftAdaptiveClassifier(OnlineGaussianNB(var_smoothing=0.1), detector)
    >>> for step in range(1200):
    ...     model.learn_one([step % 2], step % 2 if step < 1000 else 1 - step % 2)
    >>> model.predict_one([0]), model.predict_one([1])
    (1, 0)

    Bach and Maloof (2008), Paired learners for concept drift.
    """

    def __init__(
        self,
        classifier: AnyClassifier,
        detector: DriftDetector,
        window: int = 50,
        smooth_window: int = 50,
        *,
        one_alarm_per_change: bool = False,
        min_error_rise: float = 0.08,
    ) -> None:
        require(min(window, smooth_window) >= 1, "window and smooth_window must be at least 1")
        require(0 <= min_error_rise <= 1, "min_error_rise must be between 0 and 1")
        super().__init__()
        self.classifier = copy.deepcopy(classifier)
        self.detector = detector
        self.window = window
        self.smooth_window = smooth_window
        self.one_alarm_per_change = one_alarm_per_change
        self.min_error_rise = min_error_rise
        self.model = copy.deepcopy(classifier)
        self.background: AnyClassifier | None = None
        self.drift_detected = False
        self.swapped = False
        self._losses: list[float] = []
        self._hits: list[bool] = []
        self._background_hits: list[bool] = []
        self._background_age = 0
        self._rise = ErrorRise()

    @property
    def adapting(self) -> bool:
        """Whether a replacement is being learned."""
        return self.background is not None

    @property
    def classes(self) -> tuple[Label, ...]:
        """The labels that `model` knows. A swap drops those not seen since the alarm."""
        return tuple(getattr(self.model, "classes", self._class_index))

    def predict_proba_one(self, x: Sample) -> Probabilities:
        return self.model.predict_proba_one(self._as_given(x, self._read(x)))

    def learn_one(self, x: Sample, y: Label) -> None:
        index = self._class_index.get(y, len(self._class_index))
        x = self._as_given(x, self._read_to_learn(x))
        probabilities = self.model.predict_proba_one(x)
        self.model.learn_one(x, y)
        self._class_index[y] = index
        hit = _is_hit(probabilities, y)
        _push(self._hits, hit, self.window)
        chance = probabilities.get(y, 1.0 / (len(probabilities) or 2))
        _push(self._losses, -math.log(max(chance, _MIN_PROBABILITY)), self.smooth_window)
        self.detector.update(sum(self._losses) / len(self._losses))

        self.drift_detected = self._alarms(hit)
        if self.drift_detected:
            self.background = copy.deepcopy(self.classifier)
            self._background_hits, self._background_age = [], 0
        self.swapped = False
        if self.background is not None:
            self._race(self.background, x, y)

    def _as_given(self, x: Sample, vector: Any) -> Any:
        """A dict stays a dict, for foreign classifiers, with the keys that every model shares."""
        if vector is not x and self.feature_names and isinstance(x, Mapping):
            return dict(zip(self.feature_names, vector.tolist(), strict=True))
        return x

    def _alarms(self, hit: bool) -> bool:
        suspected = bool(self.detector.drift_detected)
        if not self.one_alarm_per_change:
            return suspected
        if self.adapting:
            return False
        self._rise.update(not hit, self.smooth_window)
        return suspected and self._rise.exceeds(self.min_error_rise, self.smooth_window)

    def _race(self, background: AnyClassifier, x: Sample, y: Label) -> None:
        probabilities = background.predict_proba_one(x)
        _push(self._background_hits, _is_hit(probabilities, y), self.window)
        background.learn_one(x, y)
        self._background_age += 1
        wins = len(self._background_hits) >= self.window
        wins = wins and sum(self._background_hits) > sum(self._hits)
        gives_up = False
        if self.one_alarm_per_change:
            # A model that knows one class is always right while that class lasts.
            wins = wins and len(probabilities) > 1
            gives_up = self._background_age >= _PATIENCE_WINDOWS * self.window
        if wins:
            self.model, self._hits, self.swapped = background, self._background_hits, True
        if wins or gives_up:
            self.background, self._background_hits, self._rise = None, [], ErrorRise()


def _is_hit(probabilities: Probabilities, y: Label) -> bool:
    return bool(probabilities and most_probable(probabilities) == y)


def _push(latest: list[Any], value: Any, length: int) -> None:
    latest.append(value)
    del latest[:-length]
