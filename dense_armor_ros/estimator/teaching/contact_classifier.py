"""The label-free rule, and a classifier that gains weight beside it as labels accumulate."""

from math import ceil

from ..alarm.rule import probability, rule_probabilities
from ..classifiers import build_calibrator, build_classifier
from ..explain.evidence import (
    COLLISION_SCORE,
    CONTACT_SCORE,
    RECENT_SCORE,
    REFERENCE_THRESHOLDS,
    features_of,
)
from ..labels import FREE
from ..parameters import Parameters
from ..sample import Array, DriftEvent, drift_of
from .examples import Examples
from .free_scores import FreeScores
from .pooling import only_collision, pooled_touch, share_out
from .raw_classifier import RawClassifier
from .work import MOST_STEPS_AT_ONCE, STEPS_PER_S

_SPACING_S = 0.045
_DENSE_START_S = 0.1
_EVENT_GAP_S = 0.5
_STEPS_PER_EXAMPLE = 2
_FIRST_STEPS = 200
_MOST_STEPS_OWED = 3000
_EVENTS_FOR_EQUAL_WEIGHT = 5
_MOST_WEIGHT = 0.9
_FREE_EXAMPLES_FOR_FULL_WEIGHT = 50
# No label makes `free` of a residual this many times the threshold.
_UNMISTAKABLE = 2.5
_FALLING_SHARE = 0.9
# A probability that keeps an alarm on, but does not start one.
_HOLDING = 0.3


class ContactClassifier(RawClassifier):
    """The probabilities behind `features.type: residual` and `external`."""

    def __init__(self, parameters: Parameters) -> None:
        super().__init__(parameters, fewest_classes=2)
        self.reference_thresholds = REFERENCE_THRESHOLDS
        self.examples = Examples()
        self.free_scores = FreeScores()
        self.owed_steps = 0
        self.touches = 0
        self.misses = 0
        self.run_label = ""
        self.run_start = self.run_end = self.kept_at = -1e9
        self.run_missed = False
        self._weight = 0.0

    def review(self) -> None:
        super().review()
        self._weight = self._earned_weight()

    def train_step(self) -> list[DriftEvent]:
        if self.owed_steps and len(self.examples.reservoirs) > 1 and not self.successor:
            self.owed_steps -= 1
            label, features = self.examples.draw()
            self._train(features, label)
        if not self.events:
            return []
        events, self.events = self.events, []
        if drift_of(events):
            for label in self.examples.reservoirs:
                self.examples.outdate(label)
        return events

    def train(self, steps: int) -> None:
        self.owed_steps = steps
        for _ in range(steps):
            self.train_step()
        self.owed_steps = 0

    def knows(self, label: str) -> bool:
        return label in self.examples.reservoirs

    def check(self, parameters: Parameters) -> None:
        """Any learner can be taught the kept examples."""

    def train_successor(self, dt: float) -> None:
        assert self.successor is not None
        steps = min(self.owed_steps, ceil(min(STEPS_PER_S * dt, MOST_STEPS_AT_ONCE) / 2))
        for _ in range(steps):
            label, features = self.examples.draw()
            self.successor.learn_one(features, label)
        self.owed_steps -= steps
        if not self.owed_steps:
            self.learner, self.successor = self.successor, None
            self.review()

    def _switch(self, parameters: Parameters) -> None:
        self.calibrator = build_calibrator(parameters)
        if len(self.examples.reservoirs) > 1:
            self.successor, self.owed_steps = build_classifier(parameters), _MOST_STEPS_OWED
        else:
            super()._switch(parameters)

    def _uncalibrated(self, evidence: Array, parameters: Parameters) -> dict[str, float]:
        contact, impact = evidence.item(CONTACT_SCORE), evidence.item(COLLISION_SCORE)
        threshold: float = parameters["contact.threshold"]
        collision_threshold: float = parameters["collision.threshold"]
        rule = rule_probabilities(contact, impact, threshold, collision_threshold)
        if not self.decides:
            return rule
        features = features_of(
            evidence,
            self.reference_thresholds[0] / threshold,
            self.reference_thresholds[1] / collision_threshold,
        )
        taught: dict[str, float] = self.learner.predict_proba_one(features)
        touch: float = 1.0 - rule[FREE]
        if FREE in taught:
            opinion = 1.0 - taught.pop(FREE)
            if not only_collision(taught):
                pooled = pooled_touch(opinion, touch, self._weight)
                recent = evidence.item(RECENT_SCORE)
                touch = self._bounded(pooled, touch, contact, recent, threshold)
            touch = max(touch, probability(contact, _UNMISTAKABLE * threshold))
        return share_out(touch, taught, rule)

    def _bounded(
        self, pooled: float, by_rule: float, score: float, recent: float, threshold: float
    ) -> float:
        """Labels may sharpen an alarm's edges. They neither hide a touch that the rule finds, nor
        start an alarm at a score that free motion reaches, unless the rule misses most touches."""
        if pooled < by_rule:
            return pooled if score < _FALLING_SHARE * recent else by_rule
        level: float = self.free_scores.ceiling * threshold / self.reference_thresholds[0]
        faint = max(score, recent) < level and 2 * self.misses <= self.touches
        return min(pooled, max(by_rule, _HOLDING)) if faint else pooled

    def _take(self, evidence: Array, label: str, clock: float, parameters: Parameters) -> None:
        if label != self.run_label or not 0.0 <= clock - self.run_end <= _EVENT_GAP_S:
            self._begin_run(label, clock)
        self.run_end = clock
        self.free_scores.add(evidence.item(CONTACT_SCORE), label == FREE, clock)
        if evidence[CONTACT_SCORE] > parameters["contact.threshold"]:
            self.run_missed = False
        # An impact is over in a few samples, so the start of a touch is not thinned.
        dense = label != FREE and clock - self.run_start < _DENSE_START_S
        if abs(clock - self.kept_at) >= (0.009 if dense else _SPACING_S):
            self.kept_at = clock
            owed = _STEPS_PER_EXAMPLE if self.examples.count(label) else _FIRST_STEPS
            self.owed_steps = min(self.owed_steps + owed, _MOST_STEPS_OWED)
            self.examples.add(label, features_of(evidence))
        self._weight = self._earned_weight()

    def _begin_run(self, label: str, clock: float) -> None:
        self.misses += self._missed_last()
        self.touches += label != FREE
        self.run_label, self.run_start, self.run_missed = label, clock, label != FREE

    def _missed_last(self) -> bool:
        return self.run_missed and self.run_end - self.run_start > 2 * _DENSE_START_S

    def _earned_weight(self) -> float:
        """The classifier's weight beside the rule's. Together they beat either alone, so it stops
        at a half, unless the rule misses many of the touches that are taught."""
        misses = self.misses + self._missed_last()
        weight = 0.5 * min(self.touches / _EVENTS_FOR_EQUAL_WEIGHT, 1.0)
        weight += _MOST_WEIGHT * misses / max(self.touches, 1)
        enough_free = min(self.examples.count(FREE) / _FREE_EXAMPLES_FOR_FULL_WEIGHT, 1.0)
        return min(weight, _MOST_WEIGHT) * enough_free
