"""Kernels are in use, and where one cannot be, its reference runs and the user is told."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.touched import EXTERNAL, read_rows, write_touched

from dense_armor_ros.compiled import reference, unused_kernels
from dense_armor_ros.learners.quantile import quantile

PACKAGE = Path(__file__).resolve().parents[1] / "dense_armor_ros"


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(
        PACKAGE, tmp_path / PACKAGE.name, ignore=shutil.ignore_patterns("*.mcap")
    )


def python_in(package, *arguments):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, cwd=package.parent, capture_output=True, text=True, check=True)


def test_every_kernel_is_in_use():
    assert unused_kernels() == {}, "build them with `make setup`"
    assert reference(quantile).__module__ == "dense_armor_ros.learners.quantile"
    assert quantile.__module__ == "dense_armor_ros.learners._quantile"


def test_a_missing_a_stale_and_a_broken_kernel_are_each_named(copy):
    for built in copy.glob("learners/_knn.*.so"):
        built.unlink()
    for built in copy.glob("learners/_base.*.so"):
        built.write_text("damaged")
    with (copy / "learners/_quantile.pyx").open("a") as source:
        source.write("# edited\n")
    ask = "from dense_armor_ros.compiled import *; print(*sorted(unused_kernels().items()))"
    answer = python_in(copy, "-c", ask).stdout
    assert answer.count("('dense_armor_ros.") == 3
    for expected in ("_knn', 'not built", "_base', 'broken", "_quantile', 'built from other"):
        assert expected in answer.replace('"', "'")


def test_without_kernels_a_command_warns_once_and_gives_the_same_answers(copy, tmp_path):
    for built in copy.rglob("*.so"):
        built.unlink()
    recording = write_touched(tmp_path / "r.csv")
    labels = {}
    for package, warnings in ((PACKAGE, 0), (copy, 1)):
        output = tmp_path / f"{warnings}.csv"
        evaluate = ("evaluate", recording, *EXTERNAL, "--predictions", output)
        said = python_in(package, "-m", "dense_armor_ros", *evaluate).stderr
        assert said.count("slower NumPy code") == warnings
        labels[package] = [row["label"] for row in read_rows(output)]
    assert labels[copy] == labels[PACKAGE]
    assert len(set(labels[copy])) > 1
