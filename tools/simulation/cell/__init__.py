"""A geared six-joint arm that picks and places, with the truth about every force on it.

    run = simulate(Cell(seed=3, minutes=2, touches=[Touch("push", 20.0, at="motion")]))
    for sample, label in run: ...

Joints are rigid and touches are prescribed forces. The arm stops only for a clamp.
"""

from .arm import JOINTS, NM_PER_AMPERE, TICK_S, TOUCH_POINTS, build_model
from .robot import Robot, sense
from .run import CellRun, simulate
from .settings import MOMENTS, Cell, Touch
from .urdf import urdf_text

__all__ = [
    "JOINTS",
    "MOMENTS",
    "NM_PER_AMPERE",
    "TICK_S",
    "TOUCH_POINTS",
    "Cell",
    "CellRun",
    "Robot",
    "Touch",
    "build_model",
    "sense",
    "simulate",
    "urdf_text",
]
