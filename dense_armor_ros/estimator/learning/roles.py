"""Which joints turn the arm and which hold it up, as far as a model of its efforts shows."""

from typing import NamedTuple

import numpy as np

from ..model.noise import assumed_friction
from ..model.payload import PayloadModel
from ..sample import Array
from ..signals.motion import ACCELERATION, DAHL_STATE, SPEED

_POSES = 8
# A vertical axis carries less than these shares of the arm's effort at rest, without its friction
# and with it. So may a wrist, but that swings under this share of the most mass, in noise units.
_UNLOADED_SHARES, _INERTIA_SHARE = (0.1, 0.3), 0.25


class Axis(NamedTuple):
    joint: int
    load: float
    """What it carries at rest beyond its friction, as a share of the arm's effort. A weight may
    load it by as much."""


class Roles(NamedTuple):
    axis: Axis | None = None
    """The joint that turns the whole arm, and on which gravity has no hold."""
    bearers: tuple[int, ...] = ()
    """The two that hold up the most mass, as a rule the shoulder and the elbow. Or none."""


def roles_of(model: PayloadModel) -> Roles:
    data, noise = model.data, model.data.noise
    if data.external or not data.buffer.size:
        return Roles()
    gravity, friction, swing = _sizes(model)
    unit = noise.sensor if noise.sensor.all() else noise.typical
    mass = swing / unit
    # On a program, friction can pass for a standing load.
    least, most = np.outer(_UNLOADED_SHARES, data.arm_size)
    bears = gravity > np.maximum(most, 0.5 * friction)
    likely = ~bears & (gravity < least + friction) & (mass > _INERTIA_SHARE * mass.max())
    # A later joint that is nearly vertical swings as much, but carries more. One that has hardly
    # turned may only be balanced there.
    travel = data.highest - data.lowest
    joint = int((likely * travel * mass * swing / (gravity + noise.typical)).argmax())
    load = max(gravity[joint] - friction[joint], 0.0) / data.arm_size[joint]
    bearers = np.argsort(bears * mass * gravity / unit)[-2:].tolist()
    return Roles(
        Axis(joint, load) if likely[joint] else None, tuple(bearers) if bears.sum() > 1 else ()
    )


def _sizes(model: PayloadModel) -> Array:
    """Each joint's mean gravity, friction and inertia, over some of the poses that were learned."""
    data, poses = model.data, []
    tables = data.buffer.tables[:, :, :: max(data.buffer.size // _POSES, 1)]
    for table in tables.transpose(2, 0, 1).astype(float, "C"):
        table[DAHL_STATE : SPEED + 1] = 0.0
        at_rest, inertia = model.dynamics.predict(table), []
        for unit in np.eye(len(data.arm_size)):
            table[ACCELERATION] = unit
            inertia.append(model.dynamics.predict(table).inertial @ unit)
        friction = assumed_friction(data.noise, at_rest.friction)
        poses.append(np.array([at_rest.effort, friction, inertia]))
    return np.asarray(np.abs(poses).mean(axis=0))
