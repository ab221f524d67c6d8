from dataclasses import replace

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from support.facts import incident
from support.traced import trace_one

from dense_armor_ros.estimator import Contact, Estimate
from dense_armor_ros.offline.replay import Replay
from dense_armor_ros.offline.report.charts import reliability
from dense_armor_ros.offline.report.forces import components
from dense_armor_ros.offline.report.incident_page import joint_colours
from dense_armor_ros.offline.report.timeline import Timeline, draw
from dense_armor_ros.offline.scoring import Scorer
from dense_armor_ros.offline.trace import Trace


def add(trace, time, truth, label, touch, effort=0.0):
    probabilities = {"free": 1 - touch, "contact": touch}
    estimate = Estimate(time, label, probabilities, "ok", effort=np.array([effort]))
    trace_one(trace, truth, estimate, ("j",))


def test_reliability_counts_only_labelled_samples_that_were_answered():
    trace = Trace(detailed=True)
    for truth in ("free", "free", "free", "contact", None):
        add(trace, 0.0, truth, "free", 0.25)
    add(trace, 0.0, "collision", "contact", 1.0)
    add(trace, 0.0, "free", "unknown", 0.5)
    stated, touched, counts = reliability([trace])
    assert (stated.tolist(), touched.tolist(), counts.tolist()) == ([0.25, 1], [0.25, 1], [4, 1])


@pytest.mark.slow
def test_one_sample_in_a_long_recording_stays_visible():
    trace = Trace(detailed=True)
    for i in range(30_000):
        add(trace, i / 100, None, *(("contact", 1.0, 77.0) if i == 12_345 else ("free", 0.0)))
    colours = {"free": "green", "contact": "red"}
    replay = Replay("r", Scorer(), trace, None, 0)
    states, *_, effort = draw(
        Timeline(replay, trace.rows(), [0], colours, 8, [], [], False), 0, 300
    ).axes
    assert np.nanmax(effort.lines[0].get_ydata()) == 77 and len(effort.lines[0].get_ydata()) < 3000
    red = (states.images[0].get_array()[0] == to_rgb("red")).all(axis=1)
    assert np.flatnonzero(red).mean() / len(red) == pytest.approx(123.45 / 300, abs=0.002)


def test_a_joint_has_one_colour_whichever_incident_it_carried():
    incidents = [incident(joints=("b",)), incident(1, joints=("a",), joint_names=("c", "b", "a"))]
    colours = joint_colours(incidents)
    assert list(colours) == ["a", "b", "c"] and len(set(colours.values())) == 3
    assert len(set(joint_colours([incident(joint_names=tuple("abcdefghijklmn"))]).values())) == 14


def test_no_component_exceeds_the_lower_bound_beside_it():
    force, felt = np.array([62.0, np.nan, -1.0]), np.array([38.0, 9.0, -0.6])
    contact = Contact("hand", 1.0, np.zeros(3), force, np.full(3, 8.0), felt, "base")
    assert contact.in_words == "at least 39 N"
    assert components(contact) == ["\u2265 38", "hidden", "-1"]
    assert components(replace(contact, force=felt)) == ["38", "9", "-1"]
