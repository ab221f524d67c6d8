"""A simulated six-joint arm, for what no public recording shows. Needs MuJoCo."""

from .driver import SENSING
from .physics import JOINTS
from .run import Event, Run
from .scenarios import SCENARIOS, WARM_UP_S, run_scenario

__all__ = ["JOINTS", "SCENARIOS", "SENSING", "WARM_UP_S", "Event", "Run", "run_scenario"]
