"""When the node saves by itself."""

import time
from collections.abc import Callable
from concurrent.futures import Future

from ..estimator import InputError, StateEstimator
from .store import ModelStore


class Saver:
    """Saves on request, and automatically while there is something new and it is safe to."""

    def __init__(self, store: ModelStore, report: Callable[[str], None]) -> None:
        self.unsaved = False
        self.paused = False
        """Set by a reset, so that a blank model replaces a good one only on request."""
        self.loads = 0
        """Under way. A save queued behind one would put the old state over the file just read."""
        self.problem = ""
        """Why the last save failed."""
        self.saves = 0
        self._store = store
        self._report = report
        self._job: Future[None] | None = None
        self._last = time.monotonic()

    def save(self, estimator: StateEstimator) -> "Future[None]":
        """Start a save. Raises `InputError` when it is refused at once."""
        self._last = time.monotonic()
        if self.loads:
            raise InputError("not saving while ~/load is under way; try again")
        self._job = self._store.save(estimator.parameters["model_path"], estimator)
        self.unsaved = False
        return self._job

    def poll(self, estimator: StateEstimator) -> None:
        """Note how the last save ended, and start the next when it is due."""
        if self._job and self._job.done():
            self._collect()
        now = time.monotonic()
        # Counted from the first change, so that input which does not fit is noticed before a save.
        if not self.unsaved:
            self._last = now
        elif not self._job and now - self._last >= estimator.parameters["save.period_s"]:
            self._save_if_wanted(estimator)

    def close(self, estimator: StateEstimator) -> None:
        self._collect()
        self._save_if_wanted(estimator)
        self._collect()
        self._store.close()

    def _save_if_wanted(self, estimator: StateEstimator) -> None:
        settings = ("model_path", "save.automatic", "learning.enabled")
        wanted = self.unsaved and all(map(estimator.parameters.get, settings))
        if wanted and not (self.paused or self.loads):
            try:
                self.save(estimator)
            except InputError as error:
                self._failed(error)

    def _collect(self) -> None:
        job, self._job = self._job, None
        if job is None:
            return
        try:
            job.result()
        except InputError as error:
            self._failed(error)
        else:
            self.problem = ""
            self.saves += 1

    def _failed(self, error: InputError) -> None:
        self.problem, self.unsaved = str(error), True
        self._report(self.problem)
