<robot name="cell">
  <link name="base" />
  <link name="shoulder">
    <inertial>
      <origin xyz="0 0 0" />
      <mass value="7.778" />
      <inertia ixx="0.0315" iyy="0.0315" izz="0.0219" ixy="0" ixz="0" iyz="0" />
    </inertial>
  </link>
  <joint name="shoulder_pan_joint" type="revolute">
    <parent link="base" />
    <child link="shoulder" />
    <origin xyz="0 0 0.181" rpy="0 0 0" />
    <axis xyz="0 0 1" />
    <limit lower="-6.2832" upper="6.2832" effort="330" velocity="3" />
  </joint>
  <link name="upper_arm">
    <inertial>
      <origin xyz="0 0 0.3065" />
      <mass value="12.93" />
      <inertia ixx="0.4231" iyy="0.4231" izz="0.0364" ixy="0" ixz="0" iyz="0" />
    </inertial>
  </link>
  <joint name="shoulder_lift_joint" type="revolute">
    <parent link="shoulder" />
    <child link="upper_arm" />
    <origin xyz="0 0.176 0" rpy="0 1.5707963267948966 0" />
    <axis xyz="0 1 0" />
    <limit lower="-6.2832" upper="6.2832" effort="330" velocity="3" />
  </joint>
  <link name="forearm">
    <inertial>
      <origin xyz="0 0 0.2855" />
      <mass value="3.87" />
      <inertia ixx="0.1106" iyy="0.1106" izz="0.0109" ixy="0" ixz="0" iyz="0" />
    </inertial>
  </link>
  <joint name="elbow_joint" type="revolute">
    <parent link="upper_arm" />
    <child link="forearm" />
    <origin xyz="0 -0.137 0.613" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-6.2832" upper="6.2832" effort="330" velocity="3" />
  </joint>
  <link name="wrist_1">
    <inertial>
      <origin xyz="0 0.135 0" />
      <mass value="1.96" />
      <inertia ixx="0.0051" iyy="0.0051" izz="0.0055" ixy="0" ixz="0" iyz="0" />
    </inertial>
  </link>
  <joint name="wrist_1_joint" type="revolute">
    <parent link="forearm" />
    <child link="wrist_1" />
    <origin xyz="0 0 0.571" rpy="0 1.5707963267948966 0" />
    <axis xyz="0 1 0" />
    <limit lower="-6.2832" upper="6.2832" effort="330" velocity="3" />
  </joint>
  <link name="wrist_2">
    <inertial>
      <origin xyz="0 0 0.12" />
      <mass value="1.96" />
      <inertia ixx="0.0051" iyy="0.0051" izz="0.0055" ixy="0" ixz="0" iyz="0" />
    </inertial>
  </link>
  <joint name="wrist_2_joint" type="revolute">
    <parent link="wrist_1" />
    <child link="wrist_2" />
    <origin xyz="0 0.135 0" rpy="0 0 0" />
    <axis xyz="0 0 1" />
    <limit lower="-6.2832" upper="6.2832" effort="330" velocity="3" />
  </joint>
  <link name="wrist_3">
    <inertial>
      <origin xyz="0 0.092 0" />
      <mass value="0.202" />
      <inertia ixx="0.00014" iyy="0.0002" izz="0.00014" ixy="0" ixz="0" iyz="0" />
    </inertial>
  </link>
  <joint name="wrist_3_joint" type="revolute">
    <parent link="wrist_2" />
    <child link="wrist_3" />
    <origin xyz="0 0 0.12" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-6.2832" upper="6.2832" effort="330" velocity="3" />
  </joint>
  <joint name="flange_joint" type="fixed">
    <parent link="wrist_3" />
    <child link="flange" />
    <origin xyz="0 0.117 0" rpy="0 0 0" />
  </joint>
  <link name="flange" />
</robot>
