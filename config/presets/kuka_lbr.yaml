# KUKA LBR iiwa and Med with lbr_fri_ros2_stack, at its default robot_name of lbr.
# The driver low-passes torque at 10 Hz by default, which blunts impacts. To tell them from pushes,
# weaken the measured_torque filter in its lbr_system_config.yaml.
/**:
  ros__parameters:
    input.topic: /lbr/joint_states
    joints: [lbr_A1, lbr_A2, lbr_A3, lbr_A4, lbr_A5, lbr_A6, lbr_A7]
