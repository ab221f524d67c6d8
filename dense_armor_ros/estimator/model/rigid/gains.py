"""Each joint's effort per newton metre, found from the inertias that all joints share.

A joint's effort is `scale * (terms @ inertias) + own terms`. Gauss-Newton solves for the scales
and the inertias together, on sums over the samples. The URDF's masses, a payload of known mass or
known gains fix the one factor that they have in common.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...sample import Array
from .tree import Tree

_ITERATIONS = 3
_LONGEST_STEP = 0.3
# The common factor is corrected by no more than this share: larger errors are not of its prior.
_MOST_BIAS = 0.07
# A scale that is less sure than this share of itself gives no force.
_KNOWN_WITHIN = 0.45
# A joint's own inertias are as good as free under a prior that is this many times wider.
_LOOSE = 10.0
# Times the lack of fit. The noise scale is generous, and the scales themselves hide some of it.
_OVERDISPERSION = 5.0
_FEWEST_DEGREES = 2.0
# The scales of an arm's first two joints differ by about this share. The efforts rule out another
# unit if they put the first within this many times the second, and this many deviations of it.
_ALIKE, _SAME_UNIT, _AGREEING = 0.3, 3.0, 2.0


@dataclass(frozen=True)
class Evidence:
    """Per joint, a quadratic cost `w @ information @ w - 2 * pull @ w` of its weights."""

    information: Array
    pull: Array

    def weighted(self, shares: Array) -> "Evidence":
        """With each joint's samples counting this much."""
        return Evidence(self.information * shares[:, None, None], self.pull * shares[:, None])

    def beyond(self, mean: Array, covariance: Array, columns: slice) -> "Evidence":
        """The cost of a change to some columns of weights that are otherwise known this well."""
        pull = self.pull - (self.information @ mean[:, :, None])[:, :, 0]
        both = np.concatenate([self.information[:, :, columns], pull[:, :, None]], axis=2)
        both = np.linalg.solve(np.eye(mean.shape[1]) + self.information @ covariance, both)
        return Evidence(both[:, columns, :-1], both[:, columns, -1])

    def without_own_terms(self, own_std: Array) -> "Evidence":
        """The cost of the inertial weights alone, with the own terms at their best."""
        split = self.pull.shape[1] - own_std.shape[1]
        across = self.information[:, :split, split:] * own_std[:, None]
        own = self.information[:, split:, split:] * own_std[:, None] * own_std[:, :, None]
        share = across @ np.linalg.inv(own + np.eye(own_std.shape[1]))
        information = self.information[:, :split, :split] - share @ across.swapaxes(1, 2)
        pull = (share @ (self.pull[:, split:] * own_std)[:, :, None])[:, :, 0]
        return Evidence(information, self.pull[:, :split] - pull)


@dataclass(frozen=True)
class Scales:
    """Effort per newton metre, signed: the inverse of the gains."""

    mean: Array
    std: Array

    @cached_property
    def known(self) -> np.ndarray:
        """Which joints can tell a force."""
        return self.std < _KNOWN_WITHIN * np.abs(self.mean)

    @cached_property
    def of_known(self) -> Array:
        """With zero for the other joints."""
        return self.mean * self.known

    @cached_property
    def common_doubt(self) -> float:
        """The relative deviation that all gains share. It scales a force, and turns it no way."""
        return float((self.std[self.known] / np.abs(self.mean[self.known])).min(initial=1.0))

    @cached_property
    def own_doubt(self) -> Array:
        """Each joint's relative variance beyond that."""
        relative = np.divide(self.std, self.mean, out=np.zeros_like(self.std), where=self.known)
        return np.maximum(relative**2 - self.common_doubt**2, 0.0)


def root_of(covariance: Array) -> Array:
    """A matrix whose product with its transpose is the covariance, which may be singular."""
    values, vectors = np.linalg.eigh(covariance)
    return vectors * np.sqrt(np.maximum(values, 0.0))


