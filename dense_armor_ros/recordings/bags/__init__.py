"""ROS 2 and ROS 1 bags.

`rosbags` decodes the messages. The containers are walked here, front to back, because its readers
need the index that a crashed recorder never wrote, and hold a ROS 1 bag's whole index in memory.
"""
