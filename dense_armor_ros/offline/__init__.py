"""Training, scoring, tuning and reports on recordings. Nothing here needs ROS."""
