"""An `Estimate`'s forces and mass as messages. Only a node that may get a URDF imports this."""

import math

from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Point, Vector3, WrenchStamped
from rclpy.node import Node
from std_msgs.msg import ColorRGBA, Float64, Header
from visualization_msgs.msg import Marker, MarkerArray

from ..estimator.labels import COLLISION, FREE, OK, is_alarm
from ..estimator.sample import Array, Estimate
from ..wire.reading import JointMessage
from .messages import OURS, QUEUE, header_of

_MARKER_PERIOD_S = 0.05
_MARKERS_LAST = Duration(sec=1)
_METRES_PER_NEWTON = 0.004
_ARROW_M = 0.05, 0.8
_TEXT_ABOVE_M = 0.25
_GREEN, _GREY, _ORANGE, _RED = (0.1, 0.7, 0.3), (0.6, 0.6, 0.6), (1.0, 0.6, 0.0), (0.9, 0.1, 0.1)


class ForceOutputs:
    """Publishes each new value once: 10 to 20 a second, and up to 100 during an alarm."""

    def __init__(self, node: Node) -> None:
        self._wrench = node.create_publisher(WrenchStamped, "~/wrench", QUEUE)
        self._mass = node.create_publisher(Float64, "~/payload_mass", QUEUE)
        self._markers = node.create_publisher(MarkerArray, "~/markers", QUEUE)
        self._contact = node.create_publisher(OURS.Contact, "~/contact", QUEUE) if OURS else None
        self._last = Estimate(0.0, "", {}, "")
        self._drawn_at = -math.inf
        self._tool = [0.0, 0.0, 0.0]

    def publish(self, estimate: Estimate, answered: JointMessage, frame: str) -> None:
        last, self._last = self._last, estimate
        new = estimate.wrench is not None and estimate.wrench is not last.wrench
        changed = (estimate.label, estimate.status) != (last.label, last.status)
        draw = changed or abs(estimate.time - self._drawn_at) >= _MARKER_PERIOD_S
        if not (new or draw):
            return
        if new:
            self._publish_values(estimate, header_of(answered._replace(frame_id=frame)), last)
        if draw:
            self._drawn_at = estimate.time
            if self._markers.get_subscription_count():
                self._markers.publish(self._drawing(estimate, Header(frame_id=frame)))

    def _publish_values(self, estimate: Estimate, header: Header, last: Estimate) -> None:
        assert estimate.wrench is not None and estimate.tool_point is not None
        self._tool = estimate.tool_point.tolist()
        message = WrenchStamped(header=header)
        message.wrench.force = _vector(estimate.wrench[:3])
        message.wrench.torque = _vector(estimate.wrench[3:])
        self._wrench.publish(message)
        if estimate.payload_kg is not None:
            self._mass.publish(Float64(data=estimate.payload_kg))
        contact = estimate.contact
        if self._contact and contact and contact is not last.contact:
            self._contact.publish(
                OURS.Contact(
                    header=header,
                    link=contact.link,
                    link_probability=contact.link_probability,
                    point=_point(*contact.point.tolist()),
                    force=_vector(contact.force),
                    force_std=_vector(contact.force_std),
                    newtons=contact.newtons,
                )
            )

    def _drawing(self, estimate: Estimate, header: Header) -> MarkerArray:
        """The header has no stamp, so that viewers use the latest transform that they have."""
        colour = _GREEN if (estimate.label, estimate.status) == (FREE, OK) else _GREY
        if is_alarm(estimate.label):
            colour = _RED if estimate.label == COLLISION else _ORANGE
        rgba = ColorRGBA(r=colour[0], g=colour[1], b=colour[2], a=1.0)
        arrow = Marker(header=header, ns="force", type=Marker.ARROW, action=Marker.DELETE)
        text = Marker(header=header, ns="state", type=Marker.TEXT_VIEW_FACING)
        text.text = estimate.label if estimate.status == OK else estimate.status
        text.pose.position = _point(*self._tool)
        text.pose.position.z += _TEXT_ABOVE_M
        # RViz takes x as the width of a space, which otherwise suits letters a metre high.
        text.scale.x, text.scale.z = 0.03, 0.06
        if (contact := estimate.contact) and contact.newtons:
            length = min(max(_METRES_PER_NEWTON * contact.newtons, _ARROW_M[0]), _ARROW_M[1])
            tail = contact.point - contact.felt * (length / contact.newtons)
            arrow.action, arrow.scale = Marker.ADD, Vector3(x=0.02, y=0.04, z=0.04)
            arrow.points = [_point(*tail.tolist()), _point(*contact.point.tolist())]
            text.text = f"{estimate.label}\n{contact.link}\n{contact.in_words}"
        for marker in (arrow, text):
            marker.color, marker.lifetime, marker.pose.orientation.w = rgba, _MARKERS_LAST, 1.0
        return MarkerArray(markers=[arrow, text])


def _point(x: float, y: float, z: float) -> Point:
    return Point(x=x, y=y, z=z)


def _vector(values: Array) -> Vector3:
    x, y, z = values.tolist()
    return Vector3(x=x, y=y, z=z)
