"""The examples: one stops a robot, and one sets its limits."""

import sys

import pytest
from support.needs_ros import require_ros

require_ros()

from support.live import ros_args

pytestmark = pytest.mark.slow


def test_the_example_stops_when_the_estimator_is_killed(lab, model, demo):
    probe = lab.node({"model_path": model})
    example = lab.process(sys.executable, "examples/stop_on_contact.py", *ros_args(probe.namespace))

    def last_order():
        return [line.split()[-1] for line in example.log.splitlines()][-1:]

    probe.until(lambda: last_order() == ["stop"])
    probe.send(demo[:50])
    probe.until(lambda: last_order() == ["go"])
    probe.process.popen.kill()
    probe.until(lambda: last_order() == ["stop"])
    assert probe.heard["clear_to_move"][-1].data, "the estimator's last word was that all is clear"


def test_the_example_sets_the_limits_of_each_phase(lab):
    probe = lab.node({"contact.require_n": 5.0})
    probe.get("contact.require_n")
    example = lab.process(sys.executable, "examples/limits_by_phase.py", *ros_args(probe.namespace))
    assert example.wait() == 0 and "hand over" in example.log
    assert (probe.get("contact.require_n"), probe.get("contact.ignore_below_n")) == (0.0, 25.0)
