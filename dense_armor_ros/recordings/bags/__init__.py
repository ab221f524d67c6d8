"""ROS 2 and ROS 1 bags.

The containers are walked here, front to back, because the readers of `rosbags` need the index that
a crashed recorder never wrote, and hold a ROS 1 bag's whole index in memory.
"""
