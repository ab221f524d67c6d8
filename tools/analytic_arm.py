"""A quick simulated arm with any number of joints, for tests and benchmarks.

It has exact gravity, friction, rotor inertia and noise, and follows its path whatever touches it.
More than seven joints make further arms. `tools.simulation` is the realistic one.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dense_armor_ros.estimator import JointSample

Array = NDArray[np.float64]

_LENGTHS_M = (0.15, 0.3, 0.15, 0.3, 0.1, 0.1, 0.1)
_MASSES_KG = (3.0, 3.0, 2.0, 2.0, 1.0, 0.7, 0.5)
_FRICTION_NM = (1.2, 1.2, 0.8, 0.8, 0.3, 0.3, 0.2)
_MOVE_S, _PAUSE_S = 2.5, 0.5
_GRAVITY = 9.81


@dataclass
class Stretch:
    """Samples by rows. Add to `effort` to touch the arm, and say so in `labels`."""

    time: Array
    position: Array
    velocity: Array
    effort: Array
    jacobian: Array
    """Of the first arm's tip, shape (samples, joints, 3)."""
    labels: list[str]
    payloads: list[str | None]

    def during(self, start: float, end: float) -> NDArray[np.bool_]:
        return (self.time >= start) & (self.time < end)

    def apply(self, force_n: Array, size: Array, label: str | None = None) -> None:
        """Apply a force to the tip, scaled by `size` at each sample."""
        self.effort -= (self.jacobian * np.reshape(force_n, (-1, 1, 3))).sum(axis=2) * size[:, None]
        if label:
            for row in np.flatnonzero(size > 0.05):
                self.labels[row] = label

    def push(
        self,
        start: float,
        end: float,
        force_n: tuple[float, float, float] = (30.0, 20.0, -15.0),
        rise_s: float = 0.3,
        label: str = "contact",
    ) -> None:
        size = np.clip(np.minimum(self.time - start, end - self.time) / rise_s, 0.0, 1.0)
        self.apply(np.array(force_n), size, label)

    def touch_link(self, link: int, force_n: Array, size: Array, label: str) -> None:
        """Like `apply`, at the end of a link of the first arm. The first link is 1."""
        rows = size > 0.0
        jacobian = _statics(self.position[rows, :link])[1]
        self.effort[rows, :link] -= jacobian @ force_n * size[rows, None]
        for row in np.flatnonzero(size > 0.05):
            self.labels[row] = label

    def strike(self, start: float) -> None:
        self.push(start, start + 0.04, (90.0, 60.0, -40.0), rise_s=0.01, label="collision")

    def drag(self, start: float, end: float, force_n: float = 30.0) -> None:
        tip = np.einsum("sjk,sj->sk", self.jacobian, self.velocity)
        against = -force_n * tip / (np.linalg.norm(tip, axis=1, keepdims=True) + 1e-9)
        self.apply(against, np.clip((self.time - start) / 0.3, 0, 1) * (self.time < end), "contact")

    def carry(self, mass_kg: float, held: NDArray[np.bool_], name: str | None = None) -> None:
        self.apply(np.array([0.0, 0.0, -_GRAVITY * mass_kg]), held.astype(float))
        if name:
            self.payloads = [name if holding else "" for holding in held]

    def __iter__(self) -> Iterator[tuple[JointSample, str]]:
        names = tuple(f"joint{i + 1}" for i in range(self.effort.shape[1]))
        columns = self.time, self.effort, self.position, self.velocity
        rows = zip(*(each.tolist() for each in columns), self.payloads, self.labels, strict=True)
        for time, effort, position, velocity, payload, label in rows:
            yield JointSample(time, names, effort, position, velocity, payload=payload), label


def stretch(
    seconds: float,
    joints: int = 7,
    seed: int = 0,
    rate_hz: float = 100.0,
    reach_rad: float = 1.2,
    pause_s: float = _PAUSE_S,
    stops_at: float = np.inf,
    stations: int = 0,
) -> Stretch:
    """Moves between random poses, with a pause after each; none starts after `stops_at`.

    With `stations` it is a program, which goes round that many poses, the same for every seed.
    """
    random = np.random.default_rng(seed)
    time = np.arange(round(seconds * rate_hz)) / rate_hz
    period = _MOVE_S + pause_s
    poses = 0.6 + random.uniform(-reach_rad, reach_rad, (int(seconds / period) + 2, joints))
    if stations:
        fixed = np.random.default_rng(0).uniform(-reach_rad, reach_rad, (stations, joints))
        poses = 0.6 + np.resize(fixed, poses.shape) + random.normal(0.0, 0.02, poses.shape)
    if stops_at < seconds:
        poses[int(np.ceil(stops_at / period)) :] = poses[int(np.ceil(stops_at / period))]
    move = (time // period).astype(int)
    u = np.minimum(time % period / _MOVE_S, 1.0)[:, None]
    way = poses[move + 1] - poses[move]
    position = poses[move] + way * u**3 * (10 - 15 * u + 6 * u * u)
    velocity = way * 30 * (u * (1 - u)) ** 2 / _MOVE_S
    acceleration = way * 60 * u * (1 - u) * (1 - 2 * u) / _MOVE_S**2

    arms = [_statics(position[:, first : first + 7]) for first in range(0, joints, 7)]
    jacobian = np.zeros((len(time), joints, 3))
    jacobian[:, :7] = arms[0][1]
    friction = np.resize(_FRICTION_NM, joints)
    effort = np.hstack([gravity for gravity, _ in arms])
    effort += friction * (np.tanh(velocity / 0.01) + velocity + acceleration)
    effort += 0.15 * friction * random.standard_normal(effort.shape)
    velocity = velocity + 2e-4 * random.standard_normal(effort.shape)
    count = len(time)
    return Stretch(time, position, velocity, effort, jacobian, ["free"] * count, [None] * count)


def _statics(position: Array) -> tuple[Array, Array]:
    """Gravity torques and the tip's Jacobian. Axes alternate along and across the links."""
    samples, joints = position.shape
    frame = np.broadcast_to(np.eye(3), (samples, 3, 3))
    axes, origins = [], [np.zeros((samples, 3))]
    for joint in range(joints):
        axis, a, b = (1, 2, 0) if joint % 2 or joints == 1 else (2, 0, 1)
        turn = np.zeros((samples, 3, 3))
        turn[:, axis, axis] = 1.0
        turn[:, a, a] = turn[:, b, b] = np.cos(position[:, joint])
        turn[:, b, a] = np.sin(position[:, joint])
        turn[:, a, b] = -turn[:, b, a]
        frame = frame @ turn
        axes.append(frame[:, :, axis])
        origins.append(origins[-1] + _LENGTHS_M[joint] * frame[:, :, 2])
    gravity = np.zeros((samples, joints))
    for joint in range(joints):
        for link in range(joint, joints):
            rise = np.cross(axes[joint], origins[link + 1] - origins[joint])[:, 2]
            gravity[:, joint] += _GRAVITY * _MASSES_KG[link] * rise
    tip = [np.cross(axes[joint], origins[-1] - origins[joint]) for joint in range(joints)]
    return gravity, np.stack(tip, axis=1)
