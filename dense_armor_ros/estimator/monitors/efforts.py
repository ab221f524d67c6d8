"""Whether the efforts can tell of a touch at all."""

from ..model.training_set import TrainingSet
from ..signals.motion import MotionState
from ..signals.residual import Residual
from ..signals.score import ALERT_SCORE
from .brakes import BrakeMonitor
from .frozen import FrozenMonitor
from .mismatch import MismatchMonitor


class EffortMonitors:
    def __init__(self, joints: tuple[str, ...]) -> None:
        self.brakes = BrakeMonitor(joints)
        self.frozen = FrozenMonitor(joints)
        self.mismatch = MismatchMonitor(joints)
        self.fault = ""
        """Why they cannot, or ""."""

    def update(
        self,
        motion: MotionState,
        residual: Residual,
        data: TrainingSet,
        ready: bool,
        adapting: bool,
    ) -> None:
        """Take each sample."""
        if ready:
            self.brakes.update(motion, residual, data.effort_size)
        if motion.tick_s:
            self.frozen.update(motion, learning=not (ready or data.has_prior))
            if ready:
                self.mismatch.update(motion, residual, data.effort_size, adapting or data.young)
        self.fault = (self.mismatch.problem or self.brakes.cause) if ready else ""
        # A drive at its current limit is steady too, and that must alarm.
        if self.frozen.cause and residual.contact_score < ALERT_SCORE:
            self.fault = self.fault or self.frozen.cause
