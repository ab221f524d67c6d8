"""The simulated arm on a path or streamed positions, and a crate that it can run into. No ROS."""

from dataclasses import dataclass, field

import numpy as np

from dense_armor_ros.estimator.sample import Array, JointSample
from tools.simulation.cell import JOINTS, TICK_S, Cell, Robot, sense

RATE_HZ = 100
PERIOD_S = 1 / RATE_HZ
BRAKING = 10.0  # rad/s², with which the controller follows a cancel or a new speed scale
JERK_S = 0.06  # time over which acceleration builds
LOOKAHEAD_S = 0.05  # time constant with which the drives follow streamed positions

_TICKS = np.arange(round(PERIOD_S / TICK_S))


@dataclass(frozen=True)
class Move:
    """To these angles after a wait, within limits for the joint that moves furthest."""

    position: Array
    speed: float
    acceleration: float
    wait_s: float = 0.0

    def path(self, origin: Array) -> Array:
        """The position at each tick."""
        step = self.position - origin
        return origin + np.outer(_profile(float(np.abs(step).max()), self), step)


@dataclass(frozen=True)
class Crate:
    """Its padded lid is a spring and a damper that push back on the tool."""

    top: Array
    """The middle of the lid, in metres."""
    half_width: float = 0.15
    newtons_per_m: float = 5000.0
    newtons_per_m_s: float = 100.0

    def depth(self, point: Array) -> float:
        over = np.abs(point[:2] - self.top[:2]).max() < self.half_width
        return max(float(self.top[2] - point[2]), 0.0) if over else 0.0


@dataclass
class Trace:
    """The truth, one entry a sample."""

    points: list[Array] = field(default_factory=list)
    """Each link's origin and then the tool, in metres."""
    force_n: list[float] = field(default_factory=list)
    depth_m: list[float] = field(default_factory=list)
    scale: list[float] = field(default_factory=list)


class Arm:
    """Like `joint_trajectory_controller`, it scales a move's time and so keeps to its path."""

    def __init__(self, position: Array, crate: Crate | None = None, seed: int = 0) -> None:
        self.crate = crate
        self.scale = 1.0
        self.trace = Trace()
        self.busy = False
        self._robot = Robot(Cell(rate_hz=RATE_HZ), position)
        self._rng = np.random.default_rng(seed)
        self.target, self._speed = position, np.zeros(len(position))
        self._streamed: Array | None = None
        self._depth, self._steps = 0.0, 0

    @property
    def time(self) -> float:
        return self._steps * PERIOD_S

    @property
    def speed(self) -> float:
        """Of the fastest joint."""
        return float(np.abs(self._robot.data.qvel).max())

    def start(self, move: Move) -> None:
        self.follow(move.path(self.target), move.speed)

    def follow(self, path: Array, top_speed: float) -> None:
        """Replace whatever it follows by these positions, one for each tick of scaled time."""
        self._path, self._streamed = path, None
        self._progress, self._pace, self._pace_step = 0.0, self.scale, BRAKING / top_speed * TICK_S
        self._cancelled, self.busy = False, True

    def stream(self, position: Array) -> None:
        """Make for this position and stay there, whatever the scale."""
        self._streamed, self.busy = position, False

    def cancel(self) -> None:
        """Brake along the path. The arm is `busy` until it stands."""
        self._cancelled = True

    def step(self, push_n: float = 0.0) -> JointSample:
        """Run for one period, with the tool pushed upwards. Returns what the driver publishes for
        its start."""
        time, targets = self.time, self._targets()
        self._steps += 1
        speeds = np.diff(targets, axis=0) / TICK_S
        acceleration = (speeds[-1] - self._speed) / PERIOD_S
        self.target, self._speed = targets[-1], speeds[-1]
        force = self._touch() + push_n
        forces = {"tool": np.array([0.0, 0.0, force])} if force else None
        state = self._robot.step(targets[:-1], speeds, acceleration, forces=forces)
        position, velocity, current = sense(*state, self._rng)
        return JointSample(time, JOINTS, current, position, velocity)

    def _targets(self) -> Array:
        """At each tick of this period, and at the first of the next."""
        if self._streamed is not None:
            # Critically damped, from the present target and its speed.
            times = TICK_S * np.arange(len(_TICKS) + 1)[:, None] / LOOKAHEAD_S
            error = self.target - self._streamed
            rest = error + (error + self._speed * LOOKAHEAD_S) * times
            return self._streamed + rest * np.exp(-times)
        if not self.busy:
            return np.tile(self.target, (len(_TICKS) + 1, 1))
        reach = self._pace_step * (_TICKS + 1)
        wanted = 0.0 if self._cancelled else self.scale
        paces = self._pace + np.clip(wanted - self._pace, -reach, reach)
        progress = self._progress + np.r_[0.0, np.cumsum(paces)]
        self._pace, self._progress = paces[-1], progress[-1]
        braked = self._cancelled and self._pace == 0.0
        self.busy = self._progress < len(self._path) and not braked
        first = min(int(progress[0]), len(self._path) - 1)
        near = self._path[first : first + len(_TICKS) + 2]
        return np.column_stack([np.interp(progress - first, range(len(near)), q) for q in near.T])

    def _touch(self) -> float:
        """The crate's upward force on the tool, noted in the trace."""
        data, crate, force = self._robot.data, self.crate, 0.0
        tool = data.site("tool").xpos
        before, self._depth = self._depth, crate.depth(tool) if crate else 0.0
        if crate and self._depth:
            damping = crate.newtons_per_m_s * (self._depth - before) / PERIOD_S
            force = max(crate.newtons_per_m * self._depth + damping, 0.0)
        self.trace.points.append(np.vstack([data.xpos[: len(JOINTS) + 2], tool]))
        self.trace.force_n.append(force)
        self.trace.depth_m.append(self._depth)
        self.trace.scale.append(self.scale)
        return force


def _profile(length: float, move: Move) -> Array:
    """The share of the way at each tick: a wait, then a smoothed trapezoid of speed."""
    length = max(length, 1e-3)
    top = min(move.speed, np.sqrt(length * move.acceleration))
    total_s = length / top + top / move.acceleration
    time = np.arange(0.0, total_s, TICK_S)
    speed = np.minimum(top, move.acceleration * np.minimum(time, total_s - time))
    speed = np.convolve(speed, np.ones(round(JERK_S / TICK_S)))
    return np.r_[np.zeros(round(move.wait_s / TICK_S)), np.cumsum(speed) / speed.sum()]
