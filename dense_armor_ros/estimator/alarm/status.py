"""How far an answer can be relied on."""

from ..labels import ADAPTING, NO_DATA, OK, UNFAMILIAR, WARMING_UP

MOST_DULLNESS = 1.8
"""`ok` promises that the joints' alarm levels are on average at most this many times the usual."""


def status_of(
    ready: bool, fault: bool, relearning: bool, novel: bool, dull: bool, new: bool
) -> str:
    """The gravest status that applies. A `new` model is `dull` because it is still learning."""
    if fault:
        return NO_DATA
    if not ready:
        return WARMING_UP
    if relearning or (dull and new):
        return ADAPTING
    return UNFAMILIAR if novel or dull else OK
