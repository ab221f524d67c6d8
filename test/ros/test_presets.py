from pathlib import Path

import pytest
import yaml

from dense_armor_ros.estimator import JointSample, StateEstimator
from dense_armor_ros.estimator.parameters import GUARD_SCHEMA
from dense_armor_ros.estimator.parameters.files import guard_names_in, read_parameter_file

PRESETS = Path(__file__).resolve().parents[2] / "config" / "presets"
FRANKA = [f"fr3_joint{i}" for i in range(1, 8)]
UR = ["elbow", "shoulder_lift", "shoulder_pan", "wrist_1", "wrist_2", "wrist_3"]


@pytest.mark.parametrize(
    ("preset", "names"),
    [
        ("franka", FRANKA),
        ("franka_external", FRANKA),
        ("kuka_lbr", [f"lbr_A{i}" for i in range(1, 8)]),
        ("kuka_lbr", [f"A{i}" for i in range(1, 8)]),
        ("ur", [f"{name}_joint" for name in UR]),
    ],
)
def test_a_preset_accepts_the_names_that_its_driver_publishes(preset, names):
    estimator = StateEstimator(read_parameter_file(PRESETS / f"{preset}.yaml"))
    ones = [1.0] * len(names)
    assert estimator.update(JointSample(1.0, names, ones, ones, ones)).status == "warming_up"
    assert sorted(estimator.joints) == names


@pytest.mark.parametrize("path", sorted(PRESETS.glob("*.yaml")), ids=lambda path: path.stem)
def test_a_preset_lets_the_guard_cancel_the_controller_and_hides_that_from_the_estimator(path):
    values = yaml.safe_load(path.read_text())["/**"]["ros__parameters"]
    guards = {name: values[name] for name in values.keys() - read_parameter_file(path).keys()}
    assert any(name.endswith("/follow_joint_trajectory") for name in guards["cancel_actions"])
    assert guards.keys() == values.keys() & GUARD_SCHEMA.keys() == guard_names_in(path)
