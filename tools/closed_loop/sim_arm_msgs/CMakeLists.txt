cmake_minimum_required(VERSION 3.16)
project(sim_arm_msgs)

find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(trajectory_msgs REQUIRED)

# These messages are rare, so a quick build matters more than quick code.
set(CMAKE_BUILD_TYPE None)

rosidl_generate_interfaces(${PROJECT_NAME}
  action/FollowJointTrajectory.action
  msg/ControllerState.msg
  msg/SpeedScalingFactor.msg
  srv/ListControllers.srv
  srv/SwitchController.srv
  DEPENDENCIES trajectory_msgs
)
ament_package()
