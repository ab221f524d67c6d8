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
      - /lbr/sequence_move_group
    trigger_services: [/lbr/servo_node/pause_servo]
    controller_manager: /lbr/controller_manager
    # All of these command positions. Those for torque and wrench are left out.
    stop_controllers:
      - joint_trajectory_controller
      - forward_position_controller
      - lbr_joint_position_command_controller
      - twist_controller
      - admittance_controller
    # From Jazzy on. Humble's controller cannot scale: there, set slow_speed_limit.
    speed_scaling_topic: /lbr/joint_trajectory_controller/speed_scaling_input
