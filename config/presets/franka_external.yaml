# Franka Research 3 with franka_ros2, on the robot's own estimate of external torque.
# No dynamics are learned, so the load set in the robot must be right.
/**:
  ros__parameters:
    input.topic: franka_robot_state_broadcaster/external_joint_torques
    features.type: external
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
