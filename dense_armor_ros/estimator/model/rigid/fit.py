"""One payload's rigid-body model, as a Bayesian linear regression for each joint.

A round sums the samples in slices, finds the gains and the inertias that the joints share, and
then lets each joint's weights depart from those as far as its own efforts ask.
"""

import numpy as np

from ...sample import Array
from ...signals.motion import EFFORT, POSITION
from ..training_set import TrainingSet
from .compensation import Compensation
from .gains import Evidence, Scales, fit_scales, independent_share, with_base_like_shoulder
from .grips import UNWEIGHED_KG
from .reference import Reference
from .terms import COULOMB, LOADED, OWN, ROTOR, STATIC, VISCOUS

# Of one slice, in products: 125 samples of a six-joint arm.
_SLICE_WORK = 125 * 6 * 80**2
_MOST_REPEATS = 14
_ROUNDS_PER_AUDIT = 6
_YOUNG_SAMPLES = 600
_KILOGRAM_WITHIN = 0.5, 2.0

# Prior deviations of a joint's own terms, as shares of its root mean square effort.
_OWN_STD = np.array([0.05, 0.03, 0.03, 0.3, 1.0, 0.3, 1.0, 1.0, 0.1, 0.1])
_LEAST_SIZE = 0.1  # Of the arm's effort.
_VAGUE_SCALE = 3.0
_LEAST_CARRIED = 0.1  # Of a joint's torque over all poses.
_MAIN_JOINT = 0.25
# Cables and offsets hold up less than this share of a main joint's effort, or of half the arm's.
_SPRING_SHARE = 0.3
_TYPICAL_RAD_S = 0.3
_TELLING_FRICTION = 4.0
# The independent samples that a joint is worth if it has never turned.
_STUCK_SAMPLES = 2.0
# The arm is not quite rigid, so the samples narrow the weights as if they were this many times
# fewer. What they do not tell at all keeps the prior's doubt.
_UNMODELLED = 3.0


