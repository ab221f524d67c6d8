"""When a model has seen enough to be believed."""

import numpy as np

from ..sample import Array
from ..signals.motion import CLEAR_TRAVEL_RAD, POSITION, VELOCITY, MotionState, distance

REST_S = 15.0
"""A standstill this long is enough to judge that one pose."""
NEW_PAYLOAD_S = 10.0
"""Motion that a model needs when it starts from another payload's."""
NOISE_ONLY_S = 20.0
"""Motion that is enough when there is only a bias and a noise scale to learn."""

_PAUSE_S = 1.0
_FIRST_TRAVEL_RAD = 0.001
_FIRST_SPEED_RAD_S = 0.01
"""A brisk start has alarmed before it has travelled that far."""


class WarmUp:
    """Counts motion. An arm that has not moved enough is still judged where it stands."""

    def __init__(self, needed_s: float | None = None) -> None:
        self.needed_s = needed_s
        self.share = 1.0
        self.done = False
        self.motion_s = 0.0
        self.rest_pose: Array | None = None
        self.provisional = False
        """The rest pose is only where the arm happened to stand before it had moved."""
        self.needs_motion = False
        """Standing teaches it nothing, since a clamp there would look like its payload."""

    def advance(self, motion: MotionState, elapsed_s: float, most_s: float) -> None:
        """Count time during which the model was learning."""
        if motion.still_s < min(_PAUSE_S, motion.age_s):
            self.motion_s += elapsed_s
        elif motion.still_s < REST_S:
            # A crawling arm looks like a string of short standstills.
            self.motion_s += 0.25 * elapsed_s * (motion.still_s < motion.age_s) * self._may_stand
        elif self._may_stand and not self.covers(motion):
            self.rest_pose = motion.raw[POSITION].copy()
            self.provisional = bool(self.rest_pose.any())
        self.done = self.done or self.progress(most_s) >= 1.0
        self.provisional &= not self.done

    def progress(self, most_s: float) -> float:
        """The motion seen, over that which is needed."""
        return self.motion_s / min(self.needed_s or most_s, self.share * most_s)

    def note_residual(self, motion: MotionState, z: Array) -> None:
        """Give up a provisional pose once the motors drive the arm out of it. A push would move
        the arm against their effort."""
        if self.rest_pose is not None:
            travel = motion.raw[POSITION] - self.rest_pose
            started = np.abs(motion.raw[VELOCITY]).max() > _FIRST_SPEED_RAD_S
            if (started or np.abs(travel).max() > _FIRST_TRAVEL_RAD) and travel.dot(z) > 0.0:
                self.rest_pose, self.provisional = None, False

    @property
    def only_stood(self) -> bool:
        """It can tell a change, but not that nothing pressed from the start. An input without
        positions never shows motion, and does not count."""
        return not self.done and self.rest_pose is not None and any(self.rest_pose.tolist())

    @property
    def _may_stand(self) -> bool:
        return self.done or not self.needs_motion

    def covers(self, motion: MotionState) -> bool:
        """Whether the model can judge this sample."""
        if self.done or self.rest_pose is None:
            return self.done
        return distance(motion.raw[POSITION], self.rest_pose) < CLEAR_TRAVEL_RAD
