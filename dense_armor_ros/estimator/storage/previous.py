"""The model from before the last teaching, which is kept beside the model's file."""

import os
import shutil
from pathlib import Path

from ..atomic import replacing
from ..errors import InputError


def previous_of(path: str | os.PathLike[str]) -> Path:
    return _beside(path, "previous")


def keep_previous(path: str | os.PathLike[str]) -> Path | None:
    """Copy a model that is about to be taught over, if there is one. Returns the copy."""
    return _copy(Path(path).expanduser(), previous_of(path))


def restore_previous(path: Path) -> Path | None:
    """Put the previous model back. Returns where the one that it replaces is kept."""
    undone = _copy(path, _beside(path, "undone"))
    try:
        os.replace(previous_of(path), path)
    except OSError as error:
        raise InputError(f"{path}: cannot write: {error.strerror}") from error
    return undone


def _beside(path: str | os.PathLike[str], word: str) -> Path:
    model = Path(path).expanduser().resolve()
    return model.with_name(f"{model.stem}.{word}{model.suffix}")


def _copy(source: Path, target: Path) -> Path | None:
    if not source.is_file():
        return None
    with replacing(target) as new, open(source, "rb") as old:
        shutil.copyfileobj(old, new)
    return target
