from dataclasses import replace

import numpy as np
import pytest
from support.touched import write_touched

from dense_armor_ros.estimator import JointSample, StateEstimator
from dense_armor_ros.offline import replay, spool
from dense_armor_ros.offline.evaluation import evaluate
from dense_armor_ros.recordings import open_recording


@pytest.mark.slow
@pytest.mark.parametrize("size", [7, 10_000])
def test_a_replay_in_blocks_equals_sample_by_sample(tmp_path, monkeypatch, size):
    recording = open_recording(write_touched(tmp_path / "r.csv", seconds=28))
    # A gripper speaks first, so the joints change within a block, as does the decider.
    early = [(JointSample(i / 50 - 0.1, ["finger"], [1.0 + i]), None) for i in range(3)]
    samples = early + list(recording)

    def outcome(block):
        monkeypatch.setattr(replay, "BLOCK", block)
        monkeypatch.setattr(spool, "_BLOCK", block)
        estimator = StateEstimator({"features.type": "external"})
        source = replace(recording, read=samples.__iter__)
        result = evaluate(estimator, [source], replay.LabelFeeder(), detailed=True)
        trace = result.replays[0].trace
        columns = {name: trace.rows()[name] for name in trace.rows().dtype.names}
        columns |= {name: trace.decoded(columns[name]) for name in ("truth", "label", "status")}
        return result.as_json(), columns

    (scores, columns), expected = outcome(size), outcome(1)
    assert scores == expected[0] and scores["total"]["events_detected"] > 1
    np.testing.assert_equal(columns, expected[1])
    assert np.isnan(columns["effort"][:3]).all() and len(set(columns["taught"])) == 2
