import fcntl
import os
import pty
import signal
import struct
import subprocess
import sys
import termios
import time
from pathlib import Path

import pytest
from support.touched import EXTERNAL, run, write_touched

ROOT = Path(__file__).resolve().parents[1]
OFFLINE = ("demo", "inspect", "train", "evaluate", "tune", "incidents", "codebook")


def start(*arguments, **streams):
    command = [sys.executable, "-m", "dense_armor_ros", *map(str, arguments)]
    return subprocess.Popen(command, cwd=ROOT, **{"stderr": subprocess.PIPE, **streams})


@pytest.mark.parametrize("command", [*OFFLINE, "teach", "node", "panel", "play"])
def test_every_command_has_help(command, capsys):
    with pytest.raises(SystemExit) as stop:
        run(command, "--help")
    assert stop.value.code == 0
    assert f"usage: dense-armor-ros {command}" in capsys.readouterr().out


@pytest.mark.parametrize(
    "arguments",
    ["", "fly", "evaluate", "evaluate r --label-share 2", "evaluate r --label-delay nan"],
)
def test_wrong_usage_gives_status_2(arguments):
    with pytest.raises(SystemExit) as stop:
        run(*arguments.split())
    assert stop.value.code == 2


def test_a_closed_pipe_is_silent(tmp_path):
    recording = write_touched(tmp_path / "r.csv", seconds=2)
    with start("evaluate", recording, *EXTERNAL, stdout=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 141


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_no_traceback_and_no_file(tmp_path, stop):
    recording = write_touched(tmp_path / "r.csv", seconds=100)
    arguments = (*[recording] * 20, *EXTERNAL, "--predictions", tmp_path / "p.csv")
    # A shell starts background jobs with SIGINT ignored, and children would inherit that.
    heed = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with start("evaluate", *arguments, **heed) as process:
        while len(list(tmp_path.glob("*.partial"))) == 0 and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(stop)
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode == 128 + stop
    assert list(tmp_path.iterdir()) == [recording]


def test_a_terminal_gets_a_progress_bar(tmp_path):
    recording = write_touched(tmp_path / "r.csv", seconds=2)
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    assert start("evaluate", recording, *EXTERNAL, stderr=theirs).wait() == 0
    os.write(theirs, b"end")
    assert b"replaying r.csv" in os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
