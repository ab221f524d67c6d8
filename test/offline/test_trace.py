from dataclasses import replace

import numpy as np
from support.traced import trace_one

from dense_armor_ros.estimator import Contact, Estimate
from dense_armor_ros.estimator.alarm.episodes import Episodes
from dense_armor_ros.offline.trace import Trace


def estimate(time, effort, **probabilities):
    return Estimate(time, "free", probabilities, "ok", effort=np.array(effort, dtype=float))


def test_rows_survive_a_revised_choice_of_joints_and_a_late_class():
    trace = Trace(detailed=True)
    trace_one(trace, None, estimate(0.0, [9.0], free=1.0), ("finger",))
    for i in range(1, 5000):
        shares = {"free": 0.75, "wipe": 0.25} if i >= 3000 else {"free": 1.0}
        trace_one(trace, "wipe", estimate(float(i), [i, -i], **shares), ("a", "b"))
    rows = trace.rows()
    assert rows["time"].tolist() == list(range(5000))
    assert np.isnan(rows["effort"][0]).all() and rows["effort"][4999].tolist() == [4999, -4999]
    assert [trace.names[code] for code in rows["truth"][:2]] == [None, "wipe"]
    assert trace.classes == ("free", "wipe")
    assert rows["probabilities"][2999:3001, 1].tolist() == [0, 0.25]
    assert b"".join(block.tobytes() for block in trace.blocks()) == rows.tobytes()


def test_an_alarms_contact_is_that_of_its_highest_score_and_not_of_its_most_newtons():
    trace, episodes = Trace(detailed=True), Episodes()
    for time, (score, link, newtons) in enumerate(
        [(9, "arm", 98), (30, "hand", 70), (12, "arm", 90)]
    ):
        force = np.array([newtons, 0.0, 0.0])
        episodes.extend(time, "contact", score, (), None)
        episode = episodes.locate(time, Contact(link, 1.0, force, force, force, force, "base"))
        trace_one(trace, None, replace(estimate(time, [0.0]), episode=episode), ("a",))
    told = trace.strongest_contact(0, 2)
    assert (told.link, told.newtons) == ("hand", 70) and trace.strongest_contact(3, 4) is None
