"""Which link is touched, and with what force: least squares on each candidate point's Jacobian."""

import math

import numpy as np

from ...sample import Array, Contact
from .arm import Arm
from .gains import Scales
from .tool import UNKNOWN_TOOL_M, outwards
from .wrench import HIDDEN, LOAD_FRICTION, solve_wrenches

# Priors. A force acts on the skin, so it has a moment about the centre line.
_FORCE_N = 60.0
# A second pass takes each component's prior from the first one's size, or a wide prior would
# favour a large force on a short lever over a small one at the tool.
_COMPONENT_SHARE, _SMALL_FORCE_N = 0.7, 15.0
_SKIN_M = 0.015
_SPACING_M = 0.05
_MOST_POINTS = 12
_TOOL_SHARE = 0.3
_NAMED_PROBABILITY = 0.4
# A lower bound leaves out places of this much chance, and this many deviations of the size.
_UNLIKELY, _BOUND_SIGMAS = 0.02, 3.0
# The filters lag a force and flatten a blow. Once this share of it is new, they hide its size.
_SUDDEN = 0.5
_SAME_PLACE_M = 0.2


class ContactLocator:
    """Candidate points lie along each body, and beyond the flange when the tool is not given."""

    def __init__(self, arm: Arm, tool_given: bool) -> None:
        self._arm, tree = arm, arm.tree
        bodies, points, lengths = [], [], []
        for index, body in enumerate(tree.bodies):
            ends = [other.placement[:3, 3] for other in tree.bodies if other.parent == index]
            if index in tree.ends or not ends:
                ends = [tree.tool_point if index == tree.tool else body.tip[1]]
            if index in tree.ends and not (tool_given and index == tree.tool):
                ends = [ends[0] + UNKNOWN_TOOL_M * outwards(ends[0], body.joint.axis)]
            for end in ends:
                length = float(np.linalg.norm(end))
                count = min(int(length / _SPACING_M) + 1, _MOST_POINTS)
                bodies += [index] * count
                points += [end * (step + 0.5) / count for step in range(count)]
                lengths += [(length + _SPACING_M) / count] * count
        self._bodies = np.array([*bodies, tree.tool])
        self._points = np.array([*points, tree.tool_point])
        self._log_prior = np.log(
            [*lengths, sum(lengths) * _TOOL_SHARE if tool_given else _SPACING_M]
        )

    def locate(
        self, position: Array, residual: Array, recent: Array, std: Array, scales: Scales
    ) -> Contact:
        """The contact that explains a residual with these deviations, which was `recent` a moment
        ago. All three are in effort units."""
        places, jacobians = self._arm.jacobians(position, self._bodies, self._points)
        prior = np.tile([_FORCE_N] * 3 + [_SKIN_M * _FORCE_N] * 3, (len(places), 1))
        for again in (True, False):
            mean, variance, evidence = solve_wrenches(
                jacobians, prior, residual, std, scales.of_known, scales.own_doubt
            )
            if again:
                size = np.linalg.norm(mean[:, :3], axis=1, keepdims=True)
                prior[:, :3] = np.maximum(_COMPONENT_SHARE * size, _SMALL_FORCE_N)
                prior[:, 3:] = _SKIN_M * size + 1e-3
        evidence += self._log_prior
        chance = np.exp(evidence - evidence.max())
        chance /= chance.sum()

        body = int(np.bincount(self._bodies, chance).argmax())
        best = int((chance * (self._bodies == body)).argmax())
        near = np.linalg.norm(places - places[best], axis=1) < _SAME_PLACE_M
        probability = min(float(chance[near | (self._bodies == body)].sum()), 1.0)
        force, z = chance @ mean[:, :3], residual / std
        variance = variance[:, :3] + (mean[:, :3] - force) ** 2
        new = 1.0 - float((recent / std) @ z / (z @ z + 1e-12))
        size_doubt = math.hypot(scales.common_doubt, min(new**2, 1.0))
        force_std = np.hypot(np.sqrt(chance @ variance), size_doubt * force)
        hidden = (np.sqrt(chance @ variance) > HIDDEN * (chance @ prior[:, 0])) | (new > _SUDDEN)
        told, sizes = np.where(hidden, np.nan, force), np.linalg.norm(mean[:, :3], axis=1)
        if hidden.any():
            # The shorter the lever, the larger the force, so the least of the likely ones is told.
            order = sizes.argsort()
            least = sizes[order[chance[order].cumsum().searchsorted(_UNLIKELY)]]
            force = force * min(least / (np.linalg.norm(force) + 1e-12), 1.0)
            signal = np.linalg.norm(z * scales.known) + 1e-12
            doubt = math.hypot(1.0 / signal, LOAD_FRICTION, scales.common_doubt)
            force /= 1.0 + _BOUND_SIGMAS * doubt
        tree = self._arm.tree
        return Contact(
            link=tree.bodies[body].joint.child if probability > _NAMED_PROBABILITY else "",
            link_probability=probability,
            point=places[best],
            force=told,
            force_std=force_std,
            felt=force,
            frame=tree.root,
        )
