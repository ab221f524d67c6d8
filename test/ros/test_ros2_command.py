"""The launch files and `ros2 param`, with the real `ros2` command where it is installed."""

import importlib.util
import shutil
import signal

import pytest
import yaml
from support.needs_ros import require_ros

require_ros()

from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import String
from support.live import COMMAND, ros_args
from support.streams import moving_arm

from dense_armor_ros.demo_data import TEST, URDF
from dense_armor_ros.estimator.parameters import SCHEMA
from dense_armor_ros.estimator.parameters.files import read_parameter_file

# Not `launch`, which our own launch folder would satisfy.
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not (importlib.util.find_spec("launch_ros") and shutil.which("ros2")),
        reason="needs launch_ros and the ros2 command, which the ROS wheels lack",
    ),
]


def launch(lab, name, **arguments):
    words = [f"{key}:={value}" for key, value in arguments.items()]
    return lab.process("ros2", "launch", "dense_armor_ros", f"{name}.launch.py", *words)


def test_two_arms_run_side_by_side_each_with_its_own_arguments(lab, model, demo, tmp_path):
    left, right, params = lab.probe(), lab.probe(), tmp_path / "params.yaml"
    params.write_text("/**:\n  ros__parameters:\n    stale_after_s: 60\n    input.topic: unused\n")
    shared = {"params_file": params, "topic": "joint_states"}
    left.process = launch(lab, "state_estimator", namespace=left.namespace, model=model, **shared)
    right.process = launch(
        lab, "state_estimator", namespace=right.namespace, preset="ur", use_sim_time=True, **shared
    )
    left.connect()
    right.connect()
    assert left.send(demo[:50])[-1].label == "free"
    assert right.send(moving_arm(0.1, names=right.get("joints")))[-1].status == "warming_up"
    assert (len(left.answers), len(right.answers)) == (50, 10)
    assert "elbow_joint" in right.get("joints")
    assert (left.get("use_sim_time"), right.get("use_sim_time")) == (False, True)
    for probe in (left, right):
        assert probe.process.stop(signal.SIGINT) == 0
        assert "finished cleanly" in probe.process.log


def test_arguments_beat_a_dump_and_the_guard_takes_its_part_of_a_shared_file(lab, model, tmp_path):
    probe, params = lab.probe(), tmp_path / "dump.yaml"
    dump = {"model_path": "other.npz", "input": {"topic": "other"}, "use_sim_time": False}
    sections = {f"{probe.namespace}/state_estimator": dump, "/**": {"trigger_services": [""]}}
    params.write_text(yaml.safe_dump({k: {"ros__parameters": v} for k, v in sections.items()}))
    given = {"model": model, "topic": "joint_states", "use_sim_time": True, "guard": True}
    given |= {"namespace": probe.namespace, "params_file": params, "preset": "kuka_lbr"}
    probe.process = launch(lab, "state_estimator", **given)
    probe.connect()
    assert (probe.get("model_path"), probe.get("use_sim_time")) == (str(model), True)
    probe.logged("to stop /lbr/joint_trajectory_controller/follow_joint_trajectory")
    assert probe.process.stop(signal.SIGINT) == 0
    assert probe.process.log.count("finished cleanly") == 2
    assert "ignoring" not in probe.process.log


@pytest.mark.parametrize(("topic", "used"), [("none", "none"), ("arm/description", "in use")])
def test_the_description_can_come_from_another_topic_or_from_none(lab, model, demo, topic, used):
    probe, kept = lab.probe(), QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    for name in ("robot_description", "none", "arm/description"):
        probe.node.create_publisher(String, name, kept).publish(String(data=URDF.read_text()))
    given = {"namespace": probe.namespace, "model": model, "urdf_topic": topic, "save": False}
    probe.process = launch(lab, "state_estimator", **given)
    probe.connect()
    probe.spin(2.0)
    probe.report(lambda report: report["urdf"] == used)
    last = probe.send(demo[:50])[-1]
    assert last.label == "free" and ("took the URDF" in probe.process.log) == (topic != "none")
    assert probe.get("urdf.topic") == topic.replace("none", "")
    assert probe.process.stop(signal.SIGINT) == 0


