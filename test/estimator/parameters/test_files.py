from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from dense_armor_ros.estimator import InputError, StateEstimator
from dense_armor_ros.estimator.parameters import flatten
from dense_armor_ros.estimator.parameters.files import (
    guard_names_in,
    parse_assignment,
    read_parameter_file,
    write_parameter_file,
)

THRESHOLD = "{ros__parameters: {contact.threshold: 2}}"
ALIAS_BOMB = "a0: &a0 {x: 1, y: 1}\n" + "".join(
    f"a{i + 1}: &a{i + 1} {{x: *a{i}, y: *a{i}}}\n" for i in range(40)
)


def read(folder, text):
    path = folder / "params.yaml"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_parameter_file(path)


@pytest.mark.parametrize(
    "text",
    [
        f"/**: {THRESHOLD}",
        f"state_estimator: {THRESHOLD}",
        f"/left/any_name: {THRESHOLD}",
        f"left:\n  state_estimator: {THRESHOLD}",
        "/**:\n  ros__parameters:\n    contact:\n      threshold: 2e0\n    decision:\n",
        "\ufeff/**:\r\n  ros__parameters:\r\n    contact.threshold: '2'\r\n",
        "contact.threshold: 2",
        f"---\n/**: {THRESHOLD}\n---\n",
        f"/**/state_estimator: {THRESHOLD}\n/camera/**: {{ros__parameters: {{fps: 5}}}}",
        "a: {ros__parameters: &a {contact: {threshold: 9, x: 1}}}\n"
        "state_estimator: {ros__parameters: {<<: *a, contact: {threshold: 2.0}}}",
        f"/**: {{ros__parameters: {{contact.threshold: 9}}}}\nstate_estimator: {THRESHOLD}",
        f"arm: {{ros__parameters: {{joints: [a], rate: 5}}}}\ntouch: {THRESHOLD}",
        "/state_estimator:\n  ros__parameters:\n    contact: {threshold: 2.0}\n"
        "    use_sim_time: false\n    start_type_description_service: true\n"
        "    qos_overrides: {/parameter_events: {publisher: {depth: 1000}}}\n",
    ],
)
def test_every_usual_layout_gives_the_same_value(tmp_path, text):
    values = read(tmp_path, text)
    assert values == {"contact.threshold": 2.0}
    assert isinstance(values["contact.threshold"], float)


@pytest.mark.parametrize("text", ["", "# nothing\n", "/**:\n  ros__parameters:\n"])
def test_a_file_without_values_sets_nothing(tmp_path, text):
    assert read(tmp_path, text) == {}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("contact.treshold: 2", "did you mean 'contact.threshold'"),
        ("contact.threshold: 2,5", "must be a number"),
        ("contact.threshold:", "must be a number"),
        ("/**:\n\tros__parameters: {}", "line 2"),
        ("/**: {ros_parameters: {contact.threshold: 2}}", "two underscores"),
        ("- 1\n- 2", "name: value"),
        ("joints: [[a]]", "only numbers or text"),
        ("contact.threshold: 2".encode("utf-16"), "UTF-8"),
        (f"a: {THRESHOLD}\nb: {THRESHOLD.replace('2', '3')}", "a and b differently"),
        (f"/a/**: {THRESHOLD}\n/b/**: {THRESHOLD.replace('2', '3')}", "differently"),
        ("contact.threshold: 1:30", "must be a number"),
        ("contact.effort_limits:\n- 1\n-\n- '2'", "must be a number"),
        ("[a]: 1", "line 1: a name must be text"),
        ("a: {ros__parameters: {x: 1}}\nb: {ros__parameters: {y: 1}}", "no section"),
        pytest.param("#" * 1_000_001, "at most", id="long"),
        pytest.param("".join(f"n{i}: {THRESHOLD}\n" for i in range(501)), "at most", id="nodes"),
        pytest.param(ALIAS_BOMB, "at most", id="aliases"),
        ("a: &a {b: *a}", "nested too deeply"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=f"params.yaml.*{cause}"):
        read(tmp_path, text)


def test_a_group_that_appears_twice_keeps_both_halves(tmp_path):
    text = "contact:\n  effort_limits: [70, 30]\n  threshold: 5\ncontact:\n  threshold: 6\n"
    assert read(tmp_path, text) == {"contact.effort_limits": (70, 30), "contact.threshold": 6}


def test_a_wildcard_for_another_namespace_is_not_ours(tmp_path):
    text = "/**: {ros__parameters: {joints: [a]}}\n/camera/**: {ros__parameters: {fps: 5}}"
    assert read(tmp_path, text) == {"joints": ("a",)}


def test_a_later_value_that_ros_passes_over_is_named(tmp_path):
    (tmp_path / "p.yaml").write_text("contact.threshold: 6\ncontact.threshold: 7.5\n")
    warnings = []
    assert read_parameter_file(tmp_path / "p.yaml", warnings) == {"contact.threshold": 6}
    assert ["line 2: contact.threshold has no effect" in text for text in warnings] == [True]


@pytest.mark.parametrize("typed", ["[x, y, z]", "x, y, z", "'[x, y, z]'"])
def test_names_may_be_listed_as_the_node_takes_them(tmp_path, typed):
    assert read(tmp_path, f"joints: {typed}") == {"joints": ("x", "y", "z")}


def test_a_tilde_that_no_shell_expanded_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "arm.yaml").write_text("contact.threshold: 7")
    assert read_parameter_file("~/arm.yaml") == {"contact.threshold": 7}


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="absent.yaml: cannot read"):
        read_parameter_file(tmp_path / "absent.yaml")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("contact.threshold=2", ("contact.threshold", 2.0)),
        ("softmax.eta:=5e-06", ("softmax.eta", 0.000005)),
        ("learning.enabled = False", ("learning.enabled", False)),
        ("decision.filter=none", ("decision.filter", "none")),
        ("joints=[1, 'b c']", ("joints", ("1", "b c"))),
        ("contact.effort_limits=1,2.5", ("contact.effort_limits", (1.0, 2.5))),
        ("joints=[]", ("joints", ())),
    ],
)
def test_an_assignment_is_read_as_typed(text, expected):
    assert parse_assignment(text) == expected


@pytest.mark.parametrize("text", ["contact.threshold", "nonsense=1", "contact.threshold=high"])
def test_a_bad_assignment_is_refused(text):
    with pytest.raises(InputError, match=text.partition("=")[0]):
        parse_assignment(text)


@pytest.mark.slow
@given(joints=st.lists(st.text(min_size=1), max_size=3), threshold=st.floats(0.1, 1000))
def test_a_written_file_reads_back_unchanged(tmp_path_factory, joints, threshold):
    path = tmp_path_factory.mktemp("written") / "params.yaml"
    values = {"joints": tuple(joints), "contact.threshold": threshold}
    write_parameter_file(path, values, comment="tuned on\nrun: 1")
    assert read_parameter_file(path) == values


def test_a_parameter_dump_of_release_0_1_0_is_read_whole():
    path = Path(__file__).with_name("dump_0.1.0.yaml")
    stored = dict(flatten(yaml.safe_load(path.read_text())["/state_estimator"]["ros__parameters"]))
    del stored["use_sim_time"], stored["start_type_description_service"]
    values = StateEstimator(read_parameter_file(path)).parameters
    assert {name: values[name] for name in stored} == {
        name: tuple(value) if isinstance(value, list) else value for name, value in stored.items()
    }
    assert len(guard_names_in(path)) == 9
