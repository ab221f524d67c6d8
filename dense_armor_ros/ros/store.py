"""The node's model file, read and written on a thread of its own."""

import hashlib
import os
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from ..estimator import InputError, StateEstimator
from ..estimator.atomic import remove_leftovers
from ..estimator.storage.file import write_model
from ..estimator.storage.previous import previous_of, restore_previous
from ..estimator.storage.snapshot import Snapshot


class ModelStore:
    """Replaces only a file that it loaded or wrote itself, and that is still as it was.

    So neither a damaged model nor one that was newly trained into place is ever lost.
    """

    def __init__(self) -> None:
        self._worker = ThreadPoolExecutor(max_workers=1, thread_name_prefix="model")
        self._known: dict[Path, bytes | None] = {}
        self.before: Snapshot | None = None
        """The model before the node's last teaching, until a save puts it beside the file."""

    def load(self, path: str, overrides: Mapping[str, Any]) -> "Future[StateEstimator]":
        return self._worker.submit(self._load, _resolved(path), dict(overrides))

    def save(self, path: str, estimator: StateEstimator) -> "Future[None]":
        """Copy the state now and write it later. Raises `InputError` when it must not be saved."""
        target = _resolved(path)
        if estimator.mismatch:
            raise InputError(f"not saving over {path}: {estimator.mismatch}")
        return self._worker.submit(self._save, target, estimator.snapshot(), self.before)

    def roll_back(
        self, path: str, overrides: Mapping[str, Any]
    ) -> "Future[tuple[StateEstimator, Path | None]]":
        """The model before the last teaching, and where the file that it replaces is kept."""
        target = _resolved(path) if path else None
        return self._worker.submit(self._roll_back, target, dict(overrides))

    def close(self) -> None:
        """Finish what is under way."""
        self._worker.shutdown()

    def _load(self, path: Path, overrides: Mapping[str, Any]) -> StateEstimator:
        digest = _digest(path)
        estimator = StateEstimator.load(path, overrides)
        self._known[path], self.before = digest, None
        return estimator

    def _roll_back(
        self, path: Path | None, overrides: Mapping[str, Any]
    ) -> tuple[StateEstimator, Path | None]:
        kept = path is not None and previous_of(path).is_file()
        # If the file was trained over since, then that is the last teaching.
        if path and kept and (self.before is None or _digest(path) != self._known.get(path)):
            estimator = StateEstimator.load(previous_of(path), overrides)
            undone = restore_previous(path)
            self._known[path], self.before = _digest(path), None
            return estimator, undone
        if self.before is None:
            raise InputError("there is no model from before a teaching to go back to")
        estimator, self.before = StateEstimator.from_snapshot(self.before, overrides), None
        return estimator, None

    def _save(self, path: Path, snapshot: Snapshot, before: Snapshot | None) -> None:
        digest = _digest(path)
        if digest is not None and digest != self._known.get(path):
            raise InputError(
                f"not saving over {path}: this node neither loaded nor wrote what it now holds; "
                "call ~/load to use it, move it away, or set another model_path"
            )
        remove_leftovers(path)
        if before is not None:
            write_model(before, previous_of(path))
        write_model(snapshot, path)
        self._known[path] = _digest(path)
        if self.before is before:
            self.before = None


def _resolved(path: str) -> Path:
    if not path:
        raise InputError("model_path is empty; set it to the model's file")
    return Path(os.path.realpath(os.path.expanduser(path)))


def _digest(path: Path) -> bytes | None:
    digest = hashlib.sha256()
    try:
        if not path.is_file():
            return None
        with path.open("rb") as file:
            while block := file.read(1 << 20):
                digest.update(block)
    except OSError as error:
        raise InputError(f"{path}: cannot read: {error.strerror}") from error
    return digest.digest()
