"""Why a description gives no forces, in words."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from .reference import Reference


def why_no_forces(reference: Reference, joints: Sequence[str]) -> str:
    return _finding(reference, joints) or (
        "no gain can be estimated from this motion: give urdf.effort_gains, or move the joints "
        "that carry weight"
    )


def why_rejected(reference: Reference, fits: np.ndarray, joints: Sequence[str]) -> str:
    misfits, fault = list(compress(joints, ~fits)), "they ask for masses far from its own"
    if len(misfits) > len(joints) / 4:
        fault = f"its masses do not explain {', '.join(misfits)}"
    sound = len(misfits) <= len(joints) / 4
    unscaled = reference.audit.weightless and not reference.compensated
    if unscaled or (sound and reference.audit.coupled.any()):
        return _finding(reference, joints)
    causes = [f"{fault}; check its mounting, masses and gains", _finding(reference, joints)]
    return f"the URDF does not fit the efforts: {'; also, '.join(filter(None, causes))}"


def _finding(reference: Reference, joints: Sequence[str]) -> str:
    audit, wrong = reference.audit, reference.contradicted
    if audit.weightless and wrong.any():
        return (
            "the efforts lack gravity, and contradict urdf.effort_gains: check the gain of "
            f"{', '.join(compress(joints, wrong))}, which is 1 if the driver reports N m"
        )
    if audit.weightless and not reference.compensated:
        return (
            "the efforts lack gravity, so no gain can be estimated: give every joint's in "
            "urdf.effort_gains, which is [1.0] if the driver reports N m"
        )
    if audit.coupled.any():
        coupled = ", ".join(compress(joints, audit.coupled))
        return (
            f"an effort is not its joint's alone: that of {coupled} seems coupled to a "
            "neighbour's, as by a linkage, or the URDF's masses there are far off"
        )
    if wrong.any():
        found = zip(compress(joints, wrong), 1.0 / reference.free_scale[wrong], strict=True)
        return (
            "the efforts contradict urdf.effort_gains: by the URDF's masses they are about "
            f"{', '.join(f'{gain:.3g} for {name}' for name, gain in found)}; correct them, or "
            "leave them out to have them estimated"
        )
    if reference.unexplained.any():
        return (
            "the URDF's masses leave a standing torque on "
            f"{', '.join(compress(joints, reference.unexplained))}: a wrong gain or a linkage "
            "would, and if a spring balances the joint, give its gain and list it in "
            "urdf.spring_joints"
        )
    return ""
