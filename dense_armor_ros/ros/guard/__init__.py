"""The guard: a node in its own process that slows and stops the robot."""
