"""Independent jobs on all cores, with the results and the errors that one core would give."""

import multiprocessing
import os
import signal
import tempfile
import threading
from collections.abc import Callable, Sequence
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from typing import Any, TypeVar

from ..estimator import InputError
from .progress import progress

T = TypeVar("T")

_LOST = "a worker process was killed; if memory ran out, allow fewer cores with taskset"

_jobs: list[Callable[[], Any]] = []
"""In a worker: those that it may be asked to run."""


def cores() -> int:
    """Those that this process may use, which `taskset` limits."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def in_parallel(jobs: Sequence[Callable[[], T]], description: str) -> list[T]:
    """Each job's result, in order. The first job that fails raises its error here.

    Workers are forked, so a job may be any closure, but what it changes besides its result is lost.
    """
    count = min(cores(), len(jobs))
    if count <= 1:
        return [jobs[index]() for index in progress(range(len(jobs)), description, "jobs")]
    fork, others = multiprocessing.get_context("fork"), set(multiprocessing.active_children())
    with (
        tempfile.TemporaryDirectory(prefix="dense-armor-ros-") as scratch,
        ProcessPoolExecutor(count, fork, _start_worker, (list(jobs), scratch)) as pool,
    ):
        try:
            # Workers inherit this, and hear an interrupt only during a job.
            signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
            try:
                results = pool.map(_run, range(len(jobs)))
            finally:
                signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGINT})
            return [next(results) for _ in progress(range(len(jobs)), description, "jobs")]
        except BrokenProcessPool:
            raise InputError(_LOST) from None
        except BaseException:
            # The pool would wait for running jobs, and hangs if a worker is killed as it answers.
            for worker in set(multiprocessing.active_children()) - others:
                assert worker.pid
                os.kill(worker.pid, signal.SIGINT)
            raise


def _start_worker(jobs: list[Callable[[], Any]], scratch: str) -> None:
    _jobs[:], tempfile.tempdir = jobs, scratch
    signal.signal(signal.SIGINT, _give_up)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _run(index: int) -> Any:
    try:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGINT})
        return _jobs[index]()
    finally:
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})


def _give_up(*_: object) -> None:
    """End this job, and make those that are queued fail at once."""
    _jobs.clear()
    raise KeyboardInterrupt


def _end_with_parent() -> None:
    """A pool's workers would wait for ever on a parent that was killed outright."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
