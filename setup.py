"""For pip. colcon builds with CMakeLists.txt instead, which also generates the messages."""

from glob import glob

from setuptools import setup

SHARE = "share/dense_armor_ros"

setup(
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/dense_armor_ros"]),
        (SHARE, ["package.xml"]),
        (f"{SHARE}/launch", glob("launch/*.launch.py")),
        (f"{SHARE}/config", glob("config/*.yaml")),
        (f"{SHARE}/config/presets", glob("config/presets/*.yaml")),
    ]
)
