"""The node's side of the URDF: `robot_description` in, and newtons and kilograms out."""

import math
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import String

from ..estimator import Estimate, InputError
from ..estimator.offers import Offers
from ..estimator.urdf import gains_caveat, import_pinocchio
from ..wire.reading import JointMessage
from .messages import check_topic
from .model_node import ModelNode

if TYPE_CHECKING:
    from .forces import ForceOutputs

_PATIENCE_S = 10.0
# Several publishers' descriptions arrive at once, and none may displace another.
_KEPT = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class UrdfLink:
    """Keeps the description that fits in whichever estimator the node has."""

    def __init__(self, node: ModelNode) -> None:
        self._node = node
        parameters = node.estimator.parameters
        self._topic = parameters["urdf.topic"] if parameters["features.type"] == "residual" else ""
        self._offers = Offers()
        self._outputs: ForceOutputs | None = None
        self._told: set[str] = set()
        self._gains_told = False
        self._hint_at = time.monotonic() + _PATIENCE_S
        if self._topic:
            node.create_subscription(String, check_topic(self._topic), self._on_description, _KEPT)
            self._topic = node.resolve_topic_name(self._topic)
        if self._topic or node.estimator.urdf.description:
            # The import takes longer than a sample may. The estimator warns if it fails.
            with suppress(InputError):
                import_pinocchio()
            self._advertise()

    def publish(self, estimate: Estimate, answered: JointMessage) -> None:
        if self._outputs and (description := self._node.estimator.urdf.description):
            self._outputs.publish(estimate, answered, description.root)

    def poll(self) -> None:
        """Follow a loaded model, and say once what there is to say."""
        node, urdf = self._node, self._node.estimator.urdf
        self._choose()
        for warning in urdf.warnings:
            self._tell(warning)
        if not self._gains_told and (caveat := gains_caveat(urdf)):
            self._gains_told = True
            node.get_logger().info(caveat)
        if urdf.description:
            self._advertise()
        elif self._topic and not self._offers and time.monotonic() > self._hint_at:
            self._hint_at = math.inf
            node.get_logger().info(
                f"no URDF has come on {self._topic}, so there are no newtons; if the robot's is on "
                "another topic, which must be transient local, set urdf.topic"
            )

    def _on_description(self, message: String) -> None:
        try:
            self._offers.add(message.data)
        except InputError as error:
            self._tell(f"ignoring what came on {self._topic}: {error}")
        self._choose()

    def _choose(self) -> None:
        node = self._node
        for refusal in () if node.settings["urdf.path"] else self._offers.judge(node.estimator):
            if refusal:
                self._tell(f"ignoring what came on {self._topic}: {refusal}")
            else:
                node.saver.unsaved = True
                node.get_logger().info(f"took the URDF from {self._topic}")

    def _advertise(self) -> None:
        if self._outputs is None:
            from .forces import ForceOutputs

            self._outputs = ForceOutputs(self._node)

    def _tell(self, warning: str) -> None:
        if warning not in self._told:
            self._told.add(warning)
            self._node.get_logger().warning(warning)
