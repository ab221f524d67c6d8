"""When a model has seen enough to be believed."""

import numpy as np

from ..sample import Array
from ..signals.motion import CLEAR_TRAVEL_RAD, POSITION, MotionState

REST_S = 15.0
"""A standstill this long is enough to judge that one pose."""
NEW_PAYLOAD_S = 10.0
"""Motion that a model needs when it starts from another payload's."""
NOISE_ONLY_S = 20.0
"""Motion that is enough when there is only a bias and a noise scale to learn."""

_PAUSE_S = 1.0


class WarmUp:
    """Counts motion. An arm that has not moved enough is still judged where it stands."""

    def __init__(self, needed_s: float | None = None) -> None:
        self.needed_s = needed_s
        self.share = 1.0
        self.done = False
        self.motion_s = 0.0
        self.rest_pose: Array | None = None

    def advance(self, motion: MotionState, elapsed_s: float, most_s: float) -> None:
        """Count time during which the model was learning."""
        if motion.still_s < min(_PAUSE_S, motion.age_s):
            self.motion_s += elapsed_s
        elif motion.still_s < REST_S:
            # A crawling arm looks like a string of short standstills.
            self.motion_s += 0.25 * elapsed_s * (motion.still_s < motion.age_s)
        elif not self.done and not self.covers(motion):
            self.rest_pose = motion.raw[POSITION].copy()
        needed_s = min(self.needed_s or most_s, self.share * most_s)
        self.done = self.done or self.motion_s >= needed_s

    def covers(self, motion: MotionState) -> bool:
        """Whether the model can judge this sample."""
        if self.done or self.rest_pose is None:
            return self.done
        return bool(np.abs(motion.raw[POSITION] - self.rest_pose).max() < CLEAR_TRAVEL_RAD)
