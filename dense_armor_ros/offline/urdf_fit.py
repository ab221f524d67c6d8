"""How well a URDF fits a recording, in words and as a table."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..estimator import InputError, StateEstimator
from ..estimator.urdf import JointFit, gains_caveat, joint_fits
from ..recordings import Recording
from .progress import progress
from .tables import Table, printable, wrapped
from .training import train

_SIGNS = {1: "+", -1: "reversed", 0: "?"}


@dataclass(frozen=True)
class UrdfFit:
    fits: bool
    problem: str
    """Why the learned model is used instead, or ""."""
    joints: list[JointFit]
    caveat: str = ""
    """How far estimated gains leave forces and masses in doubt, or why there are none."""

    @classmethod
    def of(cls, estimator: StateEstimator) -> "UrdfFit":
        joints, problem = joint_fits(estimator.urdf), estimator.urdf.problem
        caveat = estimator.urdf.no_forces and f"there are no forces, as {estimator.urdf.no_forces}"
        caveat = caveat or gains_caveat(estimator.urdf)
        return cls(bool(joints) and not problem, problem, joints, caveat)

    def as_text(self) -> str:
        if not self.joints:
            return wrapped(f"The URDF is not used: {printable(self.problem)}.")
        header = (
            "joint",
            "fits",
            "sign",
            "gain from",
            "N m per effort",
            "error",
            "learned",
            "none",
        )
        notes = [
            "The last columns are the mean error of the rigid-body model, of the learned model, "
            "and of no model, in effort units.",
            "The URDF fits." if self.fits else f"The URDF is not used: {printable(self.problem)}.",
            *self._caveats(),
        ]
        table = Table(header, [_row(joint) for joint in self.joints], text_columns=4)
        return "\n\n".join([str(table), *map(wrapped, notes)])

    def gains_text(self) -> str:
        """For `train`."""
        by_source: dict[str, list[str]] = {}
        for joint in self.joints:
            gain = "" if joint.gain is None else f" {joint.gain:.4g}"
            by_source.setdefault(joint.source, []).append(printable(joint.joint) + gain)
        parts = (f"{source}: {', '.join(joints)}" for source, joints in by_source.items())
        gains = f"Gains in N m per unit of effort, {'; '.join(parts)}"
        return "\n".join(map(wrapped, [gains, *self._caveats()]))

    def _caveats(self) -> list[str]:
        return [f"Note: {self.caveat}."] if self.caveat else []


def check_urdf(recording: Recording, parameters: Mapping[str, Any]) -> UrdfFit:
    """Fit both models to a recording's free motion, and compare them."""
    try:
        return UrdfFit.of(train([recording], parameters, progress=progress, keep_misfit=True))
    except InputError as error:
        return UrdfFit(False, str(error), [])


def _row(joint: JointFit) -> tuple[str, ...]:
    fits = "not in the URDF" if not joint.described else "yes" if joint.fits else "no"
    gain = "" if joint.gain is None else f"{joint.gain:.4g} +- {joint.gain_std:.2g}"
    errors = (f"{error:.3g}" for error in (joint.error, joint.learned_error, joint.effort_spread))
    return joint.joint, fits, _SIGNS[joint.sign], joint.source, gain, *errors
