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
