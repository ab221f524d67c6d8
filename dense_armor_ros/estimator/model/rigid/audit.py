"""Whether the efforts are the joints' torques at all, or something that only resembles them.

A fit bends to nearly any effort, with gains that are then wrong. So each joint's effort is tested
on its own against rival readings, by their marginal likelihood under the URDF's prior.
"""

import numpy as np

from ...sample import Array
from ...signals.motion import EFFORT, SLIDING, STILL, VELOCITY, sliding_sign
from ..noise import stuck_share
from ..training_set import TrainingSet
from .gains import root_of
from .grips import GripLog
from .regressor import Regressor, at_rest
from .terms import OWN

FINDINGS = 4
_NO_GRAVITY, _LINKED, _FOREIGN_FRICTION, _WRONG_GAIN = range(FINDINGS)

_SAMPLES = 240
# Times the scale at which the joint's usual torque would be all of its effort.
_SCALES = np.outer([-1.0, 1.0], np.geomspace(0.01, 30.0, 80)).ravel()
# Of the largest: a joint with less gravity than this tells nothing of it.
_HEAVY = 0.25
# Logarithms of likelihood ratios. A gain needs more, since a heavy tool counts against it too.
_DECISIVE, _DECISIVE_FOR_GAIN = 7.0, 20.0
# This much counts against a reading in which gravity is the lesser part of the effort.
_SLIGHT_GRAVITY = 12.0
# A neighbour's friction is decisive once it accounts for this share of all the squared error.
# That includes this share of the joint's own friction, which on one path anything can explain,
# and all of it while the joint is stuck.
_TELLING_SHARE, _OWN_FRICTION = 0.25, 0.15
# A rival whose squared misfit is this many times the noise explains nothing either.
_MOST_MISFIT = 4.0


