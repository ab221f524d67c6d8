"""What the rigid-body fits of all payloads share."""

from typing import Any

import numpy as np

from ...sample import Array
from ..noise import weighted_quantile
from .audit import Audit
from .gains import Evidence, Scales, fit_scales, root_of
from .grips import GripLog
from .regressor import Regressor
from .terms import FRICTION

# How far the friction with another payload, or after a drift, may be from the reference's.
_FRICTION_CHANGE = 0.1
# How far one joint's inertias may be from the shared ones, as a share of the URDF's own doubt.
_DEPARTURE = 0.1

_SETTLED_SAMPLES = 150
_FAR_FROM_URDF = 7.5
_GIVEN_WITHIN = 0.005
_CALIBRATED_WITHIN = 0.015
# A given gain is contradicted this many deviations from the estimate, whose own is at least this.
_CONTRADICTING, _LEAST_DOUBT = 3.0, 0.125
# The estimate for a joint with under this share of the largest torque is vague beyond this share of
# itself. A vague one may be this many times further off than it says.
_LIGHT_SHARE, _LIGHT_KNOWN_WITHIN, _VAGUE_DOUBT = 0.25, 0.3, 3.0


class Reference:
    """The arm as one payload's fit, the `leader`, knows it. It is the prior of all the others."""

    def __init__(self, regressor: Regressor) -> None:
        joints, width = regressor.joints, regressor.width
        self.regressor = regressor
        self.described = regressor.arm.tree.described
        self.leader: Any = None
        self.samples = 0
        """In the leader's last fit."""
        self.weights = np.zeros((joints, width))
        self.covariance = np.zeros((joints, width, width))
        self.kg = 0.0
        """The leader's load, beyond that of the first leader."""
        self.scale, self.scale_std = np.zeros(joints), np.ones(joints)
        self.calibrated_scale, self.calibrated_std = np.zeros(joints), np.zeros(joints)
        """From a payload of known mass. A deviation of zero stands for none."""
        self.given_gains = np.zeros(joints)
        """`urdf.effort_gains`, with zero for one that is to be estimated."""
        self.free_scale, self.free_std = np.zeros(joints), np.ones(joints)
        """As they are estimated without the given gains, to check those."""
        self.contradicted = np.zeros(joints, bool)
        """The given gains that the efforts rule out. No given gain is used then."""
        self.sprung = np.zeros(joints, bool)
        """The joints that need a spring to fit. On one path, a linkage or a wrong gain does too."""
        self.spring_joints = np.zeros(joints, bool)
        """Those of `urdf.spring_joints` whose gain is given. It is taken on trust."""
        self.audit = Audit(joints)
        self.departure = 0.0
        """How far the inertias are from the URDF's, in prior deviations."""
        self.rejected = False
        """The description does not fit, so the learned models predict."""
        self.refitted = False
        """Whether any fit has gone on since the description was last judged."""
        self.grips = GripLog()
        self.held = np.zeros(4)
        """The mass and first moments of the unnamed part that is being excused now."""
        self._scales: tuple[bytes, Scales] | None = None

    def __deepcopy__(self, memo: object) -> "Reference":
        return self

    @property
    def settled(self) -> bool:
        """Whether the leader has seen enough for its verdict to be told."""
        return self.samples >= _SETTLED_SAMPLES

    def judge(self, fits: np.ndarray) -> None:
        """Take the leader's word on each joint. One joint may have a spring or a brake."""
        misfits = np.count_nonzero(self.described & ~fits)
        limit = _FAR_FROM_URDF * (0.9 if self.rejected else 1.0)
        # One joint that is not what it seems bends the inertias and the gains of all.
        misread = self.audit.coupled.any() or (self.audit.weightless and not self.compensated)
        self.rejected = bool(misfits > len(fits) / 4 or self.departure > limit or misread)

    @property
    def compensated(self) -> bool:
        """Whether gravity is modelled as taken out of the efforts. Nothing is then left to estimate
        gains against, so all must be given."""
        return self.audit.weightless and bool(self.gains[self.described].all())

    @property
    def gains(self) -> Array:
        """The given gains, unless any is contradicted."""
        return self.given_gains * (not self.contradicted.any())

    @property
    def unexplained(self) -> np.ndarray:
        """The joints with a standing torque that neither the URDF nor the user accounts for."""
        return self.sprung & ~self.spring_joints

    @property
    def gives_forces(self) -> bool:
        doubtful = self.rejected or self.contradicted.any() or self.unexplained.any()
        return bool(not doubtful and self.samples and self.scales.known.any())

    def check_gains(self, free: Scales) -> None:
        """Compare the given gains with those estimated: all together, and each with the rest."""
        self.free_scale, self.free_std = free.mean, free.std
        given = (self.given_gains != 0.0) & ~self.spring_joints
        ratios = free.mean * self.given_gains
        light = self.regressor.torque_nm < _LIGHT_SHARE * self.regressor.torque_nm.max()
        vague = light & (free.std > _LIGHT_KNOWN_WITHIN * np.abs(free.mean))
        common, known = 1.0, given & free.known & ~vague
        self.contradicted = np.zeros_like(given)
        if known.any():
            precision = 1.0 / (free.own_doubt[known] + _LEAST_DOUBT**2)
            common = weighted_quantile(np.abs(ratios[known]), precision, 0.5)
            doubt = np.hypot(free.common_doubt, 0.5 / np.sqrt(precision.max()))
            self.contradicted = known & (abs(np.log(common)) > _CONTRADICTING * doubt)
        # An estimate that is too vague to give a force can still rule out a gain that is far off.
        rough = _VAGUE_DOUBT * free.std * self.given_gains
        own = np.where(known, np.sqrt(free.own_doubt) * common, rough)
        own = np.hypot(own, _LEAST_DOUBT * common)
        self.contradicted |= given & (np.abs(ratios - common) > _CONTRADICTING * own)

    def abdicate(self) -> None:
        """The leader is gone. Another takes over once it has seen enough."""
        self.leader, self.samples = None, min(self.samples, _SETTLED_SAMPLES)

    def take_over(self, before: "Reference") -> None:
        """Keep what a changed description does not change."""
        self.grips = before.grips
        axes = [
            [b.joint.axis.tolist() for b in r.regressor.arm.tree.bodies] for r in (self, before)
        ]
        if axes[0] == axes[1]:
            self.calibrated_scale[:] = before.calibrated_scale
            self.calibrated_std[:] = before.calibrated_std

    @property
    def scales(self) -> Scales:
        """Given gains count at once, before a fit has taken them up."""
        key = self.scale.tobytes() + self.scale_std.tobytes() + self.gains.tobytes()
        if self._scales is None or self._scales[0] != key:
            self._scales = key, self.with_given(Scales(self.scale, self.scale_std))
        return self._scales[1]

    @property
    def weight_doubt(self) -> float:
        """The relative deviation of the gain that does most of the weighing. Zero without any."""
        scales = self.scales
        joint = (self.regressor.torque_nm * scales.known).argmax()
        return abs(scales.std.item(joint) / scales.mean.item(joint)) if scales.known[joint] else 0.0

    def sources(self) -> list[str]:
        """Where each joint's gain comes from."""
        facts = zip(self.gains, self.calibrated_std, self.scales.known, strict=True)
        return [
            "given"
            if given
            else "calibrated"
            if calibrated
            else "estimated"
            if known
            else "unknown"
            for given, calibrated, known in facts
        ]

    def scale_prior(self, vague_std: Array) -> Scales:
        """What is known of the scales without the URDF's masses or the given gains."""
        std = np.where(self.calibrated_std > 0.0, self.calibrated_std, vague_std)
        return Scales(self.calibrated_scale, std)

    def prior(self, joint: int, mean: Array, covariance: Array) -> tuple[Array, Array]:
        """One joint's inertial weights, given what all joints together say of the inertias."""
        scale, std = self.scale[joint], self.scale_std[joint]
        spread = covariance + _DEPARTURE**2 * self.regressor.covariance
        return scale * mean, (scale**2 + std**2) * spread + std**2 * np.outer(mean, mean)

    def other_covariance(self, joint: int) -> Array:
        """Of another fit's weights about these, apart from its payload."""
        weights = self.weights[joint]
        change = np.zeros_like(weights)
        change[FRICTION] = _FRICTION_CHANGE * np.abs(weights[FRICTION]).max()
        return self.covariance[joint] + np.diag(change**2)

    def weigh(self, evidence: Evidence) -> tuple[Array, Array]:
        """What another fit's payload adds to the inertias, and the covariance of that."""
        regressor, scales = self.regressor, self.scales
        tool, change = regressor.tool, self._change(evidence, self.weights)
        mean, covariance = np.zeros(regressor.inertial), regressor.payload_covariance.copy()
        scale, prior = scales.of_known, covariance[tool, tool]
        information = np.tensordot(scale**2, change.information, 1)
        covariance[tool, tool] = np.linalg.solve(np.eye(10) + prior @ information, prior)
        mean[tool] = covariance[tool, tool] @ (scale @ change.pull)
        return mean, covariance

    def calibrate(self, empty: Array, loads: list[tuple[Evidence, float]]) -> None:
        """Find the scales from what payloads of known mass add to the weights `empty`."""
        regressor = self.regressor
        kilogram = regressor.mean[regressor.part]
        root = root_of(regressor.covariance[regressor.part, regressor.part])
        vague = Scales(np.zeros_like(self.scale), 3.0 * np.hypot(self.scale, self.scale_std))
        precision, total = np.zeros((2, len(self.scale)))
        for evidence, kg in loads:
            change, start = self._change(evidence, empty), self.scale * self.scales.known
            for _ in range(10):
                found = fit_scales(change, kg * kilogram, kg * root, vague, start)[0]
                start = found.mean
            weight = found.known / (found.std**2 + (_CALIBRATED_WITHIN * found.mean) ** 2)
            precision += weight
            total += weight * found.mean
        variance = np.divide(1.0, precision, out=np.zeros_like(total), where=precision > 0.0)
        self.calibrated_scale, self.calibrated_std = total * variance, np.sqrt(variance)

    def _change(self, evidence: Evidence, weights: Array) -> Evidence:
        covariance = [self.other_covariance(joint) for joint in range(len(weights))]
        return evidence.beyond(weights, np.array(covariance), self.regressor.tool)

    def with_given(self, scales: Scales) -> Scales:
        given = self.gains != 0.0
        mean = np.divide(1.0, self.gains, out=scales.mean.copy(), where=given)
        return Scales(mean, np.where(given, _GIVEN_WITHIN * np.abs(mean), scales.std))
