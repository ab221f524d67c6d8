"""The model file: one `.npz` with a JSON manifest and named arrays, and no pickle."""

import filecmp
import json
import os
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from ..atomic import replacing
from ..errors import InputError
from .fields import Malformed
from .format1 import migrate
from .snapshot import Snapshot

FORMAT_VERSION = 3
MAX_BYTES = 2**31

# What zipfile, NumPy and json raise for bytes that are not what they read.
_UNREADABLE = (
    *(OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error),
    *(SyntaxError, TokenError, TypeError, MemoryError),
)


def write_model(snapshot: Snapshot, path: str | os.PathLike[str]) -> None:
    """Write a `StateEstimator.snapshot()`. The previous file stays whole if this fails."""
    arrays: dict[str, Any] = {}
    sections = {}
    for name, section in snapshot["sections"].items():
        values = section["values"]
        apart = [field for field in values if isinstance(values[field], np.ndarray)]
        arrays.update({f"{name}/{field}": values[field] for field in apart})
        plain = {field: value for field, value in values.items() if field not in apart}
        sections[name] = {**section, "values": plain, "arrays": apart}
    manifest = np.frombuffer(json.dumps({**snapshot, "sections": sections}).encode(), np.uint8)
    with replacing(path) as file:
        np.savez(file, format_version=FORMAT_VERSION, manifest=manifest, **arrays)
        _keep_older_format(Path(path).expanduser().resolve())


def read_model(path: str | os.PathLike[str]) -> Snapshot:
    """The snapshot in a file of any released format.

    Raises `Malformed` if it holds none, and `InputError` if it cannot be opened or is newer.
    """
    with _opened(Path(path).expanduser()) as archive:
        # NumPy acts on an array's header before zipfile has reached the checksum.
        if member := archive.zip.testzip():
            raise Malformed(f"{member} fails its checksum")
        version = _version(archive)
        if version > FORMAT_VERSION:
            raise InputError(
                f"the model has format version {version}, and this release reads up to "
                f"version {FORMAT_VERSION}; upgrade dense_armor_ros"
            )
        members = {name: archive[name] for name in archive.files}
        text = members.get("tree" if version == 1 else "manifest")
        if not isinstance(text, np.ndarray):
            raise Malformed("it has no manifest")
        tree = json.loads(text.tobytes())
    return migrate(tree, members) if version == 1 else _assemble(tree, members)


def is_model(path: Path) -> bool:
    """Whether the file says so, whatever its name."""
    return path.is_file() and _version_of(path) is not None


def damaged(path: str | os.PathLike[str], error: Malformed) -> InputError:
    """The error for a file that is not a whole model."""
    return InputError(f"{path}: damaged, or not a model file ({error}); restore it or train again")


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        with open(path, "rb") as file, np.lib.npyio.NpzFile(file) as archive:
            if sum(member.file_size for member in zipfile.ZipFile(file).infolist()) > MAX_BYTES:
                raise InputError(f"larger than any model can be ({MAX_BYTES >> 30} GB)")
            yield archive
    except InputError:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"cannot read the model: {error.strerror}") from error
    except _UNREADABLE as error:
        raise Malformed(str(error)) from error


def _version(archive: Any) -> int:
    version = np.asarray(archive.get("format_version"))
    if version.shape or version.dtype.kind not in "iu" or version < 1:
        raise Malformed("it has no format version")
    return int(version)


def _version_of(path: Path) -> int | None:
    try:
        with _opened(path) as archive:
            return _version(archive)
    except (InputError, Malformed):
        return None


def _assemble(manifest: Any, arrays: dict[str, Any]) -> Snapshot:
    _require(manifest, "the manifest", parameters=dict, joints=list, classes=list, sections=dict)
    for name, section in manifest["sections"].items():
        _require(section, name, kind=str, version=int, values=dict, arrays=list)
        for field in section.pop("arrays"):
            if f"{name}/{field}" not in arrays:
                raise Malformed(f"the array {name}/{field} is missing")
            section["values"][str(field)] = arrays[f"{name}/{field}"]
    return dict(manifest)


def _require(node: Any, name: str, /, **types: type) -> None:
    for key, kind in types.items():
        if not (isinstance(node, dict) and isinstance(node.get(key), kind)):
            raise Malformed(f"{name} lacks its {key}")


def _keep_older_format(path: Path) -> None:
    """Copy an earlier release's file that is about to be replaced, so that a user can go back."""
    if (version := _version_of(path)) not in range(1, FORMAT_VERSION):
        return
    for number in count(1):
        word = f"format{version}" + f"-{number}" * (number > 1)
        copy = path.with_name(f"{path.stem}.{word}{path.suffix}")
        if not copy.exists():
            with replacing(copy) as new, open(path, "rb") as old:
                shutil.copyfileobj(old, new)
        if copy.is_file() and filecmp.cmp(path, copy, shallow=False):
            return
