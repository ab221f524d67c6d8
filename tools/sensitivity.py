"""The sensitivity, `commission` and the forces told, against touches in the forward simulation.

python -m tools.sensitivity [--arms N] [--unit N] [--seconds S]
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import cycle, product

import numpy as np
from scipy.ndimage import minimum_filter1d

from dense_armor_ros.estimator import StateEstimator
from dense_armor_ros.estimator.labels import FREE, OK, is_alarm
from dense_armor_ros.estimator.probing.pushes import TOOL
from dense_armor_ros.estimator.probing.survey import Place, Survey
from dense_armor_ros.estimator.probing.trial import PUSH_S, RISE_S
from dense_armor_ros.estimator.sample import Array
from dense_armor_ros.offline.tables import Table
from dense_armor_ros.offline.training import train
from tools.accuracy.cache import file_with
from tools.simulation.curves import resampled
from tools.simulation.fleet import ARMS, MOTIONS, Build, Trial, simulate, urdf_text, varied
from tools.simulation.fleet.arms import TICK_S
from tools.simulation.fleet.motions import Plan, plan_motion
from tools.simulation.fleet.physics import follow
from tools.simulation.fleet.robot import Robot
from tools.simulation.fleet.run import TICKS_PER_SAMPLE, _sense
from tools.simulation.fleet.touches import Touch
from tools.simulation.run import Run

FACTORS = (0.3, 0.45, 0.6, 0.8, 1.0, 1.25, 1.6, 2.2)
"""Of the force that `commission` found. Each is one simulation."""
SLOW_RISE_S, STEADY_SAMPLES = 3.0, 21
HALTS, MOVE_S, HALT_S, SETTLE_S = 6, 3.0, 5.5, 1.0
JUST_ABOVE = 1.05
"""Of the sensitivity. No push tests the promise harder than one that stays just above it."""
_MOST_N, _HELD = 300.0, slice(round(100 * RISE_S), round(100 * PUSH_S))


@dataclass(frozen=True)
class Push:
    time: float
    force: Array
    rise_s: float = RISE_S
    seconds: float = PUSH_S


class Rig:
    """One arm, trained with its URDF, and one program that can be run again with other pushes."""

    def __init__(self, build: Build, motion: str, seconds: float, given: bool) -> None:
        self.robot, self.ticks = Robot(build), round(seconds / TICK_S)
        self.plan = plan_motion(self.robot, motion, self.ticks, np.random.default_rng(2))
        self.touched = Trial(build, motion, seed=2, minutes=1.0, touch_every_s=1.2)
        seen = simulate(Trial(build, motion, minutes=1.5))
        estimator = train([seen], {"urdf.path": file_with(urdf_text(build), ".urdf")}, False)
        assert estimator.urdf.observer, estimator.urdf.problem
        link = estimator.urdf.observer.reference.regressor.arm.tree.bodies[-1].joint.child
        gains = self.robot.nm_per_unit if given else ()
        urdf = {"tool_link": link, "tool_offset": build.arm.tool, "effort_gains": gains}
        estimator.set_parameters({"urdf": urdf})
        self.snapshot = estimator.snapshot()

    @property
    def halting(self) -> Plan:
        """The same path, with a long halt after each few seconds of it."""
        ages = np.tile(np.arange(0.0, MOVE_S + HALT_S, TICK_S), HALTS)
        pace = np.clip(np.minimum(ages, MOVE_S - ages) / 0.8, 0, 1)
        progress = np.cumsum(np.sin(np.pi / 2 * pace) ** 2)
        return Plan(resampled(self.plan.path, progress), self.plan.holding[progress.astype(int)])

    def estimator(self) -> StateEstimator:
        return StateEstimator.from_snapshot(self.snapshot)

    def run(self, pushes: list[Push], halting: bool = False) -> tuple[Run, Array]:
        """And the newtons at each sample."""
        touches = []
        for push in pushes:
            ages = np.arange(TICK_S, push.seconds + RISE_S, TICK_S)
            ramp = np.minimum(np.minimum(ages / push.rise_s, (ages[-1] - ages) / RISE_S), 1)
            size = np.linalg.norm(push.force)
            sizes = size * np.sin(np.pi / 2 * ramp) ** 2
            touches.append(Touch("push", round(push.time / TICK_S), TOOL, sizes, push.force / size))
        plan = self.halting if halting else self.plan
        ticks = len(plan.path) - 1 if halting else self.ticks
        noise, kept = np.random.default_rng(3), slice(0, ticks, TICKS_PER_SAMPLE)
        trace = follow(self.robot, plan, touches, ticks, noise)
        time = np.arange(ticks)[kept] * TICK_S
        position, velocity, effort = (column[kept] for column in _sense(self.robot, trace, noise))
        parts = ["part" if holding else "" for holding in plan.holding[kept]]
        run = Run(
            self.robot.joints, time, position, velocity, effort, [None] * len(time), parts, []
        )
        return run, trace.newtons[kept]

    def answers(self, run: Run) -> tuple[Array, Array, Array]:
        """By sample: whether it alarmed, whether it was `free` and `ok`, and the sensitivity."""
        estimator = self.estimator()
        estimates = [estimator.update(sample) for sample, _ in run]
        return (
            np.array([is_alarm(one.label) for one in estimates]),
            np.array([(one.label, one.status) == (FREE, OK) for one in estimates]),
            np.array([one.sensitivity_n or np.inf for one in estimates]),
        )

    def places(self) -> list[Place]:
        """Those of `commission` that are far enough apart to be pushed in one run."""
        found = Survey(self.estimator(), links=False).places(self.run([])[0])
        chosen: list[Place] = []
        for place in found:
            free = place.time > (chosen[-1].time + 1.4 if chosen else 2.0)
            if free and place.least and place.least[TOOL][0] < np.inf:
                chosen.append(place)
        return chosen


def pushes_at(places: list[Place], factor: float, rise_s: float, seconds: float) -> list[Push]:
    """In each place's worst direction. Those that would overlap are left out."""
    pushes: list[Push] = []
    for place in places:
        start = place.time - (rise_s - RISE_S)
        if start > (pushes[-1].time + seconds + 1.0 if pushes else 0.0):
            force = factor * place.least[TOOL][0] * place.direction
            pushes.append(Push(start, force, rise_s, seconds))
    return pushes


