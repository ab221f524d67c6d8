"""Parameters, through the services that `ros2 param` calls."""

import pytest
from support.needs_ros import require_ros

require_ros()

from rcl_interfaces.msg import ParameterType
from rcl_interfaces.srv import DescribeParameters

from dense_armor_ros.estimator import StateEstimator
from dense_armor_ros.estimator.parameters import SCHEMA

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def probe(module_lab, trained):
    return module_lab.node({"model_path": trained, "save.automatic": False})


def test_every_parameter_is_described_with_its_range(probe):
    found = probe.request("describe_parameters", DescribeParameters, names=list(SCHEMA)).descriptors
    by_name = {descriptor.name: descriptor for descriptor in found}
    assert by_name.keys() == SCHEMA.keys()
    assert all(descriptor.description for descriptor in found)
    assert by_name["joints"].read_only
    assert by_name["joints"].type == ParameterType.PARAMETER_STRING_ARRAY
    assert by_name["decision.on_probability"].floating_point_range[0].to_value == 1
    assert by_name["knn.n_neighbors"].integer_range[0].from_value == 1
    assert "markov" in by_name["decision.filter"].additional_constraints


@pytest.mark.parametrize(
    ("name", "typed", "kept"),
    [
        ("budget_ms", 20, 20.0),
        ("softmax.eta", "5e-06", 0.000005),
        ("knn.n_neighbors", 3.0, 3),
        ("contact.effort_limits", [900], [900.0]),
        ("contact.effort_limits", "[900, 900.5, 0, 0, 0, 0]", [900.0, 900.5, 0, 0, 0, 0]),
        ("contact.effort_limits", "900,800,0,0,0,0", [900.0, 800.0, 0, 0, 0, 0]),
        ("contact.effort_limits", [], []),
        ("features.type", "residual", "residual"),
    ],
)
def test_a_value_is_taken_as_people_type_it(probe, name, typed, kept):
    assert probe.set({name: typed}).successful
    assert probe.get(name) == kept
    assert type(probe.get(name)) is type(kept)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"contact.threshold": -1}, "at least"),
        ({"contact.threshold": "high"}, "must be a number"),
        ({"contact.threshold": float("nan")}, "must be a number"),
        ({"contact.threshold": None}, "must be a number"),
        ({"contact.treshold": 3}, "did you mean 'contact.threshold'"),
        ({"decision.filter": "kalman"}, "one of"),
        ({"decision.off_probability": 0.99}, "must not exceed"),
        ({"contact.effort_limits": [1.0, 2.0]}, "6 joints"),
        ({"features.type": "raw"}, "read-only"),
        ({"joints": ["a"]}, "read-only"),
        ({"use_sim_time": "maybe"}, "type"),
    ],
)
def test_a_bad_value_is_refused_with_its_reason_and_changes_nothing(probe, change, reason):
    result = probe.set({"heartbeat_hz": 33.0, **change})
    assert not result.successful
    assert reason in result.reason
    assert probe.get("heartbeat_hz") == 20


def test_a_change_holds_from_the_next_sample_and_keeps_what_was_learned(probe, demo):
    assert probe.send(demo[:50])[-1].label == "free"
    probe.set({"contact.effort_limits": [0.001]})
    assert probe.send(demo[50:51])[0].label == "contact"
    probe.set({"contact.effort_limits": []})
    after = probe.send(demo[51:100])[-1]
    assert (after.label, after.status) == ("free", "ok")


def test_every_live_parameter_can_be_set_to_what_it_reports(probe):
    for name in SCHEMA:
        assert probe.set({name: probe.get(name)}).successful, name


def test_a_models_values_apply_unless_a_file_sets_them(lab, tmp_path):
    model, ours, foreign = (tmp_path / name for name in ("m.npz", "ours.yaml", "foreign.yaml"))
    saved = {"contact.threshold": 3, "collision.threshold": 4, "input.topic": "elsewhere"}
    StateEstimator(saved).save(model)
    ours.write_text(
        "/**/state_estimator:\n  ros__parameters:\n    collision:\n      threshold: 5\n"
        "    softmax.eta: 5e-06\n    joints: []\n    budget_sm: 3\n"
    )
    foreign.write_text("estimator:\n  ros__parameters:\n    heartbeat_hz: 7\n")
    files = [
        word for one in ("config/default.yaml", ours, foreign) for word in ("--params-file", one)
    ]
    probe = lab.node({"model_path": model}, *files)
    assert probe.get("contact.threshold") == 3
    assert probe.get("collision.threshold") == 5
    assert probe.get("softmax.eta") == 0.000005
    assert probe.get("input.topic") == "joint_states"
    assert "did you mean 'budget_ms'" in probe.process.log
    assert "foreign.yaml is keyed by another node's name" in probe.process.log


def test_a_later_value_that_ros_passes_over_is_named_at_the_start(lab, tmp_path):
    (tmp_path / "p.yaml").write_text(
        "/**:\n  ros__parameters:\n    contact.threshold: 6\n    collision.threshold: 20\n"
        "    budget_ms: 5\n    budget_ms: 7.5\n"
    )
    later = ("-p", "contact.threshold:=7.5", "-p", "collision.threshold:=30")
    probe = lab.node({}, "--params-file", tmp_path / "p.yaml", *later)
    assert (probe.get("contact.threshold"), probe.get("collision.threshold")) == (6, 30)
    assert "contact.threshold is 6.0, not 7.5" in probe.process.log
    assert "line 6: budget_ms has no effect" in probe.process.log
    assert "collision.threshold is" not in probe.process.log
