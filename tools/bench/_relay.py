"""An rclpy node written the usual way that computes nothing: one label for each joint state.

It runs on the node's executor. With `--every-output` it also sends constant messages of the size of
the node's other outputs.
"""

import gc
import sys

from dense_armor_ros.ros.session import ros_session


def other_outputs(node):
    from dense_armor_ros.msg import StateEstimate
    from std_msgs.msg import Float64MultiArray, MultiArrayDimension, String

    classes, shares, per_joint = ["free", "contact", "collision"], [1.0, 0.0, 0.0], [0.0] * 6
    array = Float64MultiArray(data=shares)
    array.layout.dim = [MultiArrayDimension(label=",".join(classes), size=3, stride=3)]
    state = StateEstimate(label="free", status="ok", classes=classes, probabilities=shares)
    state.joints = [f"joint{number}" for number in range(6)]
    state.residual = state.alarm_level = per_joint
    return [
        (node.create_publisher(String, "~/status", 10), String(data="ok")),
        (node.create_publisher(Float64MultiArray, "~/probabilities", 10), array),
        (node.create_publisher(StateEstimate, "~/state", 10), state),
    ]


if __name__ == "__main__":
    with ros_session(sys.argv[1:]) as session:
        from rclpy.node import Node
        from rclpy.qos import QoSProfile, ReliabilityPolicy
        from sensor_msgs.msg import JointState
        from std_msgs.msg import String

        node = Node("state_estimator")
        outputs = [(node.create_publisher(String, "~/label", 10), String(data="free"))]
        if "--every-output" in sys.argv:
            outputs += other_outputs(node)

        def answer(_):
            for publisher, message in outputs:
                publisher.publish(message)

        qos = QoSProfile(depth=200, reliability=ReliabilityPolicy.BEST_EFFORT)
        node.create_subscription(JointState, "joint_states", answer, qos)
        session.executor.add_node(node)
        gc.freeze()
        while not session.stopping:
            session.spin(0.05)