class RigidFit:
    """The weights of the `Regressor`'s terms, in effort units."""

    def __init__(self, reference: Reference) -> None:
        joints, width = reference.weights.shape
        self.reference = reference
        self.weights = np.zeros((joints, width))
        self.covariance = np.zeros((joints, width, width))
        self.kg = 0.0
        """Its load, on the scale of `Reference.kg`."""
        self.compensation = Compensation(reference)
        self._slice = min(max(_SLICE_WORK // (joints * width**2), 20), 125)
        self.rounds = 0
        self.step = 0
        self.samples = 0
        """Of this round."""
        self.repeats, self._seen = 0, 0.0
        """Rounds on the very same samples."""
        self.inertias = np.zeros_like(reference.regressor.mean)
        """What all joints share. Unless this fit leads, only what it adds to the reference."""
        self.inertia_covariance = reference.regressor.payload_covariance.copy()
        self.own_std = np.ones((joints, OWN))
        self.information = np.zeros((joints, width, width))
        self.pull = np.zeros((joints, width))
        self.by_sample = np.zeros((2 * joints + 2, 0))
        """Each joint's residual, each joint's load, and what the sample says of a part's mass."""

    @property
    def leads(self) -> bool:
        """Whether this fit is the reference."""
        return self.reference.leader is self

    @leads.setter
    def leads(self, leads: bool) -> None:
        if leads:
            self.reference.leader = self

    @property
    def steps_per_round(self) -> int:
        return -(-self.samples // self._slice) + len(self.weights) + 2

    @property
    def evidence(self) -> Evidence:
        """The sums of this round, which are whole between two rounds."""
        return Evidence(self.information, self.pull)

    @property
    def residual(self) -> Array:
        """On the buffer's first samples, under the weights that this round began with."""
        return self.by_sample[: len(self.weights)]

    @property
    def load(self) -> Array:
        """The size of the rigid-body effort on the same samples."""
        return self.by_sample[len(self.weights) : -2]

    def fork(self) -> "RigidFit":
        """A fit for another payload, which begins as this one and has the reference as prior."""
        child = RigidFit(self.reference)
        child.weights[:], child.kg, child.rounds = self.weights, self.kg, min(self.rounds, 1)
        child.compensation.tool[:] = self.compensation.tool
        child.compensation.applies[:] = self.compensation.applies
        for joint, covariance in enumerate(child.covariance):
            covariance[:] = child._prior(joint)[1]
        return child

    def begin_again(self) -> None:
        """What the fit rests on has changed. The next round ends with an audit."""
        self.step = self.repeats = 0
        self.rounds = min(self.rounds, 1)

    def refit(self, data: TrainingSet) -> bool:
        """Do the next step. Returns whether it ended a round."""
        if self.step == 0:
            seen = float(data.buffer.clocks @ data.buffer.sample_weights)
            self.repeats, self._seen = (self.repeats + 1) * (seen == self._seen), seen
        if self.repeats >= _MOST_REPEATS * (2 if self.reference.grips.rows.size else 1):
            return self._idle()
        if self.step == 0 or self.samples > data.buffer.size:
            self.step, self.samples = 0, data.buffer.size
            self.information[:] = self.pull[:] = 0.0
            self.by_sample = np.zeros((len(self.by_sample), self.samples))
        step, slices = self.step, -(-self.samples // self._slice)
        self.step += 1
        if step < slices:
            self._add(data, slice(step * self._slice, min(self.step * self._slice, self.samples)))
        elif step == slices:
            self._fit_shared(data)
        elif (joint := step - slices - 1) < len(self.weights):
            self._fit_joint(joint)
        else:
            self._finish(data)
        return self.step == 0

    def _idle(self) -> bool:
        """Training goes on for the learned model long after this fit has converged."""
        self.step = (self.step + 1) % self.steps_per_round
        return self.step == 0

    def _add(self, data: TrainingSet, part: slice) -> None:
        regressor, tables = self.reference.regressor, data.buffer.tables[:, :, part]
        held, standing = self.reference.grips.held(data.buffer.clocks[part])
        kg, moments = held[0], slice(regressor.part.start + 1, regressor.part.start + 4)
        by_sample = tables.transpose(2, 0, 1).astype(float, "C")
        terms = regressor.terms.of(by_sample, self.kg + kg)
        effort, robust = tables[EFFORT].astype(float), data.robust_weights()[part]
        effort -= self.reference.scale[:, None] * (terms[:, :, moments] * held[1:].T).sum(axis=2)
        if self.reference.compensated:
            effort += self.compensation.of(by_sample)
        precision = np.array([data.precision(j, tables, robust) for j in range(len(effort))])
        weights = self.weights[:, :, None]
        rigid, per_kg, own = (
            (terms[:, :, columns] @ weights[:, columns])[:, :, 0]
            for columns in (slice(regressor.part.start), regressor.part, slice(-OWN, None))
        )
        residual = effort - rigid - own
        information = (precision * per_kg**2).sum(axis=0)
        pull = (precision * per_kg * residual).sum(axis=0)
        kg = np.where(standing, pull / (information + UNWEIGHED_KG**-2), kg)
        terms[:, :, regressor.part] *= kg[:, None]
        self.by_sample[:, part] = np.vstack(
            [residual - kg * per_kg, np.abs(rigid + kg * per_kg), information, pull]
        )
        # A mass fitted to one sample would only teach the model its own errors.
        precision *= np.where(standing & data.movers().any(), 0.01, 1.0)
        weighted = (terms * precision[:, :, None]).swapaxes(1, 2)
        self.information += weighted @ terms
        self.pull += (weighted @ effort[:, :, None])[:, :, 0]

    def _fit_shared(self, data: TrainingSet) -> None:
        reference, regressor = self.reference, self.reference.regressor
        if not self.leads and self.samples > 2 * reference.samples:
            reference.leader, reference.kg = self, self.kg
        if not self.leads:
            self.inertias, self.inertia_covariance = reference.weigh(self._telling(data))
            self.kg = reference.kg + self.inertias.item(regressor.tool.start)
            return
        effort = data.buffer.tables[EFFORT].astype(float)
        size = np.sqrt((effort**2).mean(axis=1)) + 1e-12
        self.own_std = size[:, None] * _OWN_STD
        # A wrist that has hardly turned has shown nothing of its friction.
        self.own_std[:, ROTOR:] += _LEAST_SIZE * data.arm_size[:, None] * _OWN_STD[ROTOR:]
        # A spring or a sensor's offset may be far larger than usual, if the efforts insist.
        self.own_std[:, :3] = np.hypot(self.own_std[:, :3], self.weights[:, STATIC])
        vague = _VAGUE_SCALE * self._plausible_scale(size)
        evidence = self._telling(data).without_own_terms(self.own_std)
        prior, signs = reference.scale_prior(vague), self.effort_signs()
        mean, root = regressor.mean, regressor.root

        def fitted(prior: Scales, before: Array) -> tuple[Scales, Array, Array, Array]:
            start = np.where(
                prior.known, prior.mean, np.where(signs * before < 0.0, -before, before)
            )
            shares = independent_share(evidence, mean, root, start, vague)
            return *fit_scales(evidence.weighted(shares), mean, root, prior, start), shares

        if reference.given_gains.any() and not reference.audit.weightless:
            reference.check_gains(fitted(prior, reference.free_scale)[0])
        before = reference.free_scale if reference.contradicted.any() else reference.scale
        scales, departure, covariance, shares = fitted(reference.with_given(prior), before)
        scales = with_base_like_shoulder(scales, signs, regressor.arm.tree)
        reference.scale, reference.scale_std = scales.mean, scales.std
        self.inertias = mean + root @ departure
        self.inertia_covariance = root @ covariance @ root.T
        # A wrong description misfits, and so discounts the very samples that speak against it.
        share = np.average(shares, weights=regressor.torque_nm)
        reference.departure = float(np.sqrt(departure @ departure / share))

    def _plausible_scale(self, effort_size: Array) -> Array:
        """At which the URDF's torques would be the whole effort. A joint may carry far less here
        than over all poses, and too narrow a prior for its scale would shrink those of all."""
        regressor, information = self.reference.regressor, self.information
        squares = information[:, :-OWN, :-OWN] @ regressor.mean @ regressor.mean
        carried = np.sqrt(np.abs(squares) / (information[:, -OWN, -OWN] + 1e-300))
        usual = regressor.torque_nm
        most = effort_size / np.clip(carried, _LEAST_CARRIED * usual, usual)
        return np.clip(np.abs(self.reference.scale), effort_size / usual, most)

    def _telling(self, data: TrainingSet) -> Evidence:
        """What the joints tell of the inertias. One that has never turned may be held by its
        friction, an error that no number of samples averages out."""
        share = min(_STUCK_SAMPLES / data.buffer.sample_weights.sum(), 1.0)
        return self.evidence.weighted(np.where(data.movers(), 1.0, share))

    def audit(self, joint: int, data: TrainingSet) -> None:
        """Now and then, test what the leader's efforts are."""
        reference = self.reference
        if self.leads and self.rounds % _ROUNDS_PER_AUDIT == 2 and data.movers().any():
            own_std = _OWN_STD * (data.effort_size[joint] + 1e-12)
            before, gain = reference.audit.weightless, reference.given_gains[joint]
            friction = self.friction()[0][joint]
            reference.audit.examine(
                joint, reference.regressor, data, reference.grips, own_std, gain, friction
            )
            self.repeats *= before == reference.audit.weightless
            if reference.audit.weightless:
                reference.contradicted = reference.audit.misjudged

    def sprung(self, joint: int, data: TrainingSet) -> bool:
        """Whether much of a main joint's effort is put down to a spring, and not to the masses."""
        torque_nm, tables = self.reference.regressor.torque_nm, data.buffer.tables[:, joint]
        minor = torque_nm[joint] < _MAIN_JOINT * torque_nm.max()
        if minor or self.reference.compensated or not data.movers().any():
            return False
        offset, sine, cosine = self.weights[joint, STATIC].tolist()
        spring = offset + sine * np.sin(tables[POSITION]) + cosine * np.cos(tables[POSITION])
        effort = max(np.abs(tables[EFFORT]).mean(), 0.5 * data.arm_size[joint])
        return bool(np.abs(spring).mean() > _SPRING_SHARE * effort)

    def effort_signs(self) -> Array:
        """Friction opposes the motion, so where it is clear it tells the sign of the effort."""
        friction, variance = self.friction()
        return np.sign(friction) * (friction**2 > _TELLING_FRICTION**2 * variance)

    def friction(self) -> tuple[Array, Array]:
        """Each joint's, at a typical speed, and the variance of that."""
        unloaded, per_load = np.zeros((2, self.weights.shape[1]))
        unloaded[COULOMB], unloaded[VISCOUS], per_load[LOADED] = 1.0, _TYPICAL_RAD_S, 1.0
        # It is best known at the load that the joint has mostly carried.
        across = self.covariance @ per_load
        load = np.maximum(-(across @ unloaded) / (across @ per_load + 1e-300), 0.0)
        typical = unloaded + load[:, None] * per_load
        friction = (self.weights * typical).sum(axis=1)
        return friction, np.einsum("ja,jab,jb->j", typical, self.covariance, typical)

    def _prior(self, joint: int) -> tuple[Array, Array]:
        if self.leads:
            mean = np.zeros(self.weights.shape[1])
            prior = np.diag(np.append(mean[:-OWN], self.own_std[joint] ** 2))
        else:
            mean, prior = (
                self.reference.weights[joint].copy(),
                self.reference.other_covariance(joint),
            )
        inertias, covariance = self.reference.prior(joint, self.inertias, self.inertia_covariance)
        mean[:-OWN] += inertias
        prior[:-OWN, :-OWN] += covariance
        return mean, prior

    def _fit_joint(self, joint: int) -> None:
        mean, prior = self._prior(joint)
        information = self.information[joint]
        self.compensation.applies[joint] = self.reference.compensated
        # In units of the prior's deviations, so that the effort's unit cannot matter.
        std = np.sqrt(prior.diagonal()) + 1e-150
        units = np.outer(std, std)
        prior = prior / units
        gain, identity = prior @ (information * units), np.eye(len(mean))
        pull = prior @ (std * (self.pull[joint] - information @ mean))
        self.weights[joint] = mean + std * np.linalg.solve(identity + gain, pull)
        covariance = np.linalg.solve(identity + gain / _UNMODELLED, prior)
        self.covariance[joint] = 0.5 * (covariance + covariance.T) * units

    def _finish(self, data: TrainingSet) -> None:
        reference, regressor = self.reference, self.reference.regressor
        if self.rounds:
            clocks, young = data.buffer.clocks[: self.samples], data.buffer.added < _YOUNG_SAMPLES
            kg = reference.grips.refit(clocks, self.by_sample[-2], self.by_sample[-1], young)
            self.weights[:, regressor.tool] += kg * self.weights[:, regressor.part]
        if reference.compensated:
            self.compensation.refit(data, self.weights)
        if self.leads:
            self._restore_kilogram()
            reference.weights[:], reference.covariance[:] = self.weights, self.covariance
            reference.samples = self.samples
        self.step, self.rounds = 0, self.rounds + 1

    def _restore_kilogram(self) -> None:
        """Move the factor that the fit found for all parts from the weights into their masses."""
        reference, part = self.reference, self.reference.regressor.part
        factor = np.clip(self.inertias[part.start], *_KILOGRAM_WITHIN)
        self.weights[:, part] /= factor
        if self.rounds:
            # The masses have just been weighed again, with the weights that this round began with.
            old, new = reference.weights[:, part], self.weights[:, part]
            felt = (self.information[:, part, part] @ new[:, :, None])[:, :, 0]
            factor = ((felt * old).sum() + 1.0) / ((felt * new).sum() + 1.0)
        reference.grips.rescale(float(np.clip(factor, *_KILOGRAM_WITHIN)))
