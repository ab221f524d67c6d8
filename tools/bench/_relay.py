"""The least that an rclpy node can do: one label for each joint state, on the same executor."""

import gc
import sys

from dense_armor_ros.ros.session import ros_session

if __name__ == "__main__":
    with ros_session(sys.argv[1:]) as session:
        from rclpy.node import Node
        from rclpy.qos import QoSProfile, ReliabilityPolicy
        from sensor_msgs.msg import JointState
        from std_msgs.msg import String

        node = Node("state_estimator")
        labels = node.create_publisher(String, "~/label", 10)
        qos = QoSProfile(depth=200, reliability=ReliabilityPolicy.BEST_EFFORT)
        answer = String(data="free")
        node.create_subscription(JointState, "joint_states", lambda _: labels.publish(answer), qos)
        session.executor.add_node(node)
        gc.freeze()
        while not session.stopping:
            session.spin(0.05)
