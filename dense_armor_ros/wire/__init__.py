"""Joint states, read from the bytes that DDS carries and bags keep.

Conversion to message objects costs more than estimating the state does. The bytes are
plain CDR: four that give the byte order, and then the fields, each aligned to its size from there
on. A string or a sequence begins with its length. ROS 1 has no padding, and a counter for a prefix.
"""
