"""How far an answer can be relied on."""

from dataclasses import dataclass

from .labels import ADAPTING, NO_DATA, OK, UNFAMILIAR, WARMING_UP


@dataclass(slots=True, eq=False)
class Health:
    """What the monitors say at one sample."""

    ready: bool = True
    """The model in force has seen enough to judge it."""
    mismatch: bool = False
    """The efforts are not those that the model was learned with, or the brakes hold the load."""
    replacing_model: bool = False
    unfamiliar: bool = False
    replacing_classifier: bool = False


def status_of(health: Health) -> str:
    """The gravest status that applies."""
    if not health.ready:
        return WARMING_UP
    if health.mismatch:
        return NO_DATA
    if health.replacing_model:
        return ADAPTING
    if health.unfamiliar:
        return UNFAMILIAR
    return ADAPTING if health.replacing_classifier else OK
