"""The built-in labels and statuses, and what a label may look like."""

import unicodedata

from .errors import InputError

FREE = "free"
CONTACT = "contact"
COLLISION = "collision"
UNKNOWN = "unknown"

OK = "ok"
WARMING_UP = "warming_up"
UNFAMILIAR = "unfamiliar"
ADAPTING = "adapting"
NO_DATA = "no_data"

MAX_CLASSES = 64
MAX_LABEL_LENGTH = 256


def is_alarm(label: str) -> bool:
    """Whether a label says that something touches the robot."""
    return label not in (FREE, UNKNOWN)


def canonical(name: str) -> str:
    """One spelling (Unicode NFC) of a label or payload name, however its accents were composed."""
    return unicodedata.normalize("NFC", name)


def check_label(label: str) -> None:
    """Raise `InputError` unless `label` can name a class."""
    if not isinstance(label, str):
        raise InputError(f"a label must be text, not {label!r}")
    if len(label) > MAX_LABEL_LENGTH:
        raise InputError(
            f"label {label[:24]!r}... has {len(label)} characters; the limit is {MAX_LABEL_LENGTH}"
        )
    if "," in label:
        raise InputError(f"label {label!r} contains a comma, which separates published class names")
    if label == UNKNOWN:
        raise InputError(f"{UNKNOWN!r} is reserved; leave the label empty for an unlabelled sample")
