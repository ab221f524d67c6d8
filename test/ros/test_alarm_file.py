import signal

import numpy as np
import pytest
from support.needs_ros import require_ros

require_ros()

from support.arms import trained
from support.live import COMMAND, ros_args

from tools.analytic_arm import stretch

pytestmark = pytest.mark.slow


def test_an_alarm_outlasts_a_kill_and_a_load_until_the_arm_backs_away(lab, tmp_path):
    """The force sinks into the friction band, so only what was kept can hold the alarm."""
    parameters = {"model_path": tmp_path / "model.npz", "learning.enabled": False}
    trained().save(parameters["model_path"])
    clamped, faded = stretch(5, stops_at=2), stretch(14, stops_at=2)
    clamped.effort[:, 0] += np.clip(clamped.time - 3.5, 0.0, 0.5) * 5.0
    faded.effort[:, 0] += 1.0
    first = lab.node(parameters)
    assert first.send([sample for sample, _ in clamped][300:])[-1].label == "contact"
    first.until((tmp_path / "model.npz.alarm").exists)
    first.process.stop(signal.SIGKILL)

    second, samples = lab.node(parameters), [sample for sample, _ in faded]
    assert {state.label for state in second.send(samples[600:610])} == {"contact"}
    assert second.call("load").success
    assert {state.label for state in second.send(samples[610:620])} == {"contact"}
    moving = [sample for sample, _ in stretch(8)]
    assert second.send(moving[700:])[-1].label == "free"


def test_a_damaged_alarm_file_stops_the_start_and_is_named(lab, tmp_path):
    (tmp_path / "model.npz.alarm").write_text('{"joints": 1}')
    process = lab.process(
        *COMMAND, "node", *ros_args("/damaged", {"model_path": tmp_path / "model.npz"})
    )
    assert process.wait() == 2
    assert "model.npz.alarm: cannot read the last alarm" in process.log