class Audit:
    def __init__(self, joints: int) -> None:
        self.findings = np.zeros((FINDINGS, joints))
        self.weightless = False
        """Whether the driver takes gravity out of the efforts."""

    @property
    def coupled(self) -> np.ndarray:
        """The joints whose effort has a neighbour's torque or friction in it."""
        torque, friction = np.maximum(self.findings[[_LINKED, _FOREIGN_FRICTION]], 0.0)
        return torque / _DECISIVE + friction / _TELLING_SHARE > 1.0

    @property
    def misjudged(self) -> np.ndarray:
        """The joints whose given gain is far from any that an effort without gravity allows."""
        return self.findings[_WRONG_GAIN] > _DECISIVE_FOR_GAIN

    def examine(
        self,
        joint: int,
        regressor: Regressor,
        data: TrainingSet,
        grips: GripLog,
        own_std: Array,
        gain: float,
        friction: float,
    ) -> None:
        """Judge one joint anew. Its `gain` is 0 unless it is given."""
        step, bodies = -(-data.buffer.size // _SAMPLES), slice(regressor.part.start)
        stored, robust = data.buffer.tables[:, :, ::step], data.robust_weights()[::step]
        tables, no_part = stored.transpose(2, 0, 1).astype(float, "C"), np.zeros(len(robust))
        terms, static = (regressor.terms.of(x, no_part) for x in (tables, at_rest(tables)))
        torque, gravity = (x[:, :, bodies] @ regressor.mean[bodies] for x in (terms, static))
        # An unnamed part is carried one way only, and would pass for a neighbour's friction.
        held, gripping = grips.held(data.buffer.clocks[::step])
        part = held[0] * (terms[:, :, regressor.part] @ regressor.mean[regressor.part])
        torque += part
        effort, robust = tables[:, EFFORT, joint], ~gripping * robust / (robust.max() + 1e-300)
        size, weight = _size(effort) + 1e-30, _size(gravity[joint])
        heavy = weight > _HEAVY * regressor.torque_nm.max()
        others = [k for k in (joint - 1, joint + 1) if 0 <= k < len(torque)]
        linked = np.reshape(
            [sign * torque[k] for k in others for sign in (-1, 1)], (-1, len(effort))
        )
        rivals = torque[joint] + np.vstack([no_part, -gravity[joint], linked])
        scales = _SCALES * size / regressor.torque_nm[joint]
        scales[-1] = 1.0 / gain if gain else scales[-1]

        root = np.sqrt(data.precision(joint, stored, robust))[:, None]
        own, tool = terms[joint, :, -OWN:] * own_std, regressor.tool
        # Where gravity is taken out, that of a tool which the URDF lacks may be too.
        lifted = (terms - static)[joint, :, tool] @ root_of(
            regressor.payload_covariance[tool, tool]
        )
        errors = np.c_[terms[joint, :, bodies] @ regressor.root[bodies], lifted, part[joint]]
        shared = root * errors, root * rivals.T, root[:, 0] * effort, scales
        misfit, volume = _misfits(root * own, *shared)
        foreign = np.column_stack([own, *(size * _friction(tables, joint, k) for k in others)])
        least, samples = misfit.min(), robust.sum() + 1.0
        # Where the noise model is too narrow for every reading, they differ by that much less.
        costs = 0.5 * (misfit / max(least / samples, 1.0) + volume)
        best, plain = costs.min(axis=1), costs[0].argmin()
        # Each further term takes up to three of the squared misfit by chance.
        further = _misfits(root * foreign, *shared)[0].min() + 3 * (foreign.shape[1] - OWN)
        unsure = root[:, 0] * friction * (_OWN_FRICTION + stuck_share(stored[STILL, joint]))
        slight = abs(scales[plain]) * weight < 0.5 * size
        no_gravity = best[0] - best[1] + _SLIGHT_GRAVITY * slight
        explained = np.array([misfit[1].min(), further]) < _MOST_MISFIT * samples
        self.findings[:, joint] = (
            heavy * (no_gravity if explained[0] else -_DECISIVE),
            heavy * explained[1] * (best[:2].min() - best[2:].min(initial=best[0])),
            explained[1] * (least - further) / (least + unsure @ unsure + 1.0),
            heavy * bool(gain) * (costs[1, -1] - best[1]),
        )
        if joint == len(torque) - 1:
            # One joint's spring is not enough.
            evidence = self.findings[_NO_GRAVITY]
            self.weightless = bool(evidence.sum() > _DECISIVE and evidence.min() > -1.0)


def _size(values: Array) -> float:
    return float(np.sqrt(np.mean(values**2)))


def _friction(tables: Array, joint: int, other: int) -> Array:
    """The friction terms of a motor that turns with the other joint, or with both."""
    own, theirs = tables[:, VELOCITY, joint], tables[:, VELOCITY, other]
    both = sliding_sign(np.array([own + theirs, own - theirs]))
    return np.column_stack([tables[:, SLIDING, other], theirs, *both])


def _misfits(
    own: Array, errors: Array, rivals: Array, effort: Array, scales: Array
) -> tuple[Array, Array]:
    """The squared misfit by rival and scale, and each scale's log determinant, where
    `effort = scale * (rival + errors @ z) + own @ w + noise` with all three standard normal."""
    basis, values, _ = np.linalg.svd(own, full_matrices=False)
    shrunk = basis * (1.0 - 1.0 / np.hypot(1.0, values))
    errors, rivals, effort = (x - shrunk @ (basis.T @ x) for x in (errors, rivals, effort))
    values, vectors = np.linalg.eigh(errors.T @ errors)
    across = (errors @ vectors).T
    spread = 1.0 + np.outer(np.abs(values), scales**2)
    along = (across @ effort)[:, None] - (across @ rivals).T[:, :, None] * scales
    whole = effort @ effort - 2.0 * np.outer(effort @ rivals, scales)
    whole += np.outer((rivals**2).sum(axis=0), scales**2)
    return whole - (along**2 * scales**2 / spread).sum(axis=1), np.log(spread).sum(axis=0)
