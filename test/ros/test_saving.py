"""The node's model file."""

import multiprocessing
import os
import random
import resource
import signal
import time
from dataclasses import replace

import pytest
from support.needs_ros import require_ros

require_ros()

from support.live import COMMAND, ros_args, run_fed_node
from support.streams import moving_arm

from dense_armor_ros.estimator import StateEstimator
from dense_armor_ros.ros.player import joint_state

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_node_cleanly_and_a_restart_carries_on(lab, tmp_path, stop):
    parameters = {"model_path": tmp_path / "model.npz", "features.type": "raw"}
    first = lab.node(parameters)
    first.set({"contact.threshold": 3.5})
    first.tell("teach", "free")
    first.send(moving_arm(0.5))
    first.next("clear_to_move", lambda beat: beat.data)
    assert first.process.stop(stop) == 0
    assert "Traceback" not in first.process.log
    first.until(lambda: not first.heard["clear_to_move"][-1].data)

    second = lab.node({"model_path": parameters["model_path"]})
    assert second.send(moving_arm(0.01))[0].label == "free"
    assert second.get("contact.threshold") == 3.5


def test_the_services_save_forget_and_load(lab, tmp_path, model, demo):
    probe = lab.node()
    assert "model_path is empty" in probe.call("save").message
    assert probe.set({"model_path": str(model)}).successful
    original = model.read_bytes()
    assert "neither loaded nor wrote" in probe.call("save").message
    assert probe.send(demo[:10])[-1].status == "warming_up"

    assert probe.call("load").success
    assert probe.send(demo[:50])[-1].label == "free"
    assert probe.call("reset").success
    probe.set({"save.period_s": 0.01})
    assert probe.send(demo[:10])[-1].status == "warming_up"
    probe.report(lambda report: "paused" in report["message"])
    assert model.read_bytes() == original

    StateEstimator({"classifier.type": "knn", "contact.threshold": 3}).save(model)
    assert probe.call("load").success
    assert (probe.get("classifier.type"), probe.get("contact.threshold")) == ("knn", 3)
    assert probe.get("save.period_s") == 0.01

    probe.set({"model_path": str(tmp_path / "copy.npz")})
    assert probe.call("save").success
    assert StateEstimator.load(tmp_path / "copy.npz").parameters["classifier.type"] == "knn"


def test_it_saves_periodically_unless_learning_is_off(lab, model, demo):
    original = model.read_bytes()
    probe = lab.node({"model_path": model, "save.period_s": 0.01, "learning.enabled": False})
    probe.send(demo[:50])
    probe.report()
    assert model.read_bytes() == original
    probe.set({"learning.enabled": True})
    probe.until(lambda: model.read_bytes() != original)


def test_a_damaged_model_stops_the_start_and_is_kept(lab, model):
    model.write_bytes(damaged := model.read_bytes()[:1000])
    process = lab.process(*COMMAND, "node", *ros_args("/damaged", {"model_path": model}))
    assert process.wait() == 2
    assert f"{model}: damaged" in process.log
    assert "Traceback" not in process.log
    assert model.read_bytes() == damaged


def test_a_model_damaged_under_a_running_node_is_refused_and_kept(lab, model, demo):
    probe = lab.node({"model_path": model})
    model.write_bytes(b"damaged")
    assert "damaged" in probe.call("load").message
    assert probe.send(demo[:50])[-1].label == "free"
    assert not probe.call("save").success
    assert probe.process.stop() == 0
    assert model.read_bytes() == b"damaged"


@pytest.mark.parametrize("change", ["names", "unit"])
def test_a_model_of_another_robot_is_refused_and_kept(lab, model, demo, change):
    original = model.read_bytes()
    probe = lab.node({"model_path": model, "stale_after_s": 0.5})
    samples = [
        replace(one, names=[f"other_{name}" for name in one.names])
        if change == "names"
        else replace(one, effort=[1000 * effort for effort in one.effort])
        for one in demo[:150]
    ]
    for sample in samples:
        probe.joints.publish(joint_state(sample))
        probe.executor.spin_once(timeout_sec=0.005)
    probe.report(lambda report: {"names": "lack", "unit": "unit"}[change] in report["message"])
    probe.set({"save.period_s": 0.01})
    assert "not saving over" in probe.call("save").message
    assert probe.next("label").data == "unknown"
    assert not any(beat.data for beat in probe.heard["clear_to_move"])
    assert probe.process.stop() == 0
    assert model.read_bytes() == original


def test_a_full_disk_leaves_the_previous_model_whole(lab, model, demo):
    original = model.read_bytes()
    probe = lab.node({"model_path": model, "save.automatic": False})
    probe.send(demo[:10])
    # The kernel then refuses a write part-way, as it does on a full disk.
    pid, unlimited = probe.process.popen.pid, resource.RLIM_INFINITY
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (len(original) // 2, unlimited))
    result = probe.call("save")
    assert not result.success
    assert f"{model}: cannot write" in result.message
    probe.report(lambda report: "cannot write" in report["message"])
    assert model.read_bytes() == original
    assert os.listdir(model.parent) == [model.name]

    resource.prlimit(pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
    assert probe.call("save").success


def test_fifty_kills_during_saving_lose_no_model(ros, model, demo):
    # Forked from a server that has done the imports, each node starts in a fraction of a second.
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["dense_armor_ros.ros.node", "dense_armor_ros.ros.player"])
    chance, kills = random.Random(0), 0
    parameters = {"model_path": model, "save.period_s": 0.01, "heartbeat_hz": 200}
    arguments = [*ros_args("/killed", parameters), "--log-level", "error"]

    def unfinished():
        return set(model.parent.glob(".*.partial"))

    while kills < 50:
        before = unfinished()
        node = context.Process(target=run_fed_node, args=(arguments, demo[:200]))
        node.start()
        try:
            deadline = time.monotonic() + 60
            while not unfinished() - before:
                assert node.is_alive() and time.monotonic() < deadline
                time.sleep(0.001)
            time.sleep(chance.uniform(0, 0.003))
        finally:
            node.kill()
            node.join()
        # Only a kill that caught a save under way counts.
        kills += bool(unfinished() - before)
        assert sorted(StateEstimator.load(model).joints) == sorted(demo[0].names)
    assert len(unfinished()) == 1, "each save clears away what earlier kills left"
