"""Incidents in the node's log and on `~/incident`."""

import math

from builtin_interfaces.msg import Time
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile

from ..incidents.incident import Incident
from ..incidents.recorder import Recorder
from .messages import OURS, doubles, fits_a_stamp, stamp_of

_KEPT = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_COPIED = ("id", "label", "expected", "over_limit", "peak", "impact", "payload", "link")


def recorder_for(node: Node) -> Recorder:
    publisher = OURS and node.create_publisher(OURS.Incident, "~/incident", _KEPT)

    def log(line: str, is_warning: bool) -> None:
        # rclpy ties a severity to each line of code that logs.
        if is_warning:
            node.get_logger().warning(line)
        else:
            node.get_logger().info(line)

    def publish(incident: Incident, recording: str) -> None:
        if publisher:
            publisher.publish(_message(incident, recording))

    return Recorder(log, publish)


def _message(incident: Incident, recording: str) -> object:
    message = OURS.Incident(
        recording=recording,
        start=_stamp(incident.start),
        peak_time=_stamp(incident.peak_time),
        end=_stamp(incident.end),
        joints=incident.joints,
        joint_names=incident.joint_names,
        residual=doubles(incident.residual),
        position=doubles(incident.position),
        **{name: getattr(incident, name) for name in _COPIED},
    )
    message.header.stamp, message.header.frame_id = message.end, incident.frame
    figures = (incident.newtons, *(incident.force or (None,) * 3))
    force = message.force
    message.newtons, force.x, force.y, force.z = (math.nan if x is None else x for x in figures)
    return message


def _stamp(time: float | None) -> Time:
    return stamp_of(time) if time is not None and fits_a_stamp(time) else Time()
