"""The residual generator: measured effort less predicted effort, in units of its noise."""

import numpy as np

from ..sample import Array
from ..signals.motion import MotionState, low_pass
from ..signals.residual import Residual, ResidualFilter
from .handover import Handover
from .payload import PayloadModel
from .uncertainty import predictive_variance, uncertainty_in_bands

# A contact score at which an alarm is near.
_ALERT_SCORE = 5.0
# A predictive variance of this many times the noise's, on any joint, is no longer familiar ground.
_UNFAMILIAR_VARIANCE = 16.0


class ResidualGenerator:
    """Predicts with whichever model it is given, and scores what is left of the effort."""

    def __init__(self, joints: int) -> None:
        self.filter = ResidualFilter(joints)
        self.handover = Handover(joints)
        self.predicted = np.zeros(joints)
        self.load_stages = np.zeros((3, joints))
        self.noise = np.ones((2, joints))
        self.uncertainty = np.zeros((2, joints))
        self.scale = np.ones((2, joints))
        self.uncertain = False
        """Whether the model is too unsure of this motion to see a touch."""

    @property
    def load(self) -> Array:
        """The gravity load after the low-pass."""
        return self.load_stages[2]

    @property
    def alert(self) -> bool:
        """Whether an alarm is near or on."""
        return self.filter.contact_score > _ALERT_SCORE

    def update(
        self,
        effort: Array,
        motion: MotionState,
        model: PayloadModel,
        switched: bool,
        codebook_excess: float | None,
    ) -> Residual:
        """The residual at this sample. `switched` says that `model` has just come into force.

        The uncertainty is worked out anew whenever a `codebook_excess` is given.
        """
        if motion.fresh or switched:
            loads = self.load_stages
            loads[1:] = np.dot(low_pass(max(motion.dt, 0.005)), loads)
            self.predicted, loads[0] = model.dynamics.predict(motion.raw)
            noise = model.data.noise.predict(motion.raw, loads[0])
            if motion.restarted:
                loads[1], loads[2] = 0.0, loads[0]
                self.noise = noise
            if codebook_excess is not None:
                self._assess(motion, model, noise[0], codebook_excess)
            # An impact jolts the joints, so its band is judged by the noise of the sample before.
            self.noise[0] = noise[0]
            np.hypot(self.noise, self.uncertainty, out=self.scale)
            self.noise = noise
        residual = effort - self.predicted
        if motion.restarted:
            self.filter.restart(residual)
        return self.filter.update(residual, self.scale, motion.dt)

    def hand_over(self, before: PayloadModel, after: PayloadModel, motion: MotionState) -> None:
        """Another payload has been named."""
        new, old = (model.dynamics.predict(motion.raw).effort for model in (after, before))
        self.handover.begin(new - old)

    def swap(self, model: PayloadModel, motion: MotionState) -> None:
        """Go on as if this model had always been in force."""
        self.filter.restart(model.residual(motion.filtered))
        self.predicted = model.dynamics.predict(motion.raw).effort

    def _assess(
        self, motion: MotionState, model: PayloadModel, noise: Array, codebook_excess: float
    ) -> None:
        variance = predictive_variance(model, motion, self.load, codebook_excess)
        self.uncertain = bool(np.count_nonzero(variance > _UNFAMILIAR_VARIANCE * noise**2))
        # The filters' first sample is noisy, but an alarm must outlast a restart.
        restart = motion.restarted and not self.alert
        uncertainty = uncertainty_in_bands(model, motion, variance, noise, restart)
        np.hypot(uncertainty, self.handover.std, out=self.uncertainty)
        self.handover.fade(self.filter.state[2], motion.tick_s)
