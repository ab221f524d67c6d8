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
  PATTERN "*.so" EXCLUDE
  PATTERN "__pycache__" EXCLUDE
)

# setup.py builds the kernels that have changed, or warns that Cython is missing and builds none.
set(kernels ${CMAKE_CURRENT_BINARY_DIR}/kernels)
file(MAKE_DIRECTORY ${kernels}/lib/${PROJECT_NAME})
add_custom_target(kernels ALL
  COMMAND ${Python3_EXECUTABLE} setup.py -q build_ext
    --build-lib ${kernels}/lib --build-temp ${kernels}/temp
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  VERBATIM
)
install(DIRECTORY ${kernels}/lib/${PROJECT_NAME}/ DESTINATION ${python_dir}/${PROJECT_NAME})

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
