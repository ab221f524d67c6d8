"""Output files that appear whole or not at all."""

import glob
import hashlib
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from .errors import InputError

# Most file systems take names of 255 bytes, and an unfinished file's is 18 longer than its stem.
_LONGEST_STEM = 200


@contextmanager
def replacing(path: str | os.PathLike[str], mode: str = "wb", **options: Any) -> Iterator[IO[Any]]:
    """Open a file that replaces `path` only once it is complete and on disk."""
    target = Path(path).expanduser().resolve()
    partial = target.parent / f".{_stem(target)}.{uuid.uuid4().hex[:8]}.partial"
    try:
        if target.exists() and not target.is_file():
            raise InputError(f"{path}: cannot write: it is not a regular file")
        with open(partial, mode, **options) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(partial, target)
    except OSError as error:
        raise InputError(f"{path}: cannot write: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            partial.unlink()


def remove_leftovers(target: Path) -> None:
    """Delete the unfinished files that kills have left beside this one."""
    with suppress(OSError):
        # Not `*`, which would match a file that is being written as `TARGET.alarm`.
        for leftover in target.parent.glob(f".{glob.escape(_stem(target))}.????????.partial"):
            leftover.unlink()


def _stem(target: Path) -> str:
    name = os.fsencode(target.name)
    return target.name if len(name) <= _LONGEST_STEM else hashlib.sha256(name).hexdigest()
