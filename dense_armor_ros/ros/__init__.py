"""The ROS 2 nodes. Only this package imports rclpy, and importing the package itself does not."""
