# Franka Research 3 with franka_ros2. Run the node in the robot's namespace.
/**:
  ros__parameters:
    # Not joint_states: that is joint_state_publisher's 30 Hz copy, which goes on repeating the
    # last values after the driver has died.
    input.topic: franka_robot_state_broadcaster/measured_joint_states
    # Another robot_type or an arm_prefix changes these names.
    joints: [fr3_joint1, fr3_joint2, fr3_joint3, fr3_joint4, fr3_joint5, fr3_joint6, fr3_joint7]

    # For the guard, with franka_fr3_moveit_config.
    cancel_actions:
      - fr3_arm_controller/follow_joint_trajectory
      - action_server/ptp_motion
      - execute_trajectory
      - move_action
      - sequence_move_group
    trigger_services: [servo_node/pause_servo]
    # No stop_controllers: fr3_arm_controller commands effort, which deactivating sets to 0.
    # No speed_scaling_topic: that controller commands effort, and so cannot scale.
    # Plan slower moves to warm up, and set slow_speed_limit.
