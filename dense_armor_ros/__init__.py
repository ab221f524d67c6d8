"""Contact and collision estimation from joint states.

A colcon build replaces this file with a generated one, so nothing may be defined here.
"""

# Lets a checkout find the `msg` package that colcon generates elsewhere.
__path__ = __import__("pkgutil").extend_path(__path__, __name__)
