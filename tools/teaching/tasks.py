"""Events with simulated labels, on the analytic arm."""

import csv
from pathlib import Path

import numpy as np

from tools.analytic_arm import Array, Stretch, stretch

MOVE_S = 3.0
CYCLE_S = 2 * MOVE_S
LINKS = 2, 4, 6
GESTURES = "tap", "push", "rub"
_DOWN = np.array([0.0, 0.0, -1.0])


def program(cycles: int, seed: int) -> Stretch:
    """The arm goes to and fro between two poses, untouched."""
    return stretch(cycles * CYCLE_S, joints=6, seed=seed, reach_rad=0.6, stations=2)


def _pulse(run: Stretch, start: float, seconds: float) -> Array:
    return np.clip(np.minimum(run.time - start, start + seconds - run.time) / 0.2, 0.0, 1.0)


def _chatter(run: Stretch, random: np.random.Generator) -> Array:
    return 0.7 + 0.3 * np.sin(random.uniform(25.0, 35.0) * run.time)


def grasps(cycles: int, seed: int, pushed: bool = False) -> Stretch:
    """In each cycle a part pulls on the gripper: steadily, or chattering as it slips.

    If `pushed`, a person also pushes sideways on the way back.
    """
    run, random = program(cycles, seed), np.random.default_rng(seed)
    for cycle, slips in enumerate(random.permutation(cycles) % 2):
        start, force_n = cycle * CYCLE_S + random.uniform(0.9, 1.2), random.uniform(24.0, 36.0)
        chatter = _chatter(run, random) if slips else 1.0
        size = _pulse(run, start, random.uniform(0.7, 0.9)) * chatter
        run.apply(force_n * _DOWN, size, "slip" if slips else "grasp_ok")
        if pushed:
            turn = random.uniform(0.0, 2.0 * np.pi)
            side = np.array([np.cos(turn), np.sin(turn), 0.0])
            run.apply(35.0 * side, _pulse(run, start + MOVE_S - 0.4, 0.8), "contact")
    return run


def worn_gripper(cycles: int, seed: int, worn_from: int) -> Stretch:
    """A full grasp pulls twice as hard as a partial one. Worn pads halve both."""
    run, random = program(cycles, seed), np.random.default_rng(seed)
    for cycle in range(cycles):
        name, force_n = (("grasp_ok", 60.0), ("partial", 30.0))[random.integers(2)]
        force_n *= random.uniform(0.9, 1.1) * (0.5 if cycle >= worn_from else 1.0)
        start = cycle * CYCLE_S + random.uniform(0.9, 1.2)
        run.apply(force_n * _DOWN, _pulse(run, start, 0.8), name)
    return run


def touched_links(each: int, seed: int) -> Stretch:
    """Touches on three links in turn, in any direction, at any pose and speed."""
    count, random = each * len(LINKS), np.random.default_rng(seed)
    run = stretch(2.2 * count + 1.0, joints=6, seed=seed)
    for number in range(count):
        link, force_n = LINKS[number % len(LINKS)], _any_force(random)
        size = _pulse(run, 1.0 + 2.2 * number, random.uniform(0.5, 1.0))
        run.touch_link(link, force_n, size, f"link{link}")
    return run


def gestures(each: int, seed: int) -> Stretch:
    """Taps, pushes and rubs in turn, on any link, in any direction, at any pose and speed."""
    count, random = each * len(GESTURES), np.random.default_rng(seed)
    run = stretch(2.2 * count + 1.0, joints=6, seed=seed)
    for number in range(count):
        name, force_n = GESTURES[number % len(GESTURES)], _any_force(random)
        seconds = random.uniform(0.3, 0.45) if name == "tap" else random.uniform(0.8, 1.2)
        size = _pulse(run, 1.0 + 2.2 * number, seconds)
        size *= _chatter(run, random) if name == "rub" else 1.0
        run.touch_link(int(random.choice(LINKS)), force_n, size, name)
    return run


def write_csv(run: Stretch, path: Path) -> Path:
    joints = [f"joint{number + 1}" for number in range(run.effort.shape[1])]
    titles = [f"{joint}/{name}" for name in ("position", "velocity", "effort") for joint in joints]
    rows = np.column_stack((run.time, run.position, run.velocity, run.effort)).round(6).tolist()
    with open(path, "w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow(["time", *titles, "label"])
        table.writerows([*row, label] for row, label in zip(rows, run.labels, strict=True))
    return path


def _any_force(random: np.random.Generator) -> np.ndarray:
    """Of 20 to 50 N, in any direction."""
    direction = random.normal(size=3)
    return np.asarray(random.uniform(20.0, 50.0) * direction / np.linalg.norm(direction))
