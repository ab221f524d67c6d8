"""Labels as people type them."""

from ..estimator.errors import InputError
from ..estimator.labels import (
    COLLISION,
    CONTACT,
    FREE,
    MAX_CLASSES,
    UNKNOWN,
    canonical,
    check_label,
)
from .table import NOT_AVAILABLE


class LabelReader:
    """Cleans and checks the labels of one file."""

    def __init__(self) -> None:
        self.classes: set[str] = set()

    def read(self, text: str, place: str) -> str | None:
        """The class that `text` names, or `None` for no label. `place` is for errors."""
        label = canonical(text.strip())
        folded = label.lower()
        if folded in NOT_AVAILABLE or folded == UNKNOWN:
            return None
        # "Free" as a class of its own would count as an alarm.
        if folded in (FREE, CONTACT, COLLISION):
            label = folded
        try:
            check_label(label)
        except InputError as error:
            raise InputError(f"{place}: {error}") from error
        self.classes.add(label)
        if len(self.classes) > MAX_CLASSES:
            raise InputError(
                f"{place}: label {label!r} is beyond the limit of {MAX_CLASSES} classes"
            )
        return label
