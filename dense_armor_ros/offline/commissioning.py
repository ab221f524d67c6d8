"""The least force that is felt along a program, and whether that meets a requirement."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from math import inf
from typing import Any

import numpy as np

from ..estimator import InputError, StateEstimator
from ..estimator.probing import causes
from ..estimator.probing.pushes import MOST_N, TOOL
from ..estimator.probing.survey import Place, Survey
from ..estimator.probing.trial import PUSH_S
from ..estimator.urdf import gains_caveat
from .progress import progress
from .tables import Table
from .training import Stream

DISCLAIMER = (
    "This is a calculation from the model and the recording. It is no replacement for a measured "
    "force test on the robot."
)
STATES = {"moving": True, "standing": False}

_CAUSES = {
    causes.FRICTION: "static friction in {joints}",
    causes.BRISK: "brisk motion, in which the efforts are noisier",
    causes.UNSURE: "the model is unsure here, or of the friction so soon after a start",
    causes.EXCUSED: "such a force is excused, by a parameter, a grip or a marked alarm",
    causes.POSE: "the pose, in which this direction loads the joints little",
    causes.NO_GAIN: "{joints} may feel it, but has no known gain; give urdf.effort_gains",
    causes.UNJUDGED: "no answer is given here, for lack of input or of a warm-up",
}
_WORST_PLACES, _APART_M = 5, 0.2
_MOST_UNTESTED = 0.2


@dataclass(frozen=True)
class Commissioning:
    places: list[Place]
    """Of all recordings, end to end."""
    targets: list[str]
    require_n: float
    """0 if nothing is required."""
    frame: str
    caveats: list[str]

    def tested(self, moving: bool, target: str = TOOL) -> list[Place]:
        return [place for place in self.places if place.moving == moving and target in place.least]

    def figures(self, target: str, moving: bool) -> dict[str, float | None]:
        """`None` where nothing was tested, and infinity for a force that is never felt."""
        found = [place.least[target] for place in self.tested(moving, target)]
        delays = [1000 * delay_s for _, delay_s in found if delay_s < inf]
        newtons = sorted(newtons for newtons, _ in found)
        median = newtons[len(found) // 2] if found else inf
        return {
            "worst_n": newtons[-1] if found else None,
            "median_n": median if found else None,
            "delay_ms": float(np.median(delays)) if median < inf else None,
        }

    @property
    def untested(self) -> float:
        """The share of the motion in which the recording is touched, or alarms by itself."""
        return 1.0 - len(self.tested(True)) / sum(place.moving for place in self.places)

    @property
    def failing(self) -> list[Place]:
        return [one for one in self.tested(True) if 0 < self.require_n < one.least[TOOL][0]]

    @property
    def passed(self) -> bool:
        return not self.require_n or not (self.failing or self.untested > _MOST_UNTESTED)

    def as_json(self) -> dict[str, Any]:
        found: dict[str, Any] = {target: {} for target in self.targets}
        for target, (state, moving) in product(self.targets, STATES.items()):
            figures = self.figures(target, moving).items()
            found[target][state] = {k: None if v in (None, inf) else v for k, v in figures}
        return found

    def table(self) -> Table:
        rows = []
        for target, (state, moving) in product(self.targets, STATES.items()):
            worst, median, delay = self.figures(target, moving).values()
            cells = in_newtons(worst), in_newtons(median), "" if delay is None else f"{delay:.0f}"
            rows.append((target, state, *cells))
        return Table(("Pushed", "Arm", "Worst, N", "Median, N", "Delay, ms"), rows, text_columns=2)

    def worst_places(self) -> list[Place]:
        """Of the moving tool, the worst first. A place that is passed again counts once."""
        chosen: list[Place] = []
        for place in sorted(self.tested(True), key=lambda place: -place.least[TOOL][0]):
            if all(np.linalg.norm(place.path[-1] - one.path[-1]) > _APART_M for one in chosen):
                chosen.append(place)
            if len(chosen) == _WORST_PLACES:
                break
        return chosen

    def worst_table(self) -> Table:
        rows = [
            (
                str(number),
                _CAUSES[place.cause].format(joints=", ".join(place.joints)),
                in_newtons(place.least[TOOL][0]),
                f"{place.time:.1f}",
                " ".join(f"{round(metres, 2) + 0.0:.2f}" for metres in place.path[-1]),
                " ".join(f"{round(part, 1) + 0.0:.1f}" for part in place.direction),
            )
            for number, place in enumerate(self.worst_places(), 1)
        ]
        return Table(("", "Cause", "N", "Time, s", "Tool at, m", "Direction"), rows, text_columns=2)

    def verdict(self) -> str:
        needed, tested = f"{self.require_n:g} N at the tool", self.tested(True)
        if not self.require_n:
            return "Nothing is required; give --require-n to pass or fail."
        if self.failing:
            return (
                f"FAIL: {needed} is not felt at {len(self.failing)} of {len(tested)} moving places."
            )
        if not self.passed:
            return (
                f"FAIL: {self.untested:.0%} of the motion alarms or is touched, and went untested."
            )
        return f"PASS: {needed} is felt at all {len(tested)} moving places that were tested."

    def notes(self) -> Iterator[str]:
        yield (
            f"Each figure is the least steady force that alarms within {PUSH_S:g} s in its worst "
            f'direction; "never" is over {MOST_N:g} N. A link is pushed in its middle, from the '
            f"sides. Places are in the frame {self.frame}."
        )
        if self.require_n:
            moving = [place for place in self.places if place.moving]
            share = np.mean([place.shown_n > self.require_n for place in moving])
            yield (
                f"With contact.require_n at {self.require_n:g}, the node would report insensitive "
                f"at some moment of {share:.0%} of the moving places, since it keeps a margin."
            )
        if self.untested:
            yield (
                f"{self.untested:.0%} of the motion went untested, since it alarms or is marked as "
                "contact without any push. Use an untouched recording, and a model that knows it."
            )
        yield from self.caveats


def in_newtons(value: float | None) -> str:
    return "" if value is None else "never" if value == inf else f"{value:.0f}"


def commission(
    estimator: StateEstimator, recordings: Mapping[str, Stream], require_n: float
) -> Commissioning:
    """Raises `InputError` if the estimator gives no forces, or the arm never moves."""
    survey, places, start = Survey(estimator), [], 0.0
    for name, recording in recordings.items():
        for place in survey.places(progress(recording, f"pushing along {name}")):
            place.time += start
            places.append(place)
        start = places[-1].time + PUSH_S if places else 0.0
    if not any(place.moving for place in places):
        cause = estimator.mismatch or "record the robot's program"
        raise InputError(f"{', '.join(recordings)}: no motion of the arm was found; {cause}")
    caveats = [f"Note: {caveat}." for caveat in [gains_caveat(estimator.urdf)] if caveat]
    if estimator.parameters["classes.harmless"]:
        caveats.append("A push that is taken for a harmless class alarms, and yet stops nothing.")
    tree = survey.targets.arm.tree
    return Commissioning(places, survey.targets.names, require_n, tree.root, caveats)
