import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support.stored import BAG_FORMS, as_messages, contents, write_bag, write_csv
from support.streams import moving_arm

import dense_armor_ros
from dense_armor_ros.estimator import InputError, StateEstimator
from dense_armor_ros.recordings import open_recording


@pytest.fixture(scope="module")
def pushed_arm():
    """A minute at 20 Hz with three late pushes, an unlabelled stretch and a payload."""
    noise = np.random.default_rng(0).normal(0, 0.05, (1200, 6))
    labelled = []
    for i, sample in enumerate(moving_arm(60, rate_hz=20)):
        pushed = i >= 900 and 40 <= i % 100 < 70
        sample = replace(
            sample,
            time=round(sample.time, 2),
            effort=(sample.effort + noise[i] + 8 * pushed).tolist(),
            payload="cup" if i >= 1180 else "",
        )
        labelled.append((sample, None if 20 <= i < 30 else "contact" if pushed else "free"))
    return labelled


@pytest.fixture(scope="module", params=["run.csv", "run.csv.gz", *BAG_FORMS])
def stored(request, tmp_path_factory, pushed_arm):
    folder = tmp_path_factory.mktemp("stored")
    if "csv" in request.param:
        return write_csv(folder / request.param, pushed_arm)
    return write_bag(folder, as_messages(pushed_arm), request.param)


@pytest.mark.slow
def test_every_form_gives_the_samples_that_were_stored_on_every_pass(stored, pushed_arm):
    recording = open_recording(stored)
    assert contents(recording) == contents(recording) == contents(pushed_arm)
    assert recording.labelled and recording.count in (None, 1200)
    assert not any("damaged" in warning for warning in recording.warnings)


def predictions(labelled):
    estimator = StateEstimator({"learning.warm_up_s": 20.0})
    estimates = (estimator.update(sample, label) for sample, label in labelled)
    return [(e.time, e.label, e.status, e.probabilities) for e in estimates]


@pytest.fixture(scope="module")
def expected(pushed_arm):
    return predictions(pushed_arm)


@pytest.mark.slow
def test_every_form_gives_identical_predictions(stored, expected):
    assert len({label for _, label, _, _ in expected} - {"unknown"}) >= 2
    assert predictions(open_recording(stored)) == expected


def test_a_missing_path_is_named(tmp_path):
    with pytest.raises(InputError, match="nothing.csv: no such file"):
        open_recording(tmp_path / "nothing.csv")


def test_two_sources_of_labels_are_refused(tmp_path):
    with pytest.raises(InputError, match="not both"):
        open_recording(tmp_path, label_topic="/label", labels="labels.csv")


def test_without_rosbags_csv_works_and_a_bag_says_how_to_get_it(tmp_path, pushed_arm):
    script = (
        "import sys; sys.modules['rosbags'] = None\n"
        "from dense_armor_ros.cli import main\n"
        "assert main(['inspect', sys.argv[1]]) == 0\n"
        "sys.exit(main(['inspect', sys.argv[2]]))"
    )
    paths = write_csv(tmp_path / "a.csv", pushed_arm), write_bag(tmp_path, as_messages(pushed_arm))
    done = subprocess.run(
        [sys.executable, "-c", script, *paths],
        capture_output=True,
        text=True,
        cwd=Path(dense_armor_ros.__file__).parents[1],
    )
    assert done.returncode == 2 and "pip install --upgrade rosbags" in done.stderr
