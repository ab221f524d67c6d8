import json
from dataclasses import replace

import pytest
from support.stored import as_messages, write_bag, write_csv
from support.streams import ARM, moving_arm, with_joint

from dense_armor_ros.cli import main
from tools.analytic_arm import stretch


@pytest.fixture
def inspect(capsys):
    def run(path):
        assert main(["inspect", str(path), "--json"]) == 0
        found = json.loads(capsys.readouterr().out, parse_constant=pytest.fail)
        assert main(["inspect", str(path)]) == 0
        return found, " ".join(capsys.readouterr().out.split())

    return run


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "topic", "samples", "joints", "rate_hz"),
    [
        ("ur3_hw_ros2", "/joint_states", 3436, 6, 500),
        ("panda_ros2", "/joint_states", 727, 7, 30),
        ("rover_arm_sim_mcap", "/joint_states", 1866, 10, 20),
        ("panda_clock_offset", "/joint_states", 1787, 7, 30),
        ("hebi", "/hebi/joint_states", 1089, 3, 100),
    ],
)
def test_real_bags_are_usable(real_data, inspect, name, topic, samples, joints, rate_hz):
    found, text = inspect(real_data / "bags" / name)
    assert (found["topic"], found["samples"], len(found["joints"])) == (topic, samples, joints)
    assert found["usable"] and found["usable_samples"] == samples
    assert found["rate_hz"] == pytest.approx(rate_hz, rel=0.02)
    assert text.endswith("The efforts are usable.")


@pytest.mark.parametrize(
    ("name", "samples", "cause"),
    [("ur3_sim_ros2", 2483, "exactly zero"), ("fetch", 101, "is empty"), ("mico", 1, "beyond")],
)
def test_real_bags_without_efforts_say_why(real_data, inspect, name, samples, cause):
    found, text = inspect(real_data / "bags" / name)
    assert (found["samples"], found["usable"]) == (samples, False)
    assert cause in found["reason"] and f"Not usable: {found['reason']}" in text


def test_gaps_bad_values_and_joints_left_out_are_counted(tmp_path, inspect):
    arm = moving_arm(3) + moving_arm(1, start=110) + moving_arm(1, start=105)
    arm[250] = replace(arm[250], effort=[2e37] * 6)
    labelled = [(with_joint(sample, "finger", 0.0), "free") for sample in arm]
    found, text = inspect(write_bag(tmp_path, as_messages(labelled), "mcap"))
    assert (found["joints"], found["left_out"]) == (list(ARM), ["finger"])
    assert (found["gaps"], found["jumps_back"], found["skipped"]) == (1, 1, {"absurd": 1})
    assert found["longest_step_s"] == pytest.approx(7.01)
    assert found["duration_s"] == pytest.approx(4.97)
    assert found["effort_range"]["joint2"] == pytest.approx([19, 21], abs=1e-3)
    assert found["labels"] == {"free": 500}
    assert "1 skipped: the effort of joint1 is 2e+37" in text


def test_efforts_that_never_change_are_not_usable(tmp_path, inspect):
    labelled = [(replace(sample, effort=[1.0] * 6), None) for sample in moving_arm(3)]
    found, _ = inspect(write_csv(tmp_path / "run.csv", labelled))
    assert not found["usable"] and "no effort ever changes" in found["reason"]


def test_what_limits_detection_is_a_warning(tmp_path, inspect):
    (tmp_path / "run.csv").write_text("time,a/effort,label\n0,1,0\n0.05,2,1\n")
    warnings = " ".join(inspect(tmp_path / "run.csv")[0]["warnings"])
    assert all(words in warnings for words in ("external or raw", "20 Hz", "labelled 'free'"))


def test_an_unreadable_file_is_status_2(tmp_path, capsys):
    assert main(["inspect", str(tmp_path / "absent.bag")]) == 2
    assert "absent.bag: no such file" in capsys.readouterr().err


def test_a_wrong_velocity_is_a_warning_and_an_unsigned_current_is_not_usable(tmp_path, inspect):
    run = stretch(6, joints=4, seed=1)
    run.velocity[:, 1] = 0.0
    found, _ = inspect(write_csv(tmp_path / "run.csv", list(run)))
    assert found["usable"] and "velocity of joint2" in found["warnings"][0]

    run.effort[:, 2] = (100 * run.effort[:, 2]).round() % 65536
    found, _ = inspect(write_csv(tmp_path / "run.csv", list(run)))
    assert not found["usable"] and "joint3 is unsigned" in found["reason"]
