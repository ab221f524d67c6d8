import numpy as np

from dense_armor_ros.estimator import Estimate
from dense_armor_ros.offline.trace import Trace


def estimate(effort, **probabilities):
    return Estimate(0.0, "free", probabilities, "ok", effort=np.array(effort, dtype=float))


def test_rows_survive_a_revised_choice_of_joints_and_a_late_class():
    trace = Trace(detailed=True)
    trace.extend([0.0], [None], [estimate([9.0], free=1.0)], ("finger",))
    for i in range(1, 5000):
        shares = {"free": 0.75, "wipe": 0.25} if i >= 3000 else {"free": 1.0}
        trace.extend([float(i)], ["wipe"], [estimate([i, -i], **shares)], ("a", "b"))
    rows = trace.rows()
    assert rows["time"].tolist() == list(range(5000))
    assert np.isnan(rows["effort"][0]).all() and rows["effort"][4999].tolist() == [4999, -4999]
    assert [trace.names[code] for code in rows["truth"][:2]] == [None, "wipe"]
    assert trace.classes == ("free", "wipe")
    assert rows["probabilities"][2999:3001, 1].tolist() == [0, 0.25]
    assert b"".join(block.tobytes() for block in trace.blocks()) == rows.tobytes()
