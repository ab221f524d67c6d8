"""Arms with elastic gears, in four kinds of motion, with pushes, impacts and clamps.

    build = Build(ARMS["ur5"], unit=3)
    for sample, label in simulate(Trial(build, "planner", minutes=2, touch_every_s=4)): ...

Needs MuJoCo, Pinocchio and example-robot-data, whose links the arms have.
"""

from .arms import ARMS, Arm, Build, varied
from .description import urdf_text
from .motions import MOTIONS
from .run import Trial, simulate

__all__ = ["ARMS", "MOTIONS", "Arm", "Build", "Trial", "simulate", "urdf_text", "varied"]
