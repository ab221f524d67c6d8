"""Marks say what an incident really was. They are checked here, since a model will believe them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ..estimator import InputError
from ..estimator.labels import COLLISION, CONTACT, FREE, canonical, check_label
from .incident import Incident

FAR_HARDNESS = 3.0
"""A model's own errors seldom reach this many times a threshold."""


class NewClass(InputError):
    """The mark names no known class. It is taken with `new_class`."""


class Unconfirmed(InputError):
    """A `free` mark on an alarm that was probably real. It is taken with `confirmed`."""


def known_classes(incidents: Iterable[Incident], more: Iterable[str] = ()) -> list[str]:
    """The built-in labels, and those that the incidents were given by a model or a mark."""
    named = [name for one in incidents for name in (one.label, one.mark) if name]
    return list(dict.fromkeys([FREE, CONTACT, COLLISION, *more, *sorted(named)]))


def marked(
    incidents: Sequence[Incident],
    text: str,
    known: Sequence[str],
    *,
    new_class: bool = False,
    confirmed: bool = False,
) -> list[Incident]:
    """The incidents with this mark, or without one if `text` is empty. Writes nothing."""
    mark = canonical(text.strip())
    if mark.lower() in (FREE, CONTACT, COLLISION):
        mark = mark.lower()
    if mark and mark not in known:
        check_label(mark)
        if meant := near_miss(mark, known):
            raise InputError(
                f"{mark!r} is nearly {meant!r}; give that, or a name that differs more"
            )
        if not new_class:
            raise NewClass(f"{mark!r} would be a new class, beside {', '.join(known)}")
    for one in incidents:
        if mark and one.expected and not one.harmless:
            raise InputError("an announced contact is never learned, so it takes no mark")
        if mark == FREE != one.mark and is_far(one) and not confirmed:
            raise Unconfirmed(
                f"incident {one.id} ({one.how_hard()}) is far beyond a model's own errors; "
                "marked free, a real push like it at that place would not stop the robot"
            )
    return [replace(one, mark=mark) for one in incidents]


def is_far(incident: Incident) -> bool:
    """Whether the alarm was too hard to be the model's own error."""
    return incident.hardness > FAR_HARDNESS or incident.over_limit


def near_miss(name: str, known: Iterable[str]) -> str | None:
    """A known name that this one looks like a typing error for. `link5` is none for `link6`."""
    for other in known:
        numbered = re.findall(r"\d+", name) != re.findall(r"\d+", other)
        if other != name and not numbered and _one_slip_apart(_letters(name), _letters(other)):
            return other
    return None


def _letters(name: str) -> str:
    return re.sub(r"[\s_.-]", "", name.casefold())


def _one_slip_apart(first: str, second: str) -> bool:
    """Equal but for one letter that is missing, added, replaced, or swapped with the next."""
    if min(len(first), len(second)) < 3:
        return first == second
    while first and second and first[0] == second[0]:
        first, second = first[1:], second[1:]
    swapped = first[1::-1] + first[2:]
    return second in (first[1:], swapped) or second[1:] in (first, first[1:])
