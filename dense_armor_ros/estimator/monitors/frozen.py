"""Notices efforts that have stopped changing, by how they behaved while the model was learned."""

from itertools import compress

import numpy as np

from ..intake.values import listing
from ..signals.motion import EFFORT, MotionState

# Of the effort: the low-pass comes this close to its input once that has stood for half a second.
_RESOLUTION = 1e-9
_LIVELY_PAUSE_S, _FROZEN_S = 0.5, 1.5


class FrozenMonitor:
    """The intake knows only what it has seen since the start. This is saved with the model.

    Each array has a value for each joint, and a last one for all joints together.
    """

    def __init__(self, joints: tuple[str, ...]) -> None:
        self._joints = joints
        self.longest_s = np.zeros(len(joints) + 1)
        """The longest pauses of sound sensors."""
        self.paused_s = np.zeros(len(joints) + 1)
        self.cause = ""
        self.unproven = False
        """No effort changes. Coarse sensors do that at rest, and then nothing shows they work."""

    def update(self, motion: MotionState, learning: bool) -> None:
        """Take a tick. While `learning`, any pause is taken for a sound sensor's."""
        efforts = zip(motion.raw[EFFORT].tolist(), motion.filtered[EFFORT].tolist(), strict=True)
        still = [abs(now - mean) <= _RESOLUTION * (abs(now) + 1e-3) for now, mean in efforts]
        if not (any(still) or any(self.paused_s.tolist())):
            return
        self.paused_s = (self.paused_s + motion.tick_s) * [*still, all(still)]
        if learning and not motion.restarted:
            np.maximum(self.longest_s, self.paused_s, out=self.longest_s)
        overdue = self.paused_s > _FROZEN_S
        frozen = overdue & (self.longest_s < _LIVELY_PAUSE_S)
        self.unproven, self.cause = bool(overdue[-1]), ""
        if frozen.any():
            self.cause = (
                f"the effort of {listing(list(compress(self._joints, overdue)))} is frozen, "
                "although it varied while the model was learned; check the sensor and the driver"
            )
