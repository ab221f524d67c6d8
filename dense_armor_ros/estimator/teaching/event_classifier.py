"""Names each alarm as it unfolds, by the events that were labelled."""

from typing import NamedTuple

import numpy as np

from ..explain.evidence import COLLISION_SCORE, CONTACT_SCORE
from ..features import ResidualFeatures
from ..labels import COLLISION, CONTACT, FREE, is_alarm
from ..parameters import Parameters
from ..sample import Array
from ..signals.motion import POSITION, VELOCITY
from ..signals.residual import FULL
from ..signals.score import CLEAR_SCORE
from .events import GAP_S, Events
from .harmless import QUIET
from .lessons import Lessons
from .naming import Naming


class Kind(NamedTuple):
    label: str
    probabilities: dict[str, float]
    harmless: bool = False


class EventClassifier:
    """It only renames an alarm, and never begins or ends one."""

    def __init__(self, arm: ResidualFeatures, parameters: Parameters) -> None:
        self.arm, self.events, self.lessons = arm, Events(), Lessons(parameters)
        self._naming = Naming()
        self._alarmed = self._refused = False

    def follow(self, alarmed: bool, judged: bool, time: float, clock: float) -> bool:
        """Take a sample that alarms, or comes during an event. Returns whether the event grew."""
        event, arm = self.events.open, self.arm
        if event and not self._alarmed and clock - event.end > GAP_S:
            self.close()
        if alarmed and not self._alarmed:
            self._naming.new_alarm()
        self._alarmed = alarmed
        if not judged or not (alarmed or self.events.open):
            return False
        if not self.events.open:
            self.events.begin(time, clock, len(arm.joints))
            self._naming, self._refused = Naming(), False
        return self.events.note(alarmed, clock, *self._signals())

    def close(self) -> None:
        """End the event that is open, if any."""
        event, self.events.open = self.events.open, None
        self._alarmed = False
        if event:
            self.lessons.take(event)

    def classify(
        self, said: Kind, evidence: Array | None, time: float, clock: float, parameters: Parameters
    ) -> Kind:
        """`said` is the alarm's own answer, with whether it may be `harmless` at all."""
        alarmed = is_alarm(said.label)
        grown = self.follow(alarmed, evidence is not None, time, clock)
        event, model, naming = self.events.open, self.lessons.model, self._naming
        if not (alarmed and event and model and model.extents):
            self._refused |= alarmed
            return Kind(said.label, said.probabilities)
        if grown:
            size = float(np.linalg.norm(self.arm.residual.low_band / model.level))
            naming.weigh(model.probabilities(event.trace), clock - event.start, size)
        impact = 0.0 if evidence is None else evidence.item(COLLISION_SCORE)
        self._refused |= evidence is None or impact > parameters["collision.threshold"]
        self._refused |= said.label == COLLISION or not said.harmless
        struck = said.label == COLLISION and not naming.rebounds(
            clock - event.start, float(np.linalg.norm(self.arm.residual.bands[FULL] / model.level))
        )
        if naming.shows_impact(struck, impact, clock):
            touch = 1.0 - said.probabilities[FREE]
            held = {FREE: 1.0 - touch, COLLISION: touch}
            return Kind(COLLISION, said.probabilities if said.label == COLLISION else held)
        if evidence is not None and not self._refused:
            self._refused = not self._is_harmless(evidence, clock - event.start, parameters)
        unnamed = CONTACT if said.label in model.extents else said.label
        shared = _shared(said.probabilities, naming.probabilities)
        return Kind(naming.label(unnamed), shared, not self._refused)

    def _is_harmless(self, evidence: Array, age_s: float, parameters: Parameters) -> bool:
        harmless, naming = self.lessons.harmless, self._naming
        if harmless is None or age_s > parameters["contact.expected_max_s"]:
            return False
        judged = naming.name or naming.ripe
        if naming.strange or (judged and naming.name not in self.lessons.harmless_classes):
            return False
        threshold = parameters["contact.threshold"]
        table, residual = self.arm.motion.filtered, self.arm.residual
        # A residual that another cause explains, such as letting go of the part, is no force.
        push = residual.low_band * (evidence.item(CONTACT_SCORE) > QUIET * threshold)
        limits = residual.dead_band, threshold * residual.scale
        return harmless.covers(age_s, table[POSITION], table[VELOCITY], push, *limits)

    def _signals(self) -> tuple[Array, Array, Array, Array]:
        table, residual = self.arm.motion.filtered, self.arm.residual
        level = residual.dead_band + CLEAR_SCORE * residual.scale
        return table[POSITION], table[VELOCITY], residual.low_band, level


def _shared(said: dict[str, float], named: dict[str, float]) -> dict[str, float]:
    """The probability of a touch stays as it is, and the classes take their shares of it."""
    touch, unnamed = 1.0 - said[FREE], max(1.0 - sum(named.values()), 0.0)
    shared = {FREE: said[FREE], CONTACT: 0.0}
    for name, p in said.items():
        if name != FREE:
            heir = CONTACT if name in named else name
            shared[heir] = shared.get(heir, 0.0) + unnamed * p
    return shared | {name: touch * p for name, p in named.items()}
