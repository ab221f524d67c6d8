cmake_minimum_required(VERSION 3.16)
project(dense_armor_ros)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(std_msgs REQUIRED)

rosidl_generate_interfaces(${PROJECT_NAME}
  msg/Contact.msg
  msg/DriftAlarm.msg
  msg/Incident.msg
  msg/LabelInterval.msg
  msg/StateEstimate.msg
  DEPENDENCIES builtin_interfaces geometry_msgs std_msgs
)

# The message generator already installs a Python package of this name, and a second
# ament_python_install_package is an error. So our modules are added to that package.
ament_get_python_install_dir(python_dir)
install(DIRECTORY ${PROJECT_NAME}/
  DESTINATION ${python_dir}/${PROJECT_NAME}
  PATTERN "*.pyc" EXCLUDE
  PATTERN "__pycache__" EXCLUDE
)
install(DIRECTORY config launch DESTINATION share/${PROJECT_NAME}
  PATTERN "*.pyc" EXCLUDE
  PATTERN "__pycache__" EXCLUDE
)

# bin/ is on PATH, and lib/<package>/ is where `ros2 run` and launch files look.
function(install_command name arguments)
  configure_file(resource/command.py.in commands/${name} @ONLY)
  foreach(destination ${ARGN})
    install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/commands/${name} DESTINATION ${destination})
  endforeach()
endfunction()
install_command(dense-armor-ros "" bin lib/${PROJECT_NAME})
install_command(state_estimator "node" lib/${PROJECT_NAME})

ament_export_dependencies(rosidl_default_runtime)
ament_package()
