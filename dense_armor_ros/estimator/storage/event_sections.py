"""The section of the labelled events. What is fitted from them is not stored."""

from collections.abc import Collection, Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np

from ..explain.false_alarms import Remembered
from ..teaching.event_examples import MARKED, MOST_LABELLED, MOST_MARKS, Example
from ..teaching.trace import LONGEST_S, MOST_ROWS, Trace
from .fields import F4, F8, I8, TEXT, Field, Malformed, Section, Values

_EACH = ("events",)
_LARGEST = 1e30


def _problem(values: Values) -> str:
    lengths, ages = values["lengths"], values["ages"]
    if not 0 < len(lengths) <= MOST_LABELLED + MOST_MARKS:
        return "it has no events, or too many"
    if lengths.sum() != len(ages) or values["excused"].sum() != len(values["places"]):
        return "its rows do not add up"
    rising = all((np.diff(part) > 0.0).all() for part in _split(ages, lengths))
    return "" if rising else "an event's ages do not rise"


EVENTS = Section(
    "events",
    1,
    "The labelled events, oldest first. Each has `lengths` rows of position, velocity and "
    "residual, and `excused` samples of a false alarm. A marked incident has the stretch -1.",
    (
        Field("classes", TEXT, ("classes",)),
        Field("sources", TEXT, ("sources",)),
        Field("class_numbers", I8, _EACH, low=0, below="classes"),
        Field("source_numbers", I8, _EACH, low=0, below="sources"),
        Field("stretches", I8, _EACH, low=MARKED, high=2**60),
        Field("levels", F8, ("events", "joints"), "effort", low=1 / _LARGEST, high=_LARGEST),
        Field("lengths", I8, _EACH, low=1, high=MOST_ROWS),
        Field("ages", F8, ("rows",), "s", low=0, high=LONGEST_S),
        Field("table", F8, ("rows", 3, "joints"), low=-_LARGEST, high=_LARGEST),
        Field("excused", I8, _EACH, low=0, high=2**30),
        Field("places", F4, ("samples", "place"), "rad"),
        Field("bands", F4, ("samples", 3, "joints"), "effort"),
    ),
    _problem,
)


def packed(examples: Sequence[Example], joints: int) -> SimpleNamespace:
    """The examples as the section's fields."""
    if not examples:
        return SimpleNamespace(**dict.fromkeys((field.name for field in EVENTS.fields), None))
    classes = {label: n for n, label in enumerate(dict.fromkeys(one.label for one in examples))}
    sources = {name: n for n, name in enumerate(dict.fromkeys(one.source for one in examples))}
    nothing = Remembered(np.zeros((0, 2 * joints + 1)), np.zeros((0, 3, joints)))
    traces, alarms = [one.trace for one in examples], [one.false_alarm for one in examples]
    return SimpleNamespace(
        classes=list(classes),
        sources=list(sources),
        class_numbers=[classes[one.label] for one in examples],
        source_numbers=[sources[one.source] for one in examples],
        stretches=[one.stretch for one in examples],
        levels=[trace.level for trace in traces],
        lengths=[len(trace.ages) for trace in traces],
        ages=np.concatenate([trace.ages for trace in traces]),
        table=np.concatenate([trace.table for trace in traces]),
        excused=[len((alarm or nothing).places) for alarm in alarms],
        places=np.concatenate([(alarm or nothing).places for alarm in alarms]),
        bands=np.concatenate([(alarm or nothing).bands for alarm in alarms]),
    )


def unpacked(fields: SimpleNamespace, classes: Collection[str]) -> list[Example]:
    """Raises `Malformed` if an example is of none of the model's `classes`."""
    if not set(fields.classes) <= set(classes):
        raise Malformed("an event has a class that the model does not list")
    rows = (_split(whole, fields.lengths) for whole in (fields.ages, fields.table))
    samples = (_split(whole, fields.excused) for whole in (fields.places, fields.bands))
    columns = (
        [fields.classes[number] for number in fields.class_numbers],
        map(Trace, *rows, fields.levels),
        [fields.sources[number] for number in fields.source_numbers],
        fields.stretches.tolist(),
        [alarm if len(alarm.places) else None for alarm in map(Remembered, *samples)],
    )
    return list(map(Example, *columns))


def _split(whole: Any, lengths: Any) -> list[Any]:
    return np.split(whole, lengths.cumsum()[:-1])
