"""Writes incidents on a thread of its own, so that a slow disk delays no answer."""

import threading
import time
from collections.abc import Callable
from functools import partial
from queue import Queue

from ..estimator import InputError
from .folder import IncidentFolder
from .storm import BURST
from .surroundings import Excerpt, csv_pieces

_MOST_WAITING = 3 * BURST
_CLOSING_S = 10.0
# Long enough for the thread that answers to finish a sample, which Python would interleave.
_GIVE_WAY_S = 0.0005


class Writer:
    def __init__(self) -> None:
        self.problem = ""
        """Why the last job failed."""
        self._jobs: Queue[Callable[[], None] | None] = Queue()
        # A daemon, since a disk that hangs must not keep the process from ending.
        self._thread = threading.Thread(target=self._work, name="incidents", daemon=True)
        self._thread.start()
        self._closing = False

    def add(self, folder: IncidentFolder, excerpt: Excerpt, max_mb: float) -> None:
        self.submit(partial(self._write, folder, excerpt, max_mb))

    def submit(self, job: Callable[[], None]) -> None:
        if self._jobs.qsize() < _MOST_WAITING:
            self._jobs.put(job)
        else:
            self.problem = "incidents come faster than their folder takes them; one was left out"

    def close(self) -> None:
        """Finish what is waiting."""
        self._closing = True
        self._jobs.put(None)
        self._thread.join(_CLOSING_S)

    def _work(self) -> None:
        while job := self._jobs.get():
            try:
                job()
                self.problem = ""
            except (InputError, OSError, ValueError) as error:
                self.problem = str(error)

    def _write(self, folder: IncidentFolder, excerpt: Excerpt, max_mb: float) -> None:
        pieces = []
        for piece in csv_pieces(excerpt):
            pieces.append(piece.encode())
            if not self._closing:
                time.sleep(_GIVE_WAY_S)
        folder.add(excerpt.incident, b"".join(pieces), max_mb)
