import numpy as np
from support.touched import EXTERNAL, evaluate_json, write_efforts


def test_limits_are_the_range_of_free_effort_away_from_events(tmp_path, capsys):
    efforts = np.tile([[1.0, -5.0], [2.0, -4.0]], (50, 1))
    labels = ["free"] * 100
    # An event that leaves the range 0.2 s late and rings after it, one that stays inside,
    # and a peak in free time that the limits have to allow.
    labels[20:25] = labels[60:65] = ["contact"] * 5
    efforts[22:25, 1], efforts[26, 0], efforts[62, 0], efforts[90, 0] = -6.0, 9.0, 2.9, 3.0
    recording = write_efforts(tmp_path / "r.csv", np.arange(100) / 10, efforts, labels, "ab")
    result = evaluate_json(capsys, recording, *EXTERNAL)
    assert result["fixed_threshold_limits"] == {"a": [1, 3], "b": [-5, -4]}
    scores = result["total"]["baselines"]["fixed_threshold"]
    assert (scores["events"], scores["events_detected"], scores["false_alarms"]) == (2, 1, 0)
    assert scores["median_delay_ms"] == 200
