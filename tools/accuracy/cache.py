"""Results that do not depend on the estimator, kept on disk between runs."""

import hashlib
import os
import pickle
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeVar

from dense_armor_ros.estimator.atomic import replacing

CHECKOUT = Path(__file__).resolve().parents[2]
FOLDER_VARIABLE = "DENSE_ARMOR_ROS_CACHE"

T = TypeVar("T")


def cached(compute: Callable[[], T], *key: str | bytes) -> T:
    """`compute()`, or what it gave for this key before. The key holds all that it depends on."""
    path = _path(key, ".pickle")
    if not path.exists():
        result = compute()
        with replacing(path) as file:
            pickle.dump(result, file)
    return pickle.loads(path.read_bytes())


def file_with(text: str, suffix: str) -> Path:
    path = _path((text,), suffix)
    if not path.exists():
        with replacing(path) as file:
            file.write(text.encode())
    return path


@cache
def source_of(*patterns: str) -> bytes:
    """These files of the checkout, as part of a key."""
    paths = sorted(path for pattern in patterns for path in CHECKOUT.glob(pattern))
    return b"".join(path.read_bytes() for path in paths)


def _path(key: tuple[str | bytes, ...], suffix: str) -> Path:
    folder = Path(os.environ.get(FOLDER_VARIABLE) or CHECKOUT / "build/accuracy").expanduser()
    folder.mkdir(parents=True, exist_ok=True)
    digest = hashlib.sha256()
    for part in key:
        digest.update(part.encode() if isinstance(part, str) else part)
    return folder.resolve() / f"{digest.hexdigest()[:32]}{suffix}"
