"""Our own message types, where they were built, and values in the types of their fields."""

import importlib
import math
from array import array
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from std_msgs.msg import Header

from ..estimator.errors import InputError
from ..estimator.sample import Values
from ..wire.reading import NANOSECONDS, JointMessage
from .session import cause_of

QUEUE = 10

OURS: Any
"""The module with the types of `msg/`, or `None` after a pip install."""
try:
    OURS = importlib.import_module("dense_armor_ros.msg")
except ImportError:
    OURS = None


def seconds(stamp: Time) -> float:
    """Rounded once, as in the recording readers, so that live and offline times are equal."""
    return (stamp.sec * NANOSECONDS + stamp.nanosec) / NANOSECONDS


def header_of(message: JointMessage) -> Header:
    return Header(stamp=Time(sec=message.sec, nanosec=message.nanosec), frame_id=message.frame_id)


def fits_a_stamp(time: float) -> bool:
    return abs(time) < 2**31 - 1


def stamp_of(time: float) -> Time:
    # In two parts, since a float cannot hold the nanoseconds since 1970.
    whole = math.floor(time)
    carry, nanosec = divmod(round((time - whole) * NANOSECONDS), NANOSECONDS)
    return Time(sec=whole + carry, nanosec=nanosec)


def doubles(values: Values | None) -> "array[float]":
    """The type that a `float64[]` field takes without checking each value."""
    return array("d", b"" if values is None else np.asarray(values, float).tobytes())


def check_topic(name: str) -> str:
    """`name`, or `InputError` when ROS would not take it as a topic's name."""
    from rclpy.exceptions import NameValidationException
    from rclpy.expand_topic_name import expand_topic_name
    from rclpy.validate_full_topic_name import validate_full_topic_name

    try:
        validate_full_topic_name(expand_topic_name(name, "node", "/"))
    except (NameValidationException, ValueError, RuntimeError) as error:
        raise InputError(f"{name!r} is not a ROS name: {cause_of(error)}") from None
    return name
