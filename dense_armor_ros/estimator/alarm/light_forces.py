"""`contact.ignore_below_n`: the alarm judges only what no light force at the tool explains."""

from dataclasses import replace
from math import hypot

import numpy as np

from ..explain.evidence import CONTACT_SCORE, RECENT_SCORE, SUMMARY
from ..features import Observation, ResidualFeatures
from ..sample import Array
from ..signals.motion import POSITION
from ..signals.residual import FULL, LOW

# Below this score nothing is near an alarm at any usable threshold.
_NEGLIGIBLE_SCORE = 2.0
_ROUNDS, _NEWTON_STEPS = 8, 6
# What a joint counts while its dead band accounts for it, which only breaks ties.
_WITHIN_BAND = 0.03


def without_light_force(seen: Observation, arm: ResidualFeatures, newtons: float) -> Observation:
    """The collision score stays, since an impact is no steady force."""
    evidence, residual, load, tool = seen.evidence, arm.residual, arm.load, arm.urdf.tool
    if evidence is None or tool is None:
        return seen
    if max(evidence[CONTACT_SCORE], seen.held_score) < _NEGLIGIBLE_SCORE:
        return seen
    effects, slack = tool.effects(arm.motion.filtered[POSITION], newtons)
    bands, (_, dead_band, scale) = residual.bands, residual.limits
    by_point = [beyond_force(bands[LOW], dead_band[LOW] + slack, scale[LOW], e) for e in effects]
    z, effect = min(zip(by_point, effects, strict=True), key=lambda pair: pair[0] @ pair[0])
    held = left = hypot(*z)
    unit = arm.bank.model.data.noise.typical
    if evidence[CONTACT_SCORE] > residual.low_score:
        full = beyond_force(bands[FULL], dead_band[FULL] + slack, scale[FULL], effect)
        left = max(left, hypot(*full))
    if (stall := arm.generator.stall).latest:
        rest = min(hypot(*beyond_force(stall.load, slack, unit, one)) for one in effects)
        left = max(left, stall.latest * rest / hypot(*stall.load / unit))
    if load.remembers:
        possible = np.clip(load.load, bands[LOW] - dead_band[LOW], bands[LOW] + dead_band[LOW])
        held += hypot(*beyond_force(possible, slack, unit, effect))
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
