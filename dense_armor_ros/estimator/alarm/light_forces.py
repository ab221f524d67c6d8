"""`contact.ignore_below_n`: the alarm judges only what no light force at the tool explains."""

from dataclasses import replace
from math import hypot

import numpy as np

from ..explain.evidence import CONTACT_SCORE, RECENT_SCORE, SUMMARY
from ..features import Observation, ResidualFeatures
from ..sample import Array
from ..signals.residual import FULL, LOW

# Below this score nothing is near an alarm at any usable threshold.
_NEGLIGIBLE_SCORE = 2.0
_ROUNDS, _NEWTON_STEPS = 8, 6
# What a joint counts while its dead band accounts for it, which only breaks ties.
_WITHIN_BAND = 0.03


def without_light_force(seen: Observation, arm: ResidualFeatures, effect: Array) -> Observation:
    """`effect` has the efforts of the largest force to ignore, in a column for each axis.

    The collision score stays, since an impact is no steady force.
    """
    evidence, residual, load = seen.evidence, arm.residual, arm.load
    if evidence is None or max(evidence[CONTACT_SCORE], seen.held_score) < _NEGLIGIBLE_SCORE:
        return seen
    bands, (_, dead_band, scale) = residual.bands, residual.limits
    z = beyond_force(bands[LOW], dead_band[LOW], scale[LOW], effect)
    held = left = hypot(*z.tolist())
    unit, no_band = arm.bank.model.data.noise.typical, np.zeros(len(z))
    if evidence[CONTACT_SCORE] > residual.low_score:
        left = max(left, hypot(*beyond_force(bands[FULL], dead_band[FULL], scale[FULL], effect)))
    if (stall := arm.generator.stall).latest:
        rest = hypot(*beyond_force(stall.load, no_band, unit, effect))
        left = max(left, stall.latest * rest / hypot(*stall.load / unit))
    if load.remembers:
        possible = np.clip(load.load, bands[LOW] - dead_band[LOW], bands[LOW] + dead_band[LOW])
        held += hypot(*beyond_force(possible, no_band, unit, effect))
    evidence = evidence.copy()
    if left < evidence[CONTACT_SCORE]:
        evidence[RECENT_SCORE] *= left / evidence[CONTACT_SCORE]
        evidence[CONTACT_SCORE], evidence[SUMMARY:] = left, z
    return replace(seen, evidence=evidence, held_score=min(held, seen.held_score))


def beyond_force(residual: Array, dead_band: Array, scale: Array, effect: Array) -> Array:
    """What the best `effect @ x` with `|x| <= 1` leaves beyond the dead band, in noise units.

    Each round solves for the joints that the last one left outside their bands.
    """
    design, gap, band = effect / scale[:, None], residual / scale, dead_band / scale
    left = gap
    best = z = left - np.clip(left, -band, band)
    for _ in range(_ROUNDS):
        outside = np.sign(z)
        weighted = design.T * np.where(outside, 1.0, _WITHIN_BAND**2)
        target = gap - np.clip(left, -band, band)
        left = gap - design @ _within_ball(weighted @ design, weighted @ target)
        z = left - np.clip(left, -band, band)
        best = z if z @ z < best @ best else best
        if best @ best < 1.0 or np.array_equal(np.sign(z), outside):
            break
    return best


def _within_ball(normal: Array, pull: Array) -> Array:
    """Least squares under `|x| <= 1`, by Newton's method on the multiplier (Moré and Sorensen)."""
    values, vectors = np.linalg.eigh(normal)
    along, values = pull @ vectors, np.abs(values) + 1e-9
    for _ in range(_NEWTON_STEPS):
        x = along / values
        size = hypot(*x.tolist())
        if size < 1.001:
            break
        values += (size - 1.0) * size**2 / (x @ (x / values))
    return vectors @ x / max(size, 1.0)
