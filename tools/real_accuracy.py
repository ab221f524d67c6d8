"""Measure the estimator on recordings of real arms, with default parameters.

    python -m tools.real_accuracy FOLDER [SECTION...]

FOLDER holds doosan_current, doosan_torque, franka_touch, ur10e_payload, bags and the sets in
SPLITS, which the docs credit. They are not distributed with the project.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from dense_armor_ros.estimator import Estimate, JointSample, StateEstimator
from dense_armor_ros.estimator.labels import is_alarm
from dense_armor_ros.offline.replay import replay
from dense_armor_ros.offline.scoring import Scorer, summarise
from dense_armor_ros.offline.training import teach_again, train
from dense_armor_ros.recordings import open_recording
from tools.headline import headline

Samples = list[tuple[JointSample, Any]]
Rows = Iterator[tuple[str, "Result"]]

CLASSIFIERS = {
    **{kind: {"classifier.type": kind} for kind in ("softmax", "naive_bayes", "lvq")},
    **{
        f"knn, {metric}": {"classifier.type": "knn", "knn.metric": metric}
        for metric in ("euclidean", "oasis", "lego", "pola")
    },
}
BAGS = ("ur3_hw_ros2", "panda_ros2", "panda_clock_offset", "hebi")
PUSH_S = (45.0, 45.7)
SPLITS = {
    "ur10e_programs": "ur10e_payload/empty_*",
    "ur10_forearm": "ur10_forearm/free_*",
    "baxter_pnp": "baxter_pnp/free_0[1-5].*",
    "lwr_p2p": "lwr_p2p/free_0[1-4].*",
    "panda_beam": "panda_beam/free_0[1-9].*",
}
"""What each set is trained on. Its other files are the test, in order. They are model-labelled."""
CLAMPED = "ur10_forearm"
"""Each test file of this set ends with the arm pressed against a dummy."""


@dataclass(frozen=True)
class Result:
    scorers: list[Scorer]
    estimates: list[Estimate]

    @cached_property
    def scores(self) -> dict[str, Any]:
        return summarise(self.scorers)

    def in_alarm_at_the_end(self) -> int:
        """How many of the recordings end in an alarm."""
        ends = np.cumsum([scorer.samples.total() for scorer in self.scorers])
        return sum(is_alarm(self.estimates[end - 1].label) for end in ends)

    def free_share(self, start: float = -np.inf, end: float = np.inf) -> float:
        return float(np.mean([e.label == "free" for e in self.estimates if start <= e.time < end]))

    def alarms(self, cause: str) -> list[float]:
        return [estimate.time for estimate in self.estimates if estimate.drift == cause]

    def __str__(self) -> str:
        scores = self.scores
        text = headline(scores) if scores["free_minutes"] else f"free {self.free_share():.3f}"
        if scores["balanced_accuracy"] is not None:
            text += ", balanced accuracy {balanced_accuracy:.3f}".format(**scores)
            text += ", log loss {log_loss:.3f}".format(**scores)
        swaps = [e.time for e in self.estimates if any(event.swapped for event in e.events)]
        return f"{text}, dynamics alarms at {self.alarms('dynamics')}, swaps at {swaps}"


def play(estimator: StateEstimator, *recordings: Samples) -> Result:
    estimates: list[Estimate] = []
    replays = [replay(estimator, each, "", on_estimate=estimates.append) for each in recordings]
    return Result([one.scorer for one in replays], [e for e in estimates if not e.ignored])


def copy_of(estimator: StateEstimator) -> StateEstimator:
    return StateEstimator.from_snapshot(estimator.snapshot())


def altered(samples: Samples, order: Sequence[int], gain: float) -> Samples:
    """With the joints in another order, and the efforts in another unit."""

    def alter(sample: JointSample) -> JointSample:
        fields = ("names", "effort", "position", "velocity")
        values = {field: [getattr(sample, field)[i] for i in order] for field in fields}
        return replace(sample, **{**values, "effort": [gain * e for e in values["effort"]]})

    return [(alter(sample), label) for sample, label in samples]


class Measurements:
    """Each public method is a section, and yields its rows."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def _read(self, pattern: str) -> list[Samples]:
        return [list(open_recording(path)) for path in sorted(self._folder.glob(pattern))]

    @cached_property
    def _runs(self) -> list[Samples]:
        return self._read("doosan_current/run?.csv.gz")

    @cached_property
    def _labelled(self) -> StateEstimator:
        return train(self._runs[:2])

    def doosan(self) -> Rows:
        runs = self._runs
        yield "with labels", play(copy_of(self._labelled), runs[2])
        yield "without labels", play(train(runs[:2], use_labels=False), runs[2])

    def arms(self) -> Rows:
        together = Result([], [])
        for name, pattern in SPLITS.items():
            paths = set(self._folder.glob(f"{name}/*.csv*")) - set(self._folder.glob(pattern))
            test = [list(open_recording(path)) for path in sorted(paths)]
            result = play(train(self._read(pattern)), *test)
            clamps = f", clamps in alarm at the end {result.in_alarm_at_the_end()} / {len(test)}"
            yield name + (clamps if name == CLAMPED else ""), result
            together.scorers.extend(result.scorers)
            together.estimates.extend(result.estimates)
        yield "all five", together

    def cold(self) -> Rows:
        estimator = StateEstimator()
        for number, run in enumerate(self._runs, 1):
            result = play(estimator, run)
            warm = next(e.time for e in result.estimates if e.label != "unknown")
            yield f"run{number}, labelled from {warm:.0f} s", result

    def invariance(self) -> Rows:
        for name, runs in (
            ("joints shuffled", [altered(run, (3, 0, 5, 2, 4, 1), 1.0) for run in self._runs]),
            ("efforts times 1,000", [altered(run, range(6), 1000.0) for run in self._runs]),
            ("a third of the rate", [run[::3] for run in self._runs]),
        ):
            for use_labels in (True, False):
                estimator = train(runs[:2], use_labels=use_labels)
                yield (
                    f"{name}, {'with' if use_labels else 'without'} labels",
                    play(estimator, runs[2]),
                )

    def classifiers(self) -> Rows:
        for name, parameters in CLASSIFIERS.items():
            both = {**parameters, "calibration.enabled": True}
            calibrated = teach_again(self._labelled, self._runs[:2], both)
            plain = copy_of(calibrated)
            plain.set_parameters({"calibration.enabled": False})
            yield name, play(plain, self._runs[2])
            yield f"{name}, calibrated", play(calibrated, self._runs[2])

    def payload(self) -> Rows:
        *training, empty, loaded = self._read("ur10e_payload/*.csv.gz")
        estimator = train(training)
        yield "empty_d", play(estimator, empty)
        pushed = []
        for sample, label in loaded:
            effort = list(sample.effort)
            if PUSH_S[0] <= sample.time < PUSH_S[1]:
                effort[list(sample.names).index("shoulder_lift_joint")] += 4.0
            pushed.append((replace(sample, effort=effort), label))
        result = play(copy_of(estimator), loaded)
        yield f"loaded_d, from 30 s on free {result.free_share(30):.3f}", result
        result = play(estimator, pushed)
        yield f"loaded_d, during an added push free {result.free_share(*PUSH_S):.3f}", result

    def franka(self) -> Rows:
        training, test = self._read("franka_touch/[abc]*"), self._read("franka_touch/[!abc]*")
        yield "with labels", play(train(training), *test)
        yield "without labels", play(train(training, use_labels=False), *test)

    def external(self) -> Rows:
        free, pushes = self._read("doosan_torque/*.csv.gz")
        yield "pushes", play(train([free], {"features.type": "external"}), pushes)

    def bags(self) -> Rows:
        for name in BAGS:
            bag = self._read(f"bags/{name}")
            yield name, play(train(bag), *bag)


def main() -> None:
    sections = [name for name in vars(Measurements) if not name.startswith("_")]
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"Sections: {', '.join(sections)}")
    parser.add_argument("folder", type=Path)
    parser.add_argument("sections", nargs="*", default=sections)
    args = parser.parse_args()
    measurements = Measurements(args.folder)
    for section in args.sections:
        for name, result in getattr(measurements, section)():
            print(f"{section}: {name}: {result}", flush=True)


if __name__ == "__main__":
    main()
