"""The label-free rule, and a classifier that gains a say beside it as labels accumulate."""

from math import exp, log

from ..labels import COLLISION, CONTACT, FREE
from ..parameters import SCHEMA, Parameters
from ..rule import probability, rule_probabilities
from ..sample import Array, DriftEvent
from .evidence import COLLISION_SCORE, CONTACT_SCORE, features_of
from .examples import Examples
from .teacher import Teacher

_SPACING_S = 0.045
_DENSE_START_S = 0.1
_EVENT_GAP_S = 0.5
_LESSONS_PER_EXAMPLE = 2
_FIRST_LESSONS = 200
_MOST_LESSONS_OWED = 3000
_EVENTS_FOR_EQUAL_SAY = 5
_MOST_SAY = 0.9
_FREE_EXAMPLES_FOR_FULL_SAY = 50
# Half of the lessons are touches, which a robot's day is not.
_PRIOR_LOG_ODDS = -1.3
# Naive Bayes and vote shares claim certainty that they do not have.
_SUREST = 1e-3
_SUREST_RULE = 1e-4
_SUREST_HINT = 0.1
# No lesson makes `free` of a residual this many times the threshold.
_UNMISTAKABLE = 2.5


class RuleTeacher(Teacher):
    """The teacher behind `features.type: residual` and `external`."""

    def __init__(self, parameters: Parameters) -> None:
        super().__init__(parameters)
        self.examples = Examples()
        self.owed_lessons = 0
        self._touches = 0
        self._misses = 0
        self._label = ""
        self._began = self._latest = self._kept = -1e9
        self._unnoticed = False

    @property
    def decides(self) -> bool:
        return len(self.classifier.classes) > 1

    def catch_up(self) -> list[DriftEvent]:
        if self.owed_lessons and len(self.examples.shelves) > 1:
            self.owed_lessons -= 1
            label, features = self.examples.deal()
            self._lesson(features, label)
        if not self._events:
            return []
        events = super().catch_up()
        if not all(event.swapped for event in events):
            for label in self.examples.shelves:
                self.examples.outdate(label)
        return events

    def revise(self, lessons: int) -> None:
        self.owed_lessons = lessons
        for _ in range(lessons):
            self.catch_up()
        self.owed_lessons = 0

    def _uncalibrated(self, evidence: Array, parameters: Parameters) -> dict[str, float]:
        contact, threshold = evidence.item(CONTACT_SCORE), parameters["contact.threshold"]
        collision_threshold = parameters["collision.threshold"]
        rule = rule_probabilities(
            contact, evidence.item(COLLISION_SCORE), threshold, collision_threshold
        )
        if not self.decides:
            return rule
        features = features_of(
            evidence,
            SCHEMA["contact.threshold"].default / threshold,
            SCHEMA["collision.threshold"].default / collision_threshold,
        )
        taught = self.classifier.predict_proba_one(features)
        touch = 1.0 - rule[FREE]
        if FREE in taught:
            opinion = _log_odds(1.0 - taught.pop(FREE), _SUREST) + _PRIOR_LOG_ODDS
            if list(taught) != [COLLISION]:
                say = self._say()
                pooled = say * opinion + (1.0 - say) * _log_odds(touch, _SUREST_RULE)
                touch = 1.0 / (1.0 + exp(-pooled))
            touch = max(touch, probability(contact, _UNMISTAKABLE * threshold))
        return _share_out(touch, taught, rule)

    def _study(self, evidence: Array, label: str, clock: float, parameters: Parameters) -> None:
        if label != self._label or not 0.0 <= clock - self._latest <= _EVENT_GAP_S:
            self._begin_run(label, clock)
        self._latest = clock
        if evidence[CONTACT_SCORE] > parameters["contact.threshold"]:
            self._unnoticed = False
        # An impact is over in a few samples, so the start of a touch is not thinned.
        dense = label != FREE and clock - self._began < _DENSE_START_S
        if abs(clock - self._kept) >= (0.009 if dense else _SPACING_S):
            self._kept = clock
            owed = _LESSONS_PER_EXAMPLE if self.examples.count(label) else _FIRST_LESSONS
            self.owed_lessons = min(self.owed_lessons + owed, _MOST_LESSONS_OWED)
            self.examples.add(label, features_of(evidence))

    def _begin_run(self, label: str, clock: float) -> None:
        self._misses += self._missed_last()
        self._touches += label != FREE
        self._label, self._began, self._unnoticed = label, clock, label != FREE

    def _missed_last(self) -> bool:
        return self._unnoticed and self._latest - self._began > 2 * _DENSE_START_S

    def _say(self) -> float:
        """The classifier's weight beside the rule's. Together they beat either alone, so it stops
        at a half, unless the rule misses many of the touches that are taught."""
        misses = self._misses + self._missed_last()
        say = 0.5 * min(self._touches / _EVENTS_FOR_EQUAL_SAY, 1.0)
        say += _MOST_SAY * misses / max(self._touches, 1)
        enough_free = min(self.examples.count(FREE) / _FREE_EXAMPLES_FOR_FULL_SAY, 1.0)
        return min(say, _MOST_SAY) * enough_free


def _log_odds(p: float, surest: float) -> float:
    if not surest < p < 1.0 - surest:
        p = surest if p <= surest else 1.0 - surest
    return log(p / (1.0 - p))


def _share_out(touch: float, taught: dict[str, float], rule: dict[str, float]) -> dict[str, float]:
    """Split the probability of a touch. The rule speaks for the kinds that were not taught."""
    by_rule = rule[CONTACT] + rule[COLLISION]
    sudden = rule[COLLISION] / by_rule if by_rule else 0.0
    if list(taught) == [COLLISION]:
        return {FREE: 1.0 - touch, CONTACT: touch * (1.0 - sudden), COLLISION: touch * sudden}
    collision = 0.0
    if COLLISION not in taught:
        touch = max(touch, rule[COLLISION])
        collision = touch * sudden
    else:
        # The rule only tips the balance, which keeps a push's first moment from passing for an
        # impact. A classifier that is sure still wins.
        taught[COLLISION] *= exp(_log_odds(sudden, _SUREST_HINT))
    result = {FREE: 1.0 - touch, CONTACT: 0.0, COLLISION: collision}
    total = sum(taught.values())
    for label, share in taught.items():
        result[label] = (touch - collision) * (share / total if total else 1.0 / len(taught))
    return result
