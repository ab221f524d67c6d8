"""The offline reader of parameter files against ROS's own parser."""

import pytest
from support.needs_ros import require_ros

require_ros()

import rclpy
from hypothesis import given
from hypothesis import strategies as st

from dense_armor_ros.estimator.parameters import check_parameters
from dense_armor_ros.estimator.parameters.files import read_parameter_file, write_parameter_file

NODES = ["/**", "/arm/*", "/arm/state_estimator", "arm/state_estimator", "/**/state_estimator"]
LINES = [
    *(f"contact: {{threshold: {value}}}" for value in ("6", "7.5", "010", "0x9", "1e1", "'4'")),
    *(f"contact.threshold: {value}" for value in ("3", "09", "5.")),
    *(f"contact: {{effort_limits: {value}}}" for value in ("[1, 2]", "[3.0, 4.5]", "[]", "8")),
    *(f"learning: {{enabled: {value}}}" for value in ("n", "Y", "off", "'true'")),
    *(f"model_path: {value}" for value in ("2024-01-01", "1:30", "1_0", "!!str 5")),
    "joints: [a, b]",
]
SECTIONS = st.tuples(
    st.sampled_from(["", "---\n"]),
    st.sampled_from(NODES),
    st.lists(st.sampled_from(LINES), min_size=1, max_size=6),
)


@pytest.fixture(scope="module")
def as_ros_reads():
    context = rclpy.Context()
    context.init(args=[])
    # While one node lives, the others share its DDS participant and are quick to make.
    first = rclpy.create_node("first", context=context)

    def read(path):
        node = rclpy.create_node(
            "state_estimator",
            namespace="arm",
            context=context,
            cli_args=["--ros-args", "--params-file", str(path)],
            enable_rosout=False,
            start_parameter_services=False,
        )
        values = {name: one.value for name, one in node._parameter_overrides.items()}
        node.destroy_node()
        return check_parameters(values)

    yield read
    first.destroy_node()
    context.shutdown()


@given(st.lists(SECTIONS, min_size=1, max_size=4))
def test_repeated_groups_and_sections_give_what_ros_gives(as_ros_reads, tmp_path_factory, sections):
    path = tmp_path_factory.getbasetemp() / "repeated.yaml"
    path.write_text(
        "".join(
            f"{start}{node}:\n  ros__parameters:\n" + "".join(f"    {line}\n" for line in lines)
            for start, node, lines in sections
        )
    )
    assert read_parameter_file(path) == as_ros_reads(path)


def test_ros_reads_written_names_as_text(as_ros_reads, tmp_path):
    values = {"joints": ("x", "y", "N", "1e3", "09", "inf"), "softmax.eta": 5e-06}
    write_parameter_file(tmp_path / "written.yaml", values)
    assert as_ros_reads(tmp_path / "written.yaml") == values
