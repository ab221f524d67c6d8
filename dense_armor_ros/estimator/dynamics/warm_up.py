"""When a model has seen enough to be believed."""

import numpy as np

from ...learners.state import Stateful
from ..sample import Array
from .signals import CLEAR_TRAVEL_RAD, POSITION, Signals

REST_S = 15.0
"""A standstill this long is enough to judge that one pose."""
NEW_PAYLOAD_S = 10.0
"""Motion that a model needs when it starts from another payload's."""
NOISE_ONLY_S = 20.0
"""Motion that is enough when there is only a bias and a noise scale to learn."""

_PAUSE_S = 1.0


class WarmUp(Stateful):
    """Counts motion. An arm that has not moved enough is still trusted where it stands."""

    def __init__(self, needed_s: float | None = None) -> None:
        self.needed_s = needed_s
        self.share = 1.0
        self.done = False
        self.motion_s = 0.0
        self.rest_pose: Array | None = None

    def advance(self, signals: Signals, elapsed_s: float, most_s: float) -> None:
        """Count time during which the model was learning."""
        if signals.still_s < min(_PAUSE_S, signals.age_s):
            self.motion_s += elapsed_s
        elif signals.still_s < REST_S:
            # A crawling arm looks like a string of short standstills.
            self.motion_s += 0.25 * elapsed_s * (signals.still_s < signals.age_s)
        elif not self.done and not self.trusts(signals):
            self.rest_pose = signals.now[POSITION].copy()
        needed_s = min(self.needed_s or most_s, self.share * most_s)
        self.done = self.done or self.motion_s >= needed_s

    def trusts(self, signals: Signals) -> bool:
        """Whether the model can judge this sample."""
        if self.done or self.rest_pose is None:
            return self.done
        return bool(np.abs(signals.now[POSITION] - self.rest_pose).max() < CLEAR_TRAVEL_RAD)