def independent_share(
    evidence: Evidence, mean: Array, root: Array, scale: Array, plausible: Array
) -> Array:
    """How much each joint's samples are worth, as in quasi-likelihood: less, the better inertias
    of its own would fit them than the shared ones do.

    A program repeats its errors with its path, so they do not average out. Taken for evidence, they
    would drive the scales up, since a larger scale makes the model more flexible.
    """
    whitened, identity = root.T @ evidence.information @ root, np.eye(root.shape[1])
    pull = (evidence.pull - scale[:, None] * (evidence.information @ mean)) @ root
    loose = np.linalg.inv(whitened + identity / (_LOOSE * plausible[:, None, None]) ** 2)
    rank, shares = (loose * whitened).sum(axis=(1, 2)), np.ones(len(scale))
    for _ in range(_ITERATIONS + 1):
        inverse = np.linalg.inv(np.tensordot(shares * scale**2, whitened, 1) + identity)
        left = pull - scale[:, None] * (whitened @ (inverse @ (shares * scale @ pull)))
        misfit = np.abs(left[:, None] @ loose @ left[:, :, None]).ravel()
        degrees = np.maximum(rank - shares * scale**2 * (whitened * inverse).sum(axis=(1, 2)), 0.0)
        shares = (degrees + _FEWEST_DEGREES) / (_OVERDISPERSION * misfit + _FEWEST_DEGREES)
        shares = np.minimum(shares, 1.0)
    return shares


def with_base_like_shoulder(scales: Scales, signs: Array, tree: Tree) -> Scales:
    """A base whose scale is unknown is taken to have about the drive of the shoulder.

    It carries no weight, and at one reach the arm's inertia cannot be told from its rotor's.
    """
    turning = [body for body in tree.bodies[:2] if body.joint.kind != "prismatic"]
    if len(turning) < 2:
        return scales
    base, shoulder = (body.driver[0] for body in turning)
    mean, std = scales.mean.copy(), scales.std.copy()
    like = signs[base] * abs(mean[shoulder])
    doubt = np.hypot(_ALIKE * like, std[shoulder])
    agree = abs(mean[base] - like) < _AGREEING * np.hypot(std[base], doubt)
    if scales.known[shoulder] > scales.known[base] and agree and std[base] < _SAME_UNIT * abs(like):
        share = std[base] ** 2 / (std[base] ** 2 + doubt**2)
        mean[base], std[base] = mean[base] + share * (like - mean[base]), doubt * np.sqrt(share)
    return Scales(mean, std)


def fit_scales(
    evidence: Evidence, mean: Array, root: Array, prior: Scales, start: Array
) -> tuple[Scales, Array, Array]:
    """The scales, and the mean and covariance of `z`, where the inertias are `mean + root @ z`
    and `z` is standard normal beforehand.

    Scales start at `start`, or where that is zero at what the prior's inertias give.
    """
    information, pull = evidence.information, evidence.pull
    whitened, at_mean = root.T @ information @ root, information @ mean
    cross, white_pull = at_mean @ root, pull @ root
    mean_mean, mean_pull = at_mean @ mean, pull @ mean
    precision, identity = prior.std**-2.0, np.eye(root.shape[1])
    alone = (mean_pull + precision * prior.mean) / (mean_mean + precision)
    scale = np.where(start == 0.0, alone, start)
    for _ in range(_ITERATIONS):
        inverse = np.linalg.inv(np.tensordot(scale**2, whitened, 1) + identity)
        z = inverse @ (scale @ white_pull - scale**2 @ cross)
        slope = cross + whitened @ z
        curvature = np.maximum(mean_mean + (cross + slope) @ z, 0.0)
        gradient = mean_pull + white_pull @ z - scale * curvature + precision * (prior.mean - scale)
        coupling = (scale * prior.std)[:, None] * slope
        reduced = np.diag(1.0 + curvature / precision) - coupling @ inverse @ coupling.T
        std = np.sqrt(np.abs(np.linalg.inv(reduced).diagonal())) * prior.std
        # At the inertias' peak, a joint that carries next to nothing gets a huge scale, which
        # explains its noise at no cost. Integrating them out prevents that, but would shrink
        # the common factor too, so that part of the pull is given back.
        doubt = (whitened * inverse).sum(axis=(1, 2))
        # Likewise a larger common factor makes every error of the URDF look smaller, such as a
        # tool that it lacks. That pull is taken away, which leaves generalised least squares.
        inflation = min(z @ z, _MOST_BIAS * ((scale / std) ** 2).max())
        given_back = (scale**2 @ doubt - inflation) / (scale**2 @ curvature + 1.0)
        gradient += scale * (given_back * curvature - doubt)
        reduced += np.diag(doubt / precision * std**2 / (std**2 + scale**2))
        step = np.linalg.solve(reduced, gradient * prior.std) * prior.std
        longest = _LONGEST_STEP * np.abs(scale) + std
        fitted, scale = scale, scale + step / max(1.0, (np.abs(step) / longest).max())
    return Scales(fitted, std), z, inverse
