"""The gains from payloads of known mass, and how well a description fits each joint."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...errors import InputError
from ...signals.motion import EFFORT
from ..payload import PayloadModel
from .stage import UrdfStage, catch_up

_DEVIATIONS, _DOUBT_WORTH_TELLING = 2.0, 0.1


@dataclass(frozen=True)
class JointFit:
    """What the efforts of one joint say of its description."""

    joint: str
    described: bool
    fits: bool
    """The rigid-body model does as well as the learned one, but for errors of the friction."""
    error: float
    """Its mean residual, in effort units."""
    learned_error: float
    effort_spread: float
    """The mean distance of the effort from its median, which is the error of no model."""
    sign: int
    """1, -1 where the effort is reversed, or 0 where the motion does not tell."""
    gain: float | None
    """N m for one unit of effort."""
    gain_std: float | None
    source: str
    """`given`, `calibrated`, `estimated` or `unknown`."""


def joint_fits(stage: UrdfStage) -> list[JointFit]:
    """For the payload that has been seen most. Empty unless the description has been fitted."""
    if not (stage.observer and stage.bank and stage.observer.reference.samples):
        return []
    reference = stage.observer.reference
    model = max(stage.bank.models.values(), key=lambda model: model.data.buffer.size)
    dynamics, effort = stage.adopt(model), model.data.buffer.tables[EFFORT]
    spread = np.abs(effort - np.median(effort, axis=1, keepdims=True)).mean(axis=1)
    scales, described = reference.scales, reference.regressor.arm.tree.described
    known = scales.known & described & (not reference.audit.coupled.any())
    signs = np.where(known, np.sign(scales.mean), dynamics.fit.effort_signs())
    return [
        JointFit(
            name,
            bool(described[j]),
            bool(dynamics.fits[j]),
            float(dynamics.errors[0, j]),
            float(dynamics.errors[1, j]),
            float(spread[j]),
            int(signs[j]),
            float(1.0 / scales.mean[j]) if known[j] else None,
            float(scales.std[j] / scales.mean[j] ** 2) if known[j] else None,
            source if known[j] else "unknown",
        )
        for j, (name, source) in enumerate(zip(stage.joints, reference.sources(), strict=True))
    ]


def gains_caveat(stage: UrdfStage) -> str:
    """What to tell the user while the gains rest on the URDF's masses alone, or else ""."""
    if stage.observer is None or stage.problem or stage.no_forces:
        return ""
    reference = stage.observer.reference
    doubt = _DEVIATIONS * reference.weight_doubt
    if doubt < _DOUBT_WORTH_TELLING or reference.calibrated_std.any() or not reference.settled:
        return ""
    return (
        "the gains are estimated from the URDF's masses, so all forces and masses share an error "
        f"of up to about {doubt:.0%}; give the gain of a joint that carries weight in "
        "urdf.effort_gains, or train with --known-payload"
    )


def calibrate_gains(stage: UrdfStage, masses_kg: Mapping[str, float]) -> None:
    """Calibrate a trained model from named payloads, whose masses are beyond that of no name."""
    if stage.observer is None or stage.bank is None or stage.problem:
        cause = stage.problem or "check it with `inspect --urdf`"
        raise InputError(f"a known payload needs a URDF that fits: {cause}")
    models = stage.bank.models
    for name in masses_kg:
        if name not in models:
            seen = ", ".join(repr(one) for one in models if one) or "none"
            raise InputError(f"no free motion has the payload {name!r}; the recordings name {seen}")
    empty = models[""]
    if any(
        np.array_equal(empty.data.buffer.clocks, model.data.buffer.clocks)
        for name, model in models.items()
        if name
    ):
        raise InputError("a known payload needs motion without it too, with no payload named")
    for name in masses_kg:
        _fit_again(stage, models[name])
    loads = [(stage.adopt(models[name]).fit.evidence, kg) for name, kg in masses_kg.items()]
    reference = stage.observer.reference
    estimated = reference.scales
    reference.calibrate(stage.adopt(empty).fit.weights, loads)
    found = reference.calibrated_std > 0.0
    if not found.any():
        raise InputError("the known payload changes no effort clearly; move it through more poses")
    both = found & estimated.known
    if both.any() and np.median(reference.calibrated_scale[both] / estimated.mean[both]) < 0.0:
        raise InputError("the known payload is lighter than what is held with no payload named")
    for model in sorted(models.values(), key=lambda model: not stage.adopt(model).fit.leads):
        _fit_again(stage, model)


def _fit_again(stage: UrdfStage, model: PayloadModel) -> None:
    catch_up(stage.adopt(model), model)
