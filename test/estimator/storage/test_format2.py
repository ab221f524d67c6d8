"""Models that release 0.1.0 wrote, in format 2. Never rewrite them.

Beside each model is the simulated input that followed its save, with its true labels.
"""

from itertools import groupby
from pathlib import Path

import numpy as np
import pytest
from support.arms import same

from dense_armor_ros.estimator import JointSample, StateEstimator
from dense_armor_ros.estimator.storage.file import read_model

STORED = Path(__file__).parents[1] / "models" / "format2"
NAMES = sorted(path.name.removesuffix(".answers.npz") for path in STORED.glob("*.answers.npz"))
LEARNED = "payload", "buffer", "learned_dynamics", "rigid_dynamics", "neural_gas", "alarms"
RINGING_S = 0.3


def load(name):
    if name == "urdf":
        pytest.importorskip("pinocchio")
    # The upgrade step for a cell whose parts come and go without a name.
    unnamed = {"payload.unnamed": True} if name == "former_models" else {}
    return StateEstimator.load(STORED / f"{name}.npz", unnamed)


def replay(estimator, name):
    stored = dict(np.load(STORED / f"{name}.answers.npz"))
    columns = (stored[f].tolist() for f in ("time", "effort", "position", "velocity", "payload"))
    estimates = [
        estimator.update(JointSample(time, estimator.joints, *values, payload=payload))
        for time, *values, payload in zip(*columns, strict=True)
    ]
    return stored, estimates


def check_answers(stored, estimates, start=0.0):
    """Each touch ends with its true class, and all else is `free`."""
    time, labels = stored["time"], np.array([estimate.label for estimate in estimates])
    untouched = time >= start
    for truth, rows in groupby(range(len(time)), stored["truth"].__getitem__):
        if truth != "free":
            first, *_, last = rows
            assert labels[last - 10] == truth
            untouched &= (time < time[first] - RINGING_S) | (time > time[last] + RINGING_S)
    assert set(stored["truth"]) != {"free"}
    assert set(labels[untouched]) == {"free"}


@pytest.mark.parametrize("name", NAMES)
def test_all_that_a_model_had_learned_is_there_after_loading_and_saving(name, tmp_path):
    before = read_model(STORED / f"{name}.npz")
    load(name).save(tmp_path / "model.npz")
    after = read_model(tmp_path / "model.npz")
    assert (after["joints"], after["classes"]) == (before["joints"], before["classes"])
    assert before["parameters"].items() <= after["parameters"].items()
    for title, section in before["sections"].items():
        if section["kind"] in LEARNED and not title.startswith("resume/"):
            values = after["sections"][title]["values"]
            assert [f for f, value in section["values"].items() if not same(value, values[f])] == []


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted({*NAMES} - {"mid_adaptation"}))
def test_a_model_tells_its_touches_from_free_motion_without_a_warm_up(name):
    check_answers(*replay(load(name), name))


@pytest.mark.slow
def test_a_model_that_was_saved_while_adapting_finishes_that():
    stored, estimates = replay(load("mid_adaptation"), "mid_adaptation")
    assert estimates[0].status == "adapting"
    (swap,) = [one.time for one in estimates if any(event.swapped for event in one.events)]
    check_answers(stored, estimates, start=swap + RINGING_S)


def test_a_model_with_a_urdf_still_tells_the_force():
    stored, estimates = replay(load("urdf"), "urdf")
    held = estimates[np.searchsorted(stored["time"], 4.5)]
    assert held.contact.newtons == pytest.approx(np.linalg.norm([30, 20, 15]), rel=0.4)


def test_the_first_save_over_one_keeps_it_for_the_release_that_wrote_it(tmp_path):
    path, original = tmp_path / "arm.npz", (STORED / "former_models.npz").read_bytes()
    path.write_bytes(original)
    for _ in range(2):
        StateEstimator.load(path).save(path)
    copies = {copy.name: copy.read_bytes() for copy in tmp_path.iterdir() if copy != path}
    assert copies == {"arm.format2.npz": original}
