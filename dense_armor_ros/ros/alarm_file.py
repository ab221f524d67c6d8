"""The alarm that is on, kept beside the model so that it outlasts a crash and a restart."""

import json
import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from ..estimator import InputError, StateEstimator
from ..estimator.atomic import remove_leftovers, replacing

SUFFIX = ".alarm"
_REFRESH_S = 1.0


class AlarmFile:
    """Holds `StateEstimator.carried_alarm` as JSON. Being newer, it overrules the model."""

    def __init__(self, report: Callable[[str], None]) -> None:
        self._report = report
        self._worker = ThreadPoolExecutor(max_workers=1, thread_name_prefix="alarm")
        self._on = False
        self._written_at = 0.0

    def restore(self, estimator: StateEstimator) -> None:
        """Raises `InputError` for a file that cannot be read."""
        if (path := _path_for(estimator)) and os.path.exists(path):
            try:
                with open(path, encoding="utf-8") as file:
                    estimator.carried_alarm = json.load(file)
            except (OSError, ValueError) as error:
                advice = "make sure that nothing presses on the arm, and delete it"
                raise InputError(f"{path}: cannot read the last alarm: {error}; {advice}") from None
        self._on = estimator.carries_alarm

    def poll(self, estimator: StateEstimator) -> None:
        """Write when an alarm begins or ends, and now and then while it lasts."""
        on, now = estimator.carries_alarm, time.monotonic()
        if on != self._on or (on and now - self._written_at > _REFRESH_S):
            self._on, self._written_at = on, now
            if path := _path_for(estimator):
                self._worker.submit(self._write, path, estimator.carried_alarm)

    def close(self, estimator: StateEstimator) -> None:
        self._written_at = 0.0
        self.poll(estimator)
        self._worker.shutdown()

    def _write(self, path: str, carried: dict[str, Any] | None) -> None:
        remove_leftovers(Path(path).resolve())
        try:
            with replacing(path, "w", encoding="utf-8") as file:
                json.dump(carried, file)
        except InputError as error:
            self._report(f"an alarm would not outlast a crash: {error}")


def _path_for(estimator: StateEstimator) -> str:
    model_path = estimator.parameters["model_path"]
    return os.path.expanduser(model_path) + SUFFIX if model_path else ""
