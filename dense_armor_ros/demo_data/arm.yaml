/**:
  ros__parameters:
    urdf:
      effort_gains: [10.0, 10.7, 8.46, 9.0, 9.48, 10.12]
      tool_link: flange
      tool_offset: [0.0, 0.15, 0.0]
