"""Teaching a running node its marks, switching its learner, and rolling a teaching back."""

from itertools import islice

import numpy as np
import pytest
from support.needs_ros import require_ros

require_ros()

from support.taught import gripper
from support.touched import run

from dense_armor_ros.estimator import StateEstimator
from dense_armor_ros.incidents.folder import IncidentFolder
from tools.teaching.tasks import CYCLE_S, program

pytestmark = pytest.mark.slow

DOWN, SIDEWAYS = (0.0, 0.0, -30.0), (5.0, 5.0, 0.0)


def cycles(probe, force_n):
    """The labels of each next cycle, with this force where the part is grasped."""
    run = program(8, seed=3)
    for start in CYCLE_S * np.arange(8):
        run.push(start + 1.0, start + 1.8, force_n, rise_s=0.2)
    samples = (one for one, _ in run)
    while True:
        states = probe.send(islice(samples, round(100 * CYCLE_S)))
        yield {state.label for state in states} - {"free", "unknown"}


@pytest.fixture
def path(tmp_path):
    gripper().save(tmp_path / "arm.npz")
    return tmp_path / "arm.npz"


def test_marks_are_taught_and_rolled_back_in_the_node_and_in_its_file(lab, path, tmp_path):
    folder = tmp_path / "incidents"
    probe = lab.node({"model_path": path, "incidents.folder": folder})
    labels = cycles(probe, SIDEWAYS)
    assert "no model from before" in probe.call("roll_back").message
    assert next(labels) == {"contact"}
    (incident,) = probe.until(lambda: IncidentFolder(folder).read([]))
    probe.until(IncidentFolder(folder).recording_of(incident).is_file)
    assert run("incidents", folder, "--label", f"{incident.id}=free", "--confirm") == 0

    answer = probe.call("teach_marks")
    assert answer.success and f"{incident.id} (free): contact -> free" in answer.message
    assert next(labels) == set()
    assert StateEstimator.load(path).examples[-1].source == incident.id

    assert probe.call("roll_back").success
    assert next(labels) == {"contact"}
    assert not any(one.marked for one in StateEstimator.load(path).examples)
    assert StateEstimator.load(tmp_path / "arm.undone.npz").examples[-1].marked
    assert not probe.call("roll_back").success

    assert run("train", folder, "--model", path, "-o", path) == 0
    assert probe.call("load").success and next(labels) == set()
    assert probe.call("roll_back").success and next(labels) == {"contact"}


def test_live_labels_are_rolled_back_without_a_save(lab, path):
    probe = lab.node({"model_path": path, "save.automatic": False, "teach.timeout_s": 3600})
    labels = cycles(probe, SIDEWAYS)
    probe.tell("teach", "free")
    next(labels)
    probe.tell("teach", "")
    assert next(labels) == set()
    assert probe.call("roll_back").success and next(labels) == {"contact"}
    assert list(path.parent.glob("*.npz")) == [path]


def test_after_a_reset_neither_marks_nor_a_roll_back_write_over_the_model(lab, path, tmp_path):
    folder, before = tmp_path / "incidents", path.read_bytes()
    probe = lab.node({"model_path": path, "incidents.folder": folder, "learning.warm_up_s": 8})
    assert probe.call("reset").success
    cell = program(7, seed=3)
    cell.push(6 * CYCLE_S + 1.0, 6 * CYCLE_S + 1.8, (60.0, 60.0, 0.0), rise_s=0.2)
    probe.send(one for one, _ in cell)
    incident = probe.until(lambda: IncidentFolder(folder).read([]))[-1]
    probe.until(IncidentFolder(folder).recording_of(incident).is_file)
    assert run("incidents", folder, "--label", f"{incident.id}=contact") == 0

    answer = probe.call("teach_marks").message
    assert "Marks taught: 1" in answer and "~/save" in answer
    assert probe.call("roll_back").success
    probe.process.stop()
    assert path.read_bytes() == before


def test_the_learner_is_switched_and_a_harmless_class_is_an_expected_contact(lab, path):
    probe = lab.node({"model_path": path})
    labels = cycles(probe, DOWN)
    changes = {"classifier.type": "knn", "knn.metric": "pola", "classes.harmless": ["grasp_ok"]}
    assert probe.set(changes).successful
    for _ in range(3):
        assert next(labels) == {"contact", "grasp_ok"}
    words = {
        word for one in probe.heard["conditions"] for word in one.data.replace(",", " ").split()
    }
    assert "expected_contact" in words and "contact" not in words
    assert probe.call("save").success
    assert StateEstimator.load(path).snapshot()["sections"]["classifier/metric"]["kind"] == "pola"
