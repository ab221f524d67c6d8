"""Measure the label-free estimator on simulated runs, from cold and with default parameters.

Seeds 1 to 3 were used in development. The exit status is 1 when a target is missed.
"""

import argparse
import sys
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dense_armor_ros.estimator import StateEstimator
from dense_armor_ros.estimator.labels import COLLISION, is_alarm
from dense_armor_ros.offline.scoring import MARGIN_S, Scorer, summarise
from tools.headline import headline
from tools.simulation import SENSING, WARM_UP_S, Event, Run, run_scenario

IMPACT_DEADLINE_S = 0.030
PICK_AND_PLACE_GRACE_S = 120.0


@dataclass(frozen=True)
class Replay:
    """A run and what a cold estimator, which saw no label, answered to each sample."""

    run: Run
    labels: NDArray[np.str_]
    statuses: list[str]

    def between(self, start: float, end: float) -> list[str]:
        return self.labels[(self.run.time >= start) & (self.run.time <= end + 1e-9)].tolist()

    def scored_from(self, start: float) -> Scorer:
        scorer = Scorer()
        for row in np.flatnonzero(self.run.time >= start):
            time, truth = float(self.run.time[row]), self.run.labels[row]
            scorer.add(time, truth, str(self.labels[row]), self.statuses[row])
        return scorer


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    detail: str
    target: float | None = None
    """The least value that passes; `None` for a figure that only gives context."""

    @property
    def missed(self) -> bool:
        return self.target is not None and self.value < self.target

    def __str__(self) -> str:
        verdict = "MISSED" if self.missed else "met"
        target = "" if self.target is None else f">= {self.target:.2f} {verdict}"
        return f"{self.name:48} {self.value:7.3f}  {target:14}  {self.detail}"


def replay(run: Run) -> Replay:
    estimator = StateEstimator()
    estimates = (estimator.update(sample) for sample, _ in run)
    labels, statuses = zip(*((each.label, each.status) for each in estimates), strict=True)
    return Replay(run, np.array(labels), list(statuses))


def impact_figures(replays: list[Replay]) -> Iterator[Figure]:
    in_time = [
        COLLISION in played.between(event.start, event.start + IMPACT_DEADLINE_S)
        for played, event in _events(replays, "impact")
    ]
    yield _share("Impacts called collision within 30 ms", in_time, 0.95)


def push_figures(replays: list[Replay]) -> Iterator[Figure]:
    answers = [
        played.between(event.start, event.end + MARGIN_S)
        for played, event in _events(replays, "push")
    ]
    yield _share("Pushes never called collision", [COLLISION not in a for a in answers], 0.90)
    yield _share("Pushes detected", [any(map(is_alarm, labels)) for labels in answers])


def lasting_figures(replays: list[Replay], kind: str) -> Iterator[Figure]:
    """Judged on every sample from the end of the build-up to the start of the release."""
    shares = [
        float(np.mean([is_alarm(label) for label in played.between(*event.held)]))
        for played, event in _events(replays, kind)
    ]
    yield _share(f"{kind.title()}s in alarm throughout", [share == 1 for share in shares], 1.0)
    yield Figure(f"Share of a {kind} in alarm", float(np.mean(shares)), f"least {min(shares):.3f}")


def pick_and_place_figures(replays: list[Replay], start: float) -> Iterator[Figure]:
    scorers = [played.scored_from(start) for played in replays]
    least = min(summarise([scorer])["balanced_accuracy"] for scorer in scorers)
    pushed = [
        played.run.payloads[np.searchsorted(played.run.time, event.held[0])]
        for played, event in _events(replays, "push")
        if event.start >= start
    ]
    empty = pushed.count("")
    detail = f"worst seed {least:.3f}; {len(pushed) - empty} pushes loaded, {empty} empty"
    accuracy = summarise(scorers)["balanced_accuracy"]
    yield Figure("Pick-and-place after 2 min: balanced accuracy", accuracy, detail, 0.90)


def false_alarm_figures(replays: list[Replay], start: float) -> Iterator[Figure]:
    """An estimator that always alarms would meet the clamp and drag targets, but shows here."""
    score = summarise(played.scored_from(start) for played in replays)
    yield Figure("False stops an hour, all runs", score["false_alarms_per_hour"], headline(score))
    yield Figure("Share of free time in alarm, all runs", score["false_alarm_share"], "")


def measure(seeds: list[int], rate_hz: float, sensing: str, warm_up_s: float) -> Iterator[Figure]:
    played: list[Replay] = []

    def replays(name: str) -> list[Replay]:
        played.extend(replay(run_scenario(name, s, rate_hz, sensing, warm_up_s)) for s in seeds)
        return played[-len(seeds) :]

    yield from impact_figures(replays("impacts"))
    yield from push_figures(replays("pushes"))
    for kind in ("clamp", "drag"):
        yield from lasting_figures(replays(kind), kind)
    yield from pick_and_place_figures(replays("pick_and_place"), warm_up_s + PICK_AND_PLACE_GRACE_S)
    yield from false_alarm_figures(played, warm_up_s)


def _events(replays: list[Replay], kind: str) -> Iterator[tuple[Replay, Event]]:
    return ((each, event) for each in replays for event in each.run.events if event.kind == kind)


def _share(name: str, outcomes: list[bool], target: float | None = None) -> Figure:
    return Figure(
        name, sum(outcomes) / len(outcomes), f"{sum(outcomes)} of {len(outcomes)}", target
    )


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.simulated_accuracy", description=__doc__)
    parser.add_argument("seeds", type=int, nargs="+", metavar="SEED")
    parser.add_argument("--rate", type=float, default=100.0, metavar="HZ")
    parser.add_argument("--sensing", choices=SENSING, default="torque")
    parser.add_argument("--warm-up", type=float, default=WARM_UP_S, metavar="SECONDS")
    args = parser.parse_args()
    print(
        f"Seeds {args.seeds}, {args.sensing} sensing at {args.rate:g} Hz, "
        f"after {args.warm_up:g} s of untouched motion"
    )
    missed = False
    for figure in measure(args.seeds, args.rate, args.sensing, args.warm_up):
        print(figure, flush=True)
        missed |= figure.missed
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
