import pytest
from support.touched import write_touched

from dense_armor_ros.offline.evaluation import evaluate
from dense_armor_ros.offline.sensitivity import sensitivity
from dense_armor_ros.offline.training import train
from dense_armor_ros.recordings import open_recording

FROZEN = {"features.type": "external", "learning.enabled": False}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("use_labels", "parameter"), [(False, "contact.threshold"), (True, "decision.on_probability")]
)
def test_swept_scores_are_those_of_real_replays(tmp_path, use_labels, parameter):
    a, b = (
        open_recording(write_touched(tmp_path / f"{seed}.csv", seed, 15, knock=0.6))
        for seed in range(2)
    )

    def replayed(changes):
        estimator = train([a], FROZEN | changes, use_labels)
        return evaluate(estimator, [b], detailed=True)

    first = replayed({})
    swept = sensitivity([first.replays[0].trace], first.parameters)
    assert swept.parameter == parameter
    keys = ("events_detected", "median_delay_ms", "false_alarms", "balanced_accuracy")
    for value in (swept.current, max(swept.scores)):
        real = replayed({parameter: value}).scores()
        assert [swept.scores[value][key] for key in keys] == [real[key] for key in keys]
