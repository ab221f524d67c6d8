"""The examples, and the model that is kept fitted to them."""

from collections.abc import Sequence
from typing import Any

from ..labels import canonical
from ..parameters import Parameters
from ..parameters.learners import LEARNERS
from ..sample import DriftEvent
from .event_examples import Example, with_room
from .event_model import EventModel, fit
from .events import Event
from .harmless import Harmless
from .work import MOST_STEPS_AT_ONCE, STEPS_PER_S, Work, finished

_FITTED_BY = ("classifier.type", "drift.wrapper", *(one.name for one in LEARNERS))


class Lessons:
    """After any change the model is fitted anew, in slices. The old one answers until then."""

    def __init__(self, parameters: Parameters) -> None:
        self.examples: list[Example] = []
        """Oldest first."""
        self.model: EventModel | None = None
        self.harmless: Harmless | None = None
        self.harmless_classes: set[str] = set()
        self.source = ""
        """What the input is called, if it is a recording."""
        self.busy = False
        self._parameters = parameters
        self._new_stretch = False
        self._changed = False
        self._work: Work[EventModel] | None = None
        self._allowed = 0.0
        self._use(None)

    def __getstate__(self) -> dict[str, Any]:
        """A copy begins the fit again, since a generator cannot be copied."""
        return vars(self) | {"_work": None}

    @property
    def note(self) -> str:
        """What is wrong with `classes.harmless`, or ""."""
        lacking = sorted(self.harmless_classes - {one.label for one in self.examples})
        names = ", ".join(map(repr, lacking))
        return names and f"classes.harmless names {names}, of which no event has been taught"

    def new_stretch(self) -> None:
        self._new_stretch = True

    def take(self, event: Event) -> None:
        """Keep an event that has ended under its label, in place of an earlier one."""
        label, old = event.label, event.example
        if label is None or (old and old.label == label):
            return
        stretch = max([0, *(one.stretch + self._new_stretch for one in self.examples)])
        self._new_stretch = False
        source = f"{self.source or 'taught'} at {event.time:.1f} s"
        event.example = Example(label, event.trace, source, stretch)
        self.replace(with_room([*(one for one in self.examples if one is not old), event.example]))

    def replace(self, examples: Sequence[Example], model: EventModel | None = None) -> None:
        """With a `model`, that one answers at once, and until theirs is fitted."""
        self.examples = list(examples)
        self._changed = self.busy = bool(examples)
        if model or not examples:
            self._work = None
            self._use(model)

    def retune(self, parameters: Parameters) -> None:
        before, self._parameters = self._parameters, parameters
        if any(parameters[name] != before[name] for name in _FITTED_BY):
            self._work = None
            self.replace(self.examples)
        self._use(self.model)

    def step(self, dt: float) -> list[DriftEvent]:
        """Do a sample's share of the work. Returns the drift that a finished fit has found."""
        if self._work is None:
            self._work, self._changed = fit(self.examples, self._parameters), False
        self._allowed += min(STEPS_PER_S * dt, MOST_STEPS_AT_ONCE)
        try:
            while self._allowed > 0.0:
                self._allowed -= next(self._work)
        except StopIteration as end:
            drifted = self.model is not None and end.value.outdated > self.model.outdated
            self._work, self._allowed, self.busy = None, 0.0, self._changed
            self._use(end.value)
            return [DriftEvent("loss"), DriftEvent("loss", swapped=True)] if drifted else []
        return []

    def finish(self) -> None:
        """Do all the work now."""
        if self.busy:
            self._work, self.busy = None, False
            self._use(finished(fit(self.examples, self._parameters)))

    def _use(self, model: EventModel | None) -> None:
        self.model = model
        self.harmless_classes = set(map(canonical, self._parameters["classes.harmless"]))
        examples = model.examples if model else []
        harmless = [one for one in examples if one.label in self.harmless_classes]
        self.harmless = Harmless(harmless) if harmless else None
