"""Independent jobs on all cores, with the results and the errors that one core would give."""

import multiprocessing
import os
import signal
import tempfile
import traceback
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, closing, suppress
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

from ..estimator import InputError
from .progress import progress

T = TypeVar("T")

_ENDING = {signal.SIGINT, signal.SIGTERM}
_LOST = "a worker process was killed; if memory ran out, allow fewer cores with taskset"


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
    with closing(_forked(jobs, count) if count > 1 else (job() for job in jobs)) as results:
        return [next(results) for _ in progress(range(len(jobs)), description, "jobs")]


def _forked(jobs: Sequence[Callable[[], T]], count: int) -> Generator[T, None, None]:
    with ExitStack() as stack:
        scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="dense-armor-ros-"))
        pipes: list[Connection] = []
        for _ in range(count):
            _start_worker(jobs, scratch, pipes, stack)
        waiting = iter(range(len(jobs)))
        running: dict[Any, int] = {}
        done: dict[int, tuple[Any, Exception | None]] = {}
        for index in range(len(jobs)):
            while index not in done:
                try:
                    idle = [pipe for pipe in pipes if pipe not in running]
                    for pipe, job in zip(idle, waiting, strict=False):
                        pipe.send(job)
                        running[pipe] = job
                    ready: Any = wait(list(running))[0]
                    done[running.pop(ready)] = ready.recv()
                except (EOFError, ConnectionError):
                    raise InputError(_LOST) from None
            result, error = done.pop(index)
            if error:
                raise error
            yield result


def _start_worker(
    jobs: Sequence[Callable[[], Any]], scratch: str, pipes: list[Connection], stack: ExitStack
) -> None:
    """Adds our end of its pipe to `pipes`. The worker ends with the `stack`."""
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()
    pipes.append(stack.enter_context(ours))
    worker = context.Process(target=_work, args=(jobs, scratch, theirs, pipes))
    # Ctrl-C reaches the whole group. Workers never hear it, and the parent ends them.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, _ENDING)
    try:
        with theirs:
            worker.start()
        stack.callback(worker.join)
        stack.callback(worker.kill)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _work(
    jobs: Sequence[Callable[[], Any]], scratch: str, pipe: Connection, parents: list[Connection]
) -> None:
    # With only the parent holding its ends, a worker notices if that is killed outright.
    for end in parents:
        end.close()
    tempfile.tempdir = scratch
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGTERM})
    outcome: tuple[Any, Exception | None]
    with suppress(EOFError, ConnectionError):
        while True:
            job = jobs[pipe.recv()]
            try:
                outcome = job(), None
            except InputError as error:
                outcome = None, error
            except Exception:
                outcome = None, RuntimeError(f"in a worker process:\n{traceback.format_exc()}")
            pipe.send(outcome)
