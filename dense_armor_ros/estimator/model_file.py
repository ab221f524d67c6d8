"""The model file: a state tree as one `.npz`, with its structure as JSON and no pickle."""

import json
import os
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from .atomic import replacing
from .errors import InputError

FORMAT_VERSION = 1
MAX_BYTES = 2**31

Snapshot = dict[str, Any]


def write_model(snapshot: Snapshot, path: str | os.PathLike[str]) -> None:
    """Write a `StateEstimator.snapshot()`. The previous file stays whole if this fails."""
    arrays: dict[str, Any] = {}

    def set_aside(array: np.ndarray) -> dict[str, str]:
        name = f"array_{len(arrays)}"
        arrays[name] = array
        return {"array": name}

    tree = np.frombuffer(json.dumps(snapshot, default=set_aside).encode(), np.uint8)
    with replacing(path) as file:
        np.savez(file, format_version=FORMAT_VERSION, tree=tree, **arrays)


def read_model(path: str | os.PathLike[str]) -> Snapshot:
    """The snapshot in a model file. Raises `InputError` with the cause when there is none."""
    try:
        with open(Path(path).expanduser(), "rb") as file, np.lib.npyio.NpzFile(file) as archive:
            if sum(member.file_size for member in zipfile.ZipFile(file).infolist()) > MAX_BYTES:
                raise InputError(f"{path}: larger than any model can be ({MAX_BYTES >> 30} GB)")
            version = int(archive["format_version"])
            if version != FORMAT_VERSION:
                raise InputError(
                    f"{path}: the model has format version {version}, and this release reads "
                    f"version {FORMAT_VERSION}; upgrade dense_armor_ros"
                )
            return dict(
                json.loads(
                    archive["tree"].tobytes(),
                    object_hook=lambda node: archive[node["array"]] if "array" in node else node,
                )
            )
    except InputError:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"{path}: cannot read the model: {error.strerror}") from error
    except (*DAMAGE, OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise damaged(path, error) from error


DAMAGE = (KeyError, IndexError, TypeError, ValueError, AttributeError)
"""What a tree of the wrong shape raises."""


def damaged(path: str | os.PathLike[str], error: Exception) -> InputError:
    """The error for a file that is not a whole model."""
    return InputError(f"{path}: damaged, or not a model file ({error}); restore it or train again")
