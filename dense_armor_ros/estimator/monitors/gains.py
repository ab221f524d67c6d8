"""Notices that some joints' efforts have become a multiple of what the model predicts."""

import numpy as np

from ...compiled import compiled
from ...learners.quantile import quantile
from ..intake.values import listing
from ..sample import Array
from ..signals.motion import EFFORT, SPEED, STANDING_RAD_S, MotionState
from ..signals.residual import Residual

_TICK_S = 0.1
_TICKS, _FEWEST_TICKS, _TICKS_BETWEEN_FITS = 80, 20, 10
_COLUMNS = 4
# In noise scales: a prediction worth comparing with, a median error that is too large, and one
# that is small enough.
_TELLING_Z, _WRONG_Z, _EXPLAINED_Z = 2.0, 3.5, 2.5
_BETTER = 0.4  # share of the error that is left without a gain, or with an offset instead
_LEAST_CHANGE = 1.25  # ratio
# Seconds of motion. A modest gain may be a payload or friction, which is better relearned.
_REVERSED_S, _GAIN_S, _WHILE_ADAPTING_S = 1.0, 8.0, 30.0
_MENDED_S = 2.5


class GainMonitor:
    """Fits one gain to each joint, over its last seconds of sliding.

    A touch or a clamp adds to the effort whatever the prediction does. Only a gain follows the
    prediction as it varies, so nothing is concluded on an arm that stands.
    """

    def __init__(self, joints: tuple[str, ...]) -> None:
        self._joints = joints
        self.cause = ""
        self._gains: dict[int, float] = {}
        self._rows = np.zeros((len(joints), _COLUMNS, _TICKS))
        self._counts = np.zeros(len(joints))
        self._evidence_s = self._mended_s = 0.0
        self._ticks = self._misfits = 0

    def reset(self) -> None:
        """Forget the evidence, since the efforts or the model are no longer those it was about."""
        self.cause, self._gains, self._evidence_s, self._mended_s = "", {}, 0.0, 0.0
        self._rows[:] = self._counts[:] = 0.0

    def update(self, motion: MotionState, residual: Residual, adapting: bool) -> None:
        """Weigh one tick. `cause` is set once the evidence has lasted, until those joints fit."""
        if self.cause:
            self._watch_recovery(motion, residual, motion.tick_s)
        if not motion.moving:
            return
        keep_sliding(self._rows, self._counts, motion.filtered, residual)
        self._ticks += 1
        self._misfits += residual.contact_score > _WRONG_Z
        if self._ticks == _TICKS_BETWEEN_FITS:
            self._conclude(self._fit() if self._misfits else {}, self._ticks * _TICK_S, adapting)
            self._ticks = self._misfits = 0

    def _fit(self) -> dict[int, float]:
        """The changed joints' gains, unless some joint is wrong in another way."""
        gains = {}
        for joint, wrong in enumerate((np.abs(self._rows[:, -1]) > _WRONG_Z).sum(axis=1).tolist()):
            if 2 * wrong < _FEWEST_TICKS:
                continue
            count = min(int(self._counts[joint]), _TICKS)
            gain = _gain(*self._rows[joint, :-1, :count])
            if gain is None and 2 * wrong > count:
                return {}
            if gain is not None and gain != 1.0:
                gains[joint] = gain
        return gains

    def _conclude(self, gains: dict[int, float], elapsed_s: float, adapting: bool) -> None:
        if not gains:
            self._evidence_s = max(self._evidence_s - elapsed_s, 0.0)
            return
        needed_s = _WHILE_ADAPTING_S if adapting else _GAIN_S
        self._evidence_s = min(self._evidence_s + elapsed_s, _WHILE_ADAPTING_S)
        certain = self._evidence_s >= (_REVERSED_S if min(gains.values()) < 0.0 else needed_s)
        if certain and gains.keys() - self._gains.keys():
            self._gains = dict(sorted((self._gains | gains).items()))
            self.cause = _describe({self._joints[i]: gain for i, gain in self._gains.items()})

    def _watch_recovery(self, motion: MotionState, residual: Residual, elapsed_s: float) -> None:
        """A changed joint also fits whenever its effort is near zero, which does not count."""
        joints, gains = list(self._gains), np.array(list(self._gains.values()))
        error, scale = residual.low_band[joints], residual.scale[joints]
        change = (gains - 1.0) * (motion.filtered[EFFORT, joints] - error)
        telling = np.abs(change) > 2.0 * _WRONG_Z * scale
        if telling.any():
            mended = (np.abs(error) < 0.3 * np.abs(change))[telling].all()
            self._mended_s = max(self._mended_s + (1 if mended else -3) * elapsed_s, 0.0)
        if self._mended_s > _MENDED_S and motion.moving:
            self.reset()


@compiled
def keep_sliding(rows: Array, counts: Array, table: Array, residual: Residual) -> None:
    """Add the effort, the error, its scale and `z` to the ring of each joint that slides."""
    columns = np.array([table[EFFORT], residual.low_band, residual.scale, residual.z])
    for joint in np.flatnonzero(table[SPEED] > STANDING_RAD_S):
        rows[joint, :, int(counts[joint]) % _TICKS] = columns[:, joint]
        counts[joint] += 1


def _gain(effort: Array, error: Array, scale: Array) -> float | None:
    """The gain that explains the error: 1 if that is not yet clear, `None` if there is none."""
    predicted = effort - error
    telling = np.abs(predicted) > _TELLING_Z * scale
    if 2 * np.count_nonzero(telling) < _FEWEST_TICKS:
        return 1.0
    gain = quantile(effort[telling] / predicted[telling], 0.5)
    left = np.abs(effort - gain * predicted) / scale
    if quantile(left, 0.5) > _EXPLAINED_Z * max(abs(gain), 1.0):
        return None
    # Not the median, since an offset explains the one direction of friction that is commoner.
    offset = np.abs(error - quantile(error, 0.5)) / scale
    clear = quantile(left, 0.7) < _BETTER * quantile(offset, 0.7)
    return gain if clear and not 1.0 / _LEAST_CHANGE < gain < _LEAST_CHANGE else 1.0


def _describe(gains: dict[str, float]) -> str:
    if reversed_joints := [name for name, gain in gains.items() if gain < 0.0]:
        return f"the effort of {listing(reversed_joints)} has the opposite sign to the model's"
    factor = np.median(list(gains.values()))
    return (
        f"the effort of {listing(list(gains))} is about {factor:.2g} times the model's, "
        "as with another gain or unit"
    )
