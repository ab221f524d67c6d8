"""Point-to-point motion, as a robot program would command it."""

from dataclasses import dataclass

import numpy as np

from dense_armor_ros.estimator.sample import Array

HOME = np.array([0.0, 0.2, 1.3, 0.0, 0.9, 0.0])
LOWER = np.array([-2.2, -0.6, 0.3, -2.0, -1.6, -2.6])
UPPER = np.array([2.2, 1.0, 2.0, 2.0, 1.6, 2.6])
TOP_SPEED = np.array([1.5, 1.3, 1.6, 2.2, 2.2, 2.6])
TOP_ACCELERATION = np.array([3.5, 3.0, 4.0, 6.0, 6.0, 7.0])


@dataclass(frozen=True)
class Move:
    """A step in joint space. Moves that overlap in time add up, which blends them."""

    start: float
    duration: float
    step: Array
    ramp: float
    """Share of the duration spent speeding up, and again slowing down."""
    smooth: bool
    """Whether acceleration rises gradually, or jumps as in a trapezoidal profile."""

    @property
    def end(self) -> float:
        return self.start + self.duration


class Program:
    """A list of moves that is written from start to end; `time` and `pose` are where it stands."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng
        self.moves: list[Move] = []
        self.time = 0.0
        self.pose = HOME

    def wait(self, seconds: float) -> None:
        self.time += seconds

    def move(self, within_s: float = np.inf) -> Move:
        """Go to a random pose, or as far toward it as `within_s` allows."""
        step = self._random_pose() - self.pose
        speed, ramp = self.rng.uniform(0.25, 1.0), self.rng.uniform(0.15, 0.5)
        duration = max(
            np.max(np.abs(step) / (speed * TOP_SPEED)) / (1 - ramp),
            np.sqrt(np.max(np.abs(step) / TOP_ACCELERATION) / (ramp * (1 - ramp))),
            0.4,
        )
        if duration > within_s:
            step, duration = step * (within_s / duration) ** 2, within_s
        move = Move(self.time, float(duration), step, ramp, smooth=self.rng.random() < 0.6)
        self.moves.append(move)
        self.time, self.pose = move.end, self.pose + step
        return move

    def work(self, seconds: float) -> None:
        """Ordinary operation for exactly `seconds`: moves with blends, dwells and a few rests."""
        end = self.time + seconds
        while end - self.time > 1.0:
            move = self.move(within_s=end - self.time)
            kind = self.rng.random()
            if kind < 0.25:
                self.wait(-min(0.25, move.ramp * move.duration))
            else:
                pause = self.rng.uniform(0.1, 1.0) if kind < 0.9 else self.rng.uniform(2.0, 5.0)
                self.wait(min(pause, end - self.time))
        self.time = end

    def keep_moving(self, seconds: float) -> None:
        """Blended moves with no stop between them, for at least `seconds`."""
        end = self.time + seconds
        while self.time < end:
            move = self.move()
            self.wait(-move.ramp * move.duration * 0.8)
        self.time = max(move.end for move in self.moves)

    def _random_pose(self) -> Array:
        # Programs mix long moves with short ones, and often leave some joints where they are.
        reach = self.rng.uniform(0.15, 1.0) * (self.rng.random(len(HOME)) < 0.85)
        return self.pose + reach * (self.rng.uniform(LOWER, UPPER) - self.pose)


def commanded_velocity(moves: list[Move], ticks: int, tick_s: float) -> Array:
    """The joint velocities that the moves ask for, one row per servo tick."""
    velocity = np.zeros((ticks, len(HOME)))
    for move in moves:
        first, count = round(move.start / tick_s), round(move.duration / tick_s)
        phase = (np.arange(count) + 0.5) / count
        shape = np.minimum(np.minimum(phase, 1 - phase) / move.ramp, 1.0)
        if move.smooth:
            shape = np.sin(np.pi / 2 * shape) ** 2
        rows = velocity[first : first + count]
        rows += np.outer(shape / (shape.sum() * tick_s), move.step)[: len(rows)]
    return velocity