def outcomes(rig: Rig, pushes: list[Push], halting: bool = False) -> Iterator[tuple[float, float]]:
    """By push: the most that its force of the last 0.2 s had over the sensitivity while clear, and
    its force when it alarmed. That is its full size if it never did."""
    run, newtons = rig.run(pushes, halting)
    alarmed, clear, shown = rig.answers(run)
    steady = minimum_filter1d(newtons, STEADY_SAMPLES, origin=STEADY_SAMPLES // 2)
    for push in pushes:
        rows = (run.time > push.time) & (run.time < push.time + push.seconds)
        felt = newtons[rows][alarmed[rows].argmax()] if alarmed[rows].any() else newtons[rows].max()
        yield float((clear * steady / shown)[rows].max(initial=0.0)), float(felt)


def least_factors(rig: Rig, places: list[Place]) -> Array:
    """For each place, the least of `FACTORS` from which on the real push alarmed in time."""
    least, sure = np.full(len(places), np.inf), np.ones(len(places), bool)
    for factor in reversed(FACTORS):
        run = rig.run(pushes_at(places, factor, RISE_S, PUSH_S))[0]
        alarmed = rig.answers(run)[0]
        sure &= [alarmed[(run.time >= p.time) & (run.time < p.time + PUSH_S)].any() for p in places]
        least[sure] = factor
    return least


def in_program(rig: Rig, rng: np.random.Generator) -> dict[str, list[float]]:
    places, found = rig.places(), {}
    shown = rig.answers(rig.run([])[0])[2]
    factors = least_factors(rig, places)
    for moving, name in ((True, "moving"), (False, "standing")):
        own = [(p, f) for p, f in zip(places, factors, strict=True) if p.moving == moving]
        found[f"fast push over commission, {name}"] = [factor for _, factor in own]
        found[f"sensitivity over fast push, {name}"] = [
            shown[round(100 * place.time) :][_HELD].min() / (factor * place.least[TOOL][0])
            for place, factor in own
        ]
    for name, rise_s in (("fast", RISE_S), ("slow", SLOW_RISE_S)):
        runs = [pushes_at(places, factor, rise_s, rise_s + 0.6) for factor in (0.5, 0.8, 1.3, 1.0)]
        runs[-1] = [replace(one, force=_turned(one.force, rng)) for one in runs[-1]]
        found[f"unfelt over sensitivity, {name}, program"] = [
            excess for pushes in runs for excess, _ in outcomes(rig, pushes)
        ]
    return found


def at_rest(rig: Rig) -> dict[str, list[float]]:
    """Only a long halt has time for a slow push. Each goes both ways along the worst line."""
    run, found = rig.run([], True)[0], {}
    times = np.arange(HALTS) * (MOVE_S + HALT_S) + MOVE_S + SETTLE_S
    tested = [one for one in Survey(rig.estimator(), links=False).places(run) if one.least]
    places = [min(tested, key=lambda place: abs(place.time - time - PUSH_S)) for time in times]
    shown = rig.answers(run)[2][np.searchsorted(run.time, times)]
    sizes = np.minimum(JUST_ABOVE * shown, _MOST_N)
    forces = sizes[:, None] * [place.direction for place in places]
    for name, rise_s in (("fast", RISE_S), ("slow", SLOW_RISE_S)):
        runs = [
            [
                Push(t, way * force, rise_s, rise_s + 1)
                for t, force in zip(times, forces, strict=True)
            ]
            for way in (1, -1)
        ]
        excess, felt = np.transpose([list(outcomes(rig, pushes, True)) for pushes in runs])
        found[f"unfelt over sensitivity, {name}, at rest"] = excess.ravel().tolist()
    least = felt.max(axis=1)
    found["sensitivity over slow push, at rest"] = (shown / least).tolist()
    found["slow push over commission, at rest"] = [
        newtons / place.least[TOOL][0] for newtons, place in zip(least, places, strict=True)
    ]
    return found


def forces_told(rig: Rig) -> dict[str, list[float]]:
    """For the alarms of pushes, clamps and blows on the tool and the links."""
    run, estimator = simulate(rig.touched), rig.estimator()
    ended = [one for sample, _ in run if (one := estimator.update(sample).episode) and one.end]
    gains = "given" if estimator.parameters["urdf.effort_gains"] else "estimated"
    found = defaultdict(list)
    for episode, touch in product(ended, run.events):
        if (told := episode.contact) and touch.start < episode.peak_time < touch.end + RISE_S:
            if told.newtons_std is None:
                found["lower bound over true peak"].append(told.newtons / touch.force_n)
            else:
                error = abs(told.newtons - touch.force_n)
                found[f"error over true peak, {gains} gains"].append(error / touch.force_n)
                found[f"error over deviation, {gains} gains"].append(error / told.newtons_std)
    return found


def _turned(force: Array, rng: np.random.Generator) -> Array:
    direction = rng.normal(size=3)
    return direction * (np.linalg.norm(force) / np.linalg.norm(direction))


def table(found: dict[str, list[float]]) -> Table:
    rows = []
    for name, values in found.items():
        ordered = np.sort(values)
        picks = [ordered[int(share * (len(values) - 1))] for share in (0.05, 0.5, 0.95, 0.99)]
        shares = [f"{np.mean(ordered > limit):.1%}" for limit in (1, 2)]
        rows.append([name, str(len(values)), *(f"{pick:.2f}" for pick in picks), *shares])
    return Table(("ratio", "pushes", "5%", "median", "95%", "99%", "over 1", "over 2"), rows)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.sensitivity", description=__doc__)
    parser.add_argument("--arms", type=int, default=6, help="each takes about a minute")
    parser.add_argument("--unit", type=int, default=100, help="seeds the first arm's build")
    parser.add_argument("--seconds", type=float, default=24.0, help="of each arm's program")
    args = parser.parse_args()
    found: dict[str, list[float]] = {}
    kinds = zip(range(args.unit, args.unit + args.arms), cycle(ARMS.values()), cycle(MOTIONS))
    for unit, arm, motion in kinds:
        # Every other one has its gains estimated.
        rig = Rig(Build(varied(arm, unit), unit), motion, args.seconds, (unit + unit // 4) % 2 == 0)
        measured = in_program(rig, np.random.default_rng(unit)) | at_rest(rig) | forces_told(rig)
        for name, values in measured.items():
            found.setdefault(name, []).extend(values)
    print(table(found))


if __name__ == "__main__":
    main()
