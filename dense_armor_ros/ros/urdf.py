"""The node's side of the URDF: `robot_description` in, and newtons and kilograms out."""

import time
from contextlib import suppress
from typing import TYPE_CHECKING

from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import String

from ..estimator import Estimate, InputError
from ..estimator.urdf import gains_caveat, import_pinocchio
from ..wire.reading import JointMessage
from .messages import check_topic
from .model_node import ModelNode

if TYPE_CHECKING:
    from .forces import ForceOutputs

_USUAL_TOPIC = "robot_description"
_PATIENCE_S = 10.0


class UrdfLink:
    """Keeps the latest description in whichever estimator the node has."""

    def __init__(self, node: ModelNode) -> None:
        self._node = node
        self._topic = node.estimator.parameters["urdf.topic"]
        self._text: str | None = None
        self._given_to: object = None
        self._outputs: ForceOutputs | None = None
        self._told: set[str] = set()
        self._gains_told = False
        self._started = time.monotonic()
        if self._topic:
            kept = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
            node.create_subscription(String, check_topic(self._topic), self._on_description, kept)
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
        if self._text is not None and self._given_to is not node.estimator:
            self._use(self._text)
        for warning in urdf.warnings:
            self._tell(warning)
        if not self._gains_told and (caveat := gains_caveat(urdf)):
            self._gains_told = True
            node.get_logger().info(caveat)
        if urdf.description:
            self._advertise()
        elif not self._topic:
            for topic in (node.resolve_topic_name(_USUAL_TOPIC), f"/{_USUAL_TOPIC}"):
                if _USUAL_TOPIC not in self._told and node.count_publishers(topic):
                    self._told.add(_USUAL_TOPIC)
                    node.get_logger().info(
                        f"{topic} is published; set urdf.topic to it for a short warm-up, "
                        "newtons and the touched link"
                    )
        elif self._text is None and time.monotonic() - self._started > _PATIENCE_S:
            self._tell(
                f"no URDF has come on {node.resolve_topic_name(self._topic)}, whose publisher "
                "must be transient local; going on with the learned model meanwhile"
            )

    def _on_description(self, message: String) -> None:
        self._use(message.data)

    def _use(self, text: str) -> None:
        node = self._node
        self._given_to, before = node.estimator, node.estimator.urdf.text
        try:
            node.estimator.set_urdf(text)
        except InputError as error:
            self._tell(f"ignoring what came on {self._topic}: {error}")
            return
        self._text = text
        if node.estimator.urdf.text != before:
            node.saver.unsaved = True
            node.get_logger().info(f"took the URDF from {node.resolve_topic_name(self._topic)}")

    def _advertise(self) -> None:
        if self._outputs is None:
            from .forces import ForceOutputs

            self._outputs = ForceOutputs(self._node)

    def _tell(self, warning: str) -> None:
        if warning not in self._told:
            self._told.add(warning)
            self._node.get_logger().warning(warning)
