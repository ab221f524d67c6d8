import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from support.touched import EXTERNAL, run, write_touched

from dense_armor_ros.estimator import InputError
from dense_armor_ros.offline import parallel
from dense_armor_ros.offline.parallel import in_parallel
from dense_armor_ros.offline.spool import Spool


@pytest.fixture(autouse=True)
def three_cores(monkeypatch, tmp_path):
    """No worker and no temporary file may outlast a test."""
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setattr(parallel, "cores", lambda: 3)
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    yield
    assert not multiprocessing.active_children() and not os.listdir(scratch)


def test_jobs_run_at_the_same_time_and_answer_in_order():
    barrier = multiprocessing.get_context("fork").Barrier(3)

    def job(number):
        barrier.wait(60)
        return number

    assert in_parallel([partial(job, number) for number in range(6)], "") == list(range(6))


def test_a_spool_is_read_by_all_workers_and_comes_back_from_them():
    rows, shared = np.arange(30_000.0).reshape(-1, 3), Spool((float, 3))
    shared.extend(rows)

    def doubled():
        own = Spool(shared.dtype)
        for block in shared.blocks():
            own.extend(2 * block)
        return own

    for one in in_parallel([doubled] * 3, ""):
        np.testing.assert_array_equal(np.concatenate(list(one.blocks())), 2 * rows)


def fail(message, after_s=0.0):
    time.sleep(after_s)
    raise InputError(message)


def test_the_error_is_the_first_jobs_even_if_it_fails_last_and_nothing_runs_on():
    jobs = [partial(fail, "first", 0.1), partial(fail, "second"), *[partial(time.sleep, 3600)] * 9]
    with pytest.raises(InputError, match="first"):
        in_parallel(jobs, "")


def test_a_bug_shows_its_traceback():
    with pytest.raises(ZeroDivisionError) as raised:
        in_parallel([lambda: 1 / 0] * 2, "")
    assert "test_parallel.py" in str(raised.value.__cause__)


def test_a_killed_worker_is_an_error_and_no_hang():
    with pytest.raises(InputError, match="killed"):
        in_parallel([lambda: os.kill(os.getpid(), signal.SIGKILL)] * 2, "")


ENDLESS = """
import os, sys, time
from dense_armor_ros.cli import main
from dense_armor_ros.commands import tune
from dense_armor_ros.offline import parallel

def job():
    os.write(1, b"working\\n")
    time.sleep(3600)

parallel.cores = lambda: 2
tune.run = lambda _: parallel.in_parallel([job, job], "")
sys.exit(main(["tune", "r.csv", "-o", "t.yaml"]))
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("send", "number", "said"),
    [
        (os.killpg, signal.SIGINT, "dense-armor-ros: interrupted\n"),
        (os.kill, signal.SIGTERM, ""),
        (os.kill, signal.SIGKILL, ""),
    ],
)
def test_ctrl_c_and_kill_end_the_workers_quietly(send, number, said):
    with subprocess.Popen(
        [sys.executable, "-c", ENDLESS],
        env=os.environ | {"TMPDIR": tempfile.tempdir},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=partial(signal.signal, signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert [process.stdout.readline() for _ in range(2)] == ["working\n"] * 2
        send(process.pid, number)
        # The pipes only close once the workers have ended too.
        assert process.communicate(timeout=60) == ("", said)
    if number == signal.SIGKILL:
        shutil.rmtree(*Path(tempfile.tempdir).iterdir())
    assert process.returncode == (-number if number == signal.SIGKILL else 128 + number)


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [
        ("tune", "-o", "t.yaml", *EXTERNAL, "--set", "contact.threshold=24"),
        ("evaluate", "--compare", "--json", "--set", "features.type=raw"),
    ],
)
def test_one_core_gives_the_same_result(tmp_path, monkeypatch, capsys, command):
    monkeypatch.chdir(tmp_path)
    a, b = (write_touched(tmp_path / f"{seed}.csv", seed, 9) for seed in range(2))
    assert run(*command, a, b) == 0
    together = capsys.readouterr()
    monkeypatch.setattr(parallel, "cores", lambda: 1)
    assert run(*command, a, b) == 0
    assert capsys.readouterr() == together
