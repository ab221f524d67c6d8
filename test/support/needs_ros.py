"""Call at the top of a test module, before it imports anything from ROS."""

import pytest


def require_ros():
    __tracebackhide__ = True
    reason = "needs ROS 2 and the colcon build; `make test` sets both up on Linux x86_64"
    pytest.importorskip("rclpy", reason=reason)
    pytest.importorskip("dense_armor_ros.msg", reason=reason)
