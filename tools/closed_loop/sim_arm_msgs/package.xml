<?xml version="1.0"?>
<package format="3">
  <name>sim_arm_msgs</name>
  <version>0.1.0</version>
  <description>
    What the simulated arm needs of control_msgs and controller_manager_msgs, which have no wheels.
    The guard takes each type from the graph, so it treats them alike. Only the Makefile builds it.
  </description>
  <maintainer email="maintainers@users.noreply.densearmorros.example">Densearmorros maintainers</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>
  <buildtool_depend>rosidl_default_generators</buildtool_depend>
  <depend>action_msgs</depend>
  <depend>trajectory_msgs</depend>
  <exec_depend>rosidl_default_runtime</exec_depend>

  <member_of_group>rosidl_interface_packages</member_of_group>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