def test_replay_neither_hears_the_robot_nor_writes_the_model_of_a_dump(lab, model, tmp_path):
    probe, params, original = lab.probe(), tmp_path / "dump.yaml", model.read_bytes()
    dump = {"model_path": str(model), "input.topic": "joint_states", "save.automatic": True}
    params.write_text(yaml.safe_dump({"/**/state_estimator": {"ros__parameters": dump}}))
    probe.process = launch(lab, "replay", bag=TEST, params_file=params, namespace=probe.namespace)
    probe.next("label", lambda label: label.data == "free")
    assert probe.get("input.topic") == "replayed_joint_states"
    assert probe.call("save").success
    assert probe.process.stop(signal.SIGINT) == 0
    assert model.read_bytes() == original


@pytest.mark.skipif(bool(shutil.which("rviz2")), reason="RViz is installed")
def test_asking_for_an_rviz_that_is_not_installed_stops_the_launch(lab):
    process = launch(lab, "state_estimator", rviz=True)
    assert process.wait() != 0
    assert "package 'rviz2' not found" in process.log


def test_a_missing_parameter_file_stops_the_launch(lab):
    process = launch(lab, "state_estimator", params_file="absent.yaml")
    assert process.wait() != 0
    assert "absent.yaml does not exist" in process.log


def test_replay_does_not_start_cold_when_the_model_is_mistyped(lab):
    process = launch(lab, "replay", bag="any", model="absent.npz")
    assert process.wait() != 0
    assert "absent.npz does not exist" in process.log


def test_replay_plays_a_recording_and_leaves_the_model_alone(lab, model, demo, tmp_path):
    original, path = model.read_bytes(), tmp_path / "my run.csv"
    header = [f"{name}/{field}" for field in ("position", "effort") for name in demo[0].names]
    rows = [["time", *header], *([one.time, *one.position, *one.effort] for one in demo[:100])]
    path.write_text("\n".join(",".join(map(str, row)) for row in rows))
    process = launch(lab, "replay", bag=path, model=model, namespace="replay", use_sim_time=True)
    assert process.wait() == 0
    assert "Played 100 samples" in process.log
    assert " free " in process.log
    assert model.read_bytes() == original


def test_the_demo_needs_no_argument(lab):
    probe = lab.probe()
    probe.process = launch(lab, "demo")
    probe.logged("true label: contact")
    assert probe.process.stop(signal.SIGINT) == 0
    assert "Traceback" not in probe.process.log


def test_ros2_param_sets_describes_and_dumps_what_node_and_offline_commands_accept(lab, tmp_path):
    probe = lab.node()

    def param(verb, *arguments):
        node = f"{probe.namespace}/state_estimator"
        process = lab.process(
            "ros2", "param", verb, "--no-daemon", "--timeout=30", node, *arguments
        )
        process.wait()
        return process.log

    assert "successful" in param("set", "softmax.eta", "5e-06")
    assert "must be at least" in param("set", "contact.threshold", "0")
    assert "Min value: 0.1" in param("describe", "contact.threshold")
    dump = tmp_path / "dump.yaml"
    dump.write_text(param("dump"))
    assert read_parameter_file(dump)["softmax.eta"] == 0.000005
    loaded = param("load", dump)
    assert all(f"Set parameter {name} successful" in loaded for name in SCHEMA)

    assert probe.process.stop() == 0
    arguments = [*ros_args(probe.namespace), "--params-file", dump]
    probe.process = lab.process(*COMMAND, "node", *arguments)
    probe.logged("listening")
    probe.connect()
    assert probe.get("softmax.eta") == 0.000005
