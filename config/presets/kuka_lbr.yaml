# KUKA LBR iiwa and Med with lbr_fri_ros2_stack, at its default robot_name of lbr.
# The driver low-passes torque at 10 Hz by default, which blunts impacts. To tell them from pushes,
# weaken the measured_torque filter in its lbr_system_config.yaml.
/**:
  ros__parameters:
    # The joints are taken from the topic, since their names depend on the driver's version: A1 to
    # A7 on its Humble branch of October 2024, and lbr_A1 to lbr_A7 later. Set joints if a gripper
    # shares the arm's messages.
    input.topic: /lbr/joint_states

    # For the guard.
    cancel_actions:
      - /lbr/joint_trajectory_controller/follow_joint_trajectory
      - /lbr/execute_trajectory
      - /lbr/move_action
    # From Jazzy on. Humble's controller cannot scale: there, set slow_speed_limit.
    speed_scaling_topic: /lbr/joint_trajectory_controller/speed_scaling_input
