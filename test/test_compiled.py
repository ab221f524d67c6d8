"""Kernels are in use, and where one cannot be, its reference runs and the user is told."""

import copy as copying
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.touched import EXTERNAL, read_rows, write_touched

from dense_armor_ros.compiled import reference, unused_kernels
from dense_armor_ros.estimator import StateEstimator
from dense_armor_ros.learners.quantile import quantile
from tools.analytic_arm import stretch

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


def test_the_kernels_can_be_checked_without_the_packages_that_only_pip_has():
    absent = "rosbags", "lz4", "backports", "river", "pinocchio"
    hide = f"import sys; sys.modules.update(dict.fromkeys({absent}))"
    ask = "from dense_armor_ros.compiled import *; print(unused_kernels())"
    assert python_in(PACKAGE, "-c", f"{hide}; {ask}").stdout == "{}\n"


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


@pytest.mark.slow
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


JUNK_REPLAY = """
import dataclasses, fractions, itertools, warnings
import numpy as np
from dense_armor_ros.estimator import JointSample, StateEstimator

warnings.simplefilter("ignore")
odd = None, "1", 2, True, 10**400, 1e308, float("nan"), np.float32(2), fractions.Fraction(1, 2), [1]
junk = [*odd, *([one, one] for one in odd), (), {}]
junk += [np.ones(2, int), np.ones((2, 1)), np.ones(4)[::2]]
fields = "time", "names", "effort", "position", "velocity", "receipt_time"
for field, value, effort in itertools.product(fields, junk, ([1.0, 2.0], [])):
    estimator = StateEstimator({"joints": ["a", "b"]})
    for step in range(4):
        sample = JointSample(0.01 * step, ["a", "b"], [1.0, step + 2.0], [0.1, 0.2], [0.0, 0.0])
        if step == 2:
            sample = dataclasses.replace(sample, **{"effort": effort, field: value})
        try:
            answer = estimator.update(sample)
            print(field, value, answer.status, answer.ignored, answer.reason, float(answer.time))
        except Exception as error:
            print(field, value, type(error).__name__)
"""


@pytest.mark.slow
def test_junk_in_a_sample_gets_the_answers_that_python_gives(copy):
    for built in copy.rglob("*.so"):
        built.unlink()
    ours, theirs = (python_in(one, "-c", JUNK_REPLAY).stdout for one in (PACKAGE, copy))
    assert ours.splitlines() == theirs.splitlines() and "no_data" in ours


class Counting(StateEstimator):
    count = 0

    def update(self, sample, label=None):
        self.count += 1
        return super().update(sample, label)


@pytest.mark.slow
@pytest.mark.parametrize("twin_of", [copying.deepcopy, lambda one: pickle.loads(pickle.dumps(one))])
def test_a_subclass_of_the_estimator_is_copied_with_all_that_it_learned(twin_of):
    run = stretch(30.0, joints=3)
    run.push(27.0, 28.0)
    samples, estimator = list(run), Counting({"learning.warm_up_s": 15.0})
    for sample, label in samples[:2500]:
        estimator.update(sample, label)
    twin = twin_of(estimator)
    ours, theirs = (
        [one.update(*pair).probabilities for pair in samples[2500:]] for one in (estimator, twin)
    )
    assert ours == theirs and twin.count == len(samples)
    assert min(answer["free"] for answer in ours) < 0.5
