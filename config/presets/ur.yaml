# Universal Robots with ur_robot_driver: 125 Hz on CB3, 500 Hz on e-Series.
# Effort is motor current or torque, depending on the driver's version. Either works, but a model
# learned on one is refused on the other.
/**:
  ros__parameters:
    input.topic: joint_states
    # The driver's tf_prefix goes before each name.
    joints:
      - shoulder_pan_joint
      - shoulder_lift_joint
      - elbow_joint
      - wrist_1_joint
      - wrist_2_joint
      - wrist_3_joint

    # For the guard. The driver starts the scaled controller up to Jazzy, and the plain one later.
    cancel_actions:
      - scaled_joint_trajectory_controller/follow_joint_trajectory
      - joint_trajectory_controller/follow_joint_trajectory
      - passthrough_trajectory_controller/follow_joint_trajectory
      - motion_primitive_forward_controller/motion_sequence
      - trajectory_until_node/execute
      - execute_trajectory
      - move_action
      - sequence_move_group
    # The dashboard's pause stops any motion, and play undoes it. In local mode it may be refused.
    trigger_services: [dashboard_client/pause, servo_node/pause_servo]
    # Not forward_effort_controller or force_mode_controller, which command no position or speed.
    stop_controllers:
      - scaled_joint_trajectory_controller
      - joint_trajectory_controller
      - passthrough_trajectory_controller
      - motion_primitive_forward_controller
      - forward_position_controller
      - forward_velocity_controller
    # No speed_scaling_topic: these controllers overwrite it with the pendant's speed slider.
    # Lower that slider to warm up, and set slow_speed_limit.
