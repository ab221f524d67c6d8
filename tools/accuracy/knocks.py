"""Simulated knocks on a recording of a compliant arm, which gives way to them and rings."""

from dataclasses import replace

import numpy as np
import pinocchio as pin
from scipy.signal import lsim

from dense_armor_ros.estimator.labels import CONTACT
from dense_armor_ros.estimator.sample import Array
from tools.simulation.run import Event, Run

FORCES_N, LENGTHS_S = (10.0, 20.0, 40.0, 80.0), (0.08, 0.2, 0.4)
EVERY_S, RINGING_S = 2.2, 1.5
STIFFNESS = np.array([400.0, 400.0, 300.0, 300.0, 60.0, 60.0, 40.0])
"""Of seven joints under position control, in N·m/rad. An estimate."""
_SOFTEST, _DAMPING, _LEAST_INERTIA, _LEVER_M = 0.4, 0.35, 0.01, 0.12
_AGES_S = np.arange(0.0, RINGING_S, 0.002)


def knocked(run: Run, urdf: str, seed: int) -> Run:
    """With the linear response to each knock on the wrist or the hand added to the recording."""
    rng, arm = np.random.default_rng(seed), pin.buildModelFromXML(urdf)
    stiffness = STIFFNESS * rng.uniform(_SOFTEST, 1.0)
    joints, data = [arm.joints[arm.getJointId(name)] for name in run.joints], arm.createData()
    columns = [joint.idx_v for joint in joints]
    signals = np.hstack([run.position, run.velocity, run.effort])
    labels, events = np.array(run.labels, object), []
    for start in np.arange(run.time[0] + 2.0 + rng.random(), run.time[-1] - 2.0, EVERY_S):
        pose, ages = pin.neutral(arm), run.time - start
        pose[[joint.idx_q for joint in joints]] = run.position[ages.searchsorted(0.0)]
        inertia = pin.crba(arm, data, pose)[np.ix_(columns, columns)]
        newtons, seconds = rng.choice(FORCES_N), rng.choice(LENGTHS_S)
        force, struck = rng.normal(size=3), joints[rng.choice([-3, -1])].id
        force *= newtons / np.linalg.norm(force)
        jacobian = pin.computeJointJacobian(arm, data, pose, struck)[:, columns]
        torque = np.r_[force, np.cross([0.0, 0.0, _LEVER_M], force)] @ jacobian
        response = _response(inertia, stiffness, torque, seconds)
        signals += np.transpose([np.interp(ages, _AGES_S, one, 0.0, 0.0) for one in response.T])
        labels[(ages >= 0.0) & (ages < RINGING_S)] = None
        labels[(ages >= 0.0) & (ages < seconds)] = CONTACT
        end = start + seconds
        events.append(Event("bump", start, end, newtons, "hand", (start, end)))
    position, velocity, effort = np.hsplit(signals, 3)
    moved = replace(run, position=position, velocity=velocity, effort=effort)
    return replace(moved, labels=labels.tolist(), events=events)


def _response(inertia: Array, stiffness: Array, torque: Array, seconds: float) -> Array:
    """The changes of position, velocity and effort at `_AGES_S`, side by side."""
    count = len(torque)
    inertia = inertia + _LEAST_INERTIA * np.eye(count)
    damping = 2.0 * _DAMPING * np.sqrt(stiffness * inertia.diagonal())
    servo = -np.hstack([np.diag(stiffness), np.diag(damping)])
    motion = np.vstack([np.eye(count, 2 * count, count), np.linalg.solve(inertia, servo)])
    push = np.r_[np.zeros(count), np.linalg.solve(inertia, torque)][:, None]
    outputs = np.vstack([np.eye(2 * count), servo])
    shape = np.sin(np.pi * _AGES_S / seconds) ** 2 * (seconds > _AGES_S)
    return lsim((motion, push, outputs, np.zeros((3 * count, 1))), shape, _AGES_S)[1]
