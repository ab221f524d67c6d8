"""The intake's verdicts on a faulty driver, through DDS and the real node."""

from dataclasses import replace

import pytest
from support.arms import trained
from support.drivers import messages
from support.needs_ros import require_ros

require_ros()

from dense_armor_ros.ros.player import joint_state
from tools.analytic_arm import stretch

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def probe(module_lab, tmp_path_factory):
    path = tmp_path_factory.mktemp("drivers") / "model.npz"
    trained({"stale_after_s": 60.0}).save(path)
    return module_lab.node({"model_path": path, "save.automatic": False, "learning.enabled": False})


def test_a_wrong_velocity_and_a_second_publisher_cost_no_answer_and_are_logged_once(probe):
    run = stretch(4, seed=100)
    run.velocity *= 10
    run.push(3.2, 9.0)
    samples, answers = messages(run), []
    for first in range(0, len(samples), 10):
        answers += probe.send(samples[first : first + 10])
        copy = replace(samples[first], effort=[], velocity=[], position=[0.0] * 7)
        probe.joints.publish(joint_state(copy))
    assert {one.label for one in answers[50:320]} == {"free"} and answers[-1].label == "contact"
    for words in ("does not match the rate", "second publisher"):
        assert probe.report(lambda report, words=words: words in report["message"])
        assert probe.process.log.count(words) == 1
    assert probe.report()["angle unit"] == "radians"


def test_uninitialised_and_leaping_values_are_no_data_with_their_cause(probe):
    run = stretch(0.5, seed=100)
    run.time += 100
    run.effort[20] *= 1e-308
    run.position[30] += 2.0
    answers = probe.send(messages(run))
    assert "uninitialised" in answers[20].reason and "leaps" in answers[30].reason
    assert [row for row, one in enumerate(answers) if one.status == "no_data"] == [20, 30]
