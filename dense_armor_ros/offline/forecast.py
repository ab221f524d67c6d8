"""The false stops to expect of a model, from a twin that is trained without a third of its input.

One twin costs about as much as the model itself. Testing every part would take three.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..estimator import InputError
from ..estimator.labels import FREE
from ..recordings import Recording
from .holdout import Stretch, without_a_third
from .progress import progress
from .replay import Samples, replay
from .scoring import summarise
from .wording import Scores, clear_share, counted, detection, duration, rate

LEAST_ANSWERED_S = 60.0
"""Less held-out free time than this shows too little of a program to give a rate."""
GOOD_RATE_PER_HOUR = 1.0
_TOO_SHORT = "The input is too short to know the rate of false stops"
_REMEDY = "Record 5 minutes or more of untouched work, or evaluate the model on another recording."


@dataclass(frozen=True)
class Forecast:
    scores: Scores | None
    """On the held-out parts; `None` if the rest was too little to train on."""
    assumes_untouched: bool
    """Some recording has no `free` label, so it was taken to be untouched where it says nothing."""

    def sentences(self) -> list[str]:
        """They end with the rate to expect, or with why there is none."""
        scores = self.scores
        if scores is None:
            return [f"{_TOO_SHORT}: two thirds of it are too little to train on. {_REMEDY}"]
        free_s = 60 * scores["free_minutes"]
        sentences = [
            f"Trained again on two thirds and tested on the rest: "
            f"{counted(scores['false_alarms'], 'false alarm')} in {duration(free_s)} of free time"
            + (f", {clear_share(scores)} of it clear." if free_s else ".")
        ]
        if scores["events"]:
            sentences.append(detection(scores))
        if self.assumes_untouched:
            sentences.append(
                "Without labels this assumes that nothing touched the robot, so a real touch "
                "counts as a false alarm. It says nothing of the touches that would be missed."
            )
        answered_s = free_s and free_s * (1 - scores["unknown_share"])
        if answered_s < LEAST_ANSWERED_S:
            return [*sentences, f"{_TOO_SHORT}. {_REMEDY}"]
        return [*sentences, _expectation(scores, free_s / answered_s)]


def _expectation(scores: Scores, per_answered: float) -> str:
    """Time in which the estimator answered `unknown` could raise no alarm, so it proves nothing."""
    seen = per_answered * scores["false_alarms_per_hour"]
    bound = per_answered * scores["false_alarms_per_hour_upper95"]
    text = "False stops to expect in the same work: "
    if seen:
        return text + f"about {rate(seen)} an hour, and at most {rate(bound)} (95% upper bound)."
    text += f"at most {rate(bound)} an hour (95% upper bound)."
    if bound > GOOD_RATE_PER_HOUR:
        text += " To show one an hour, evaluate the model on 3 untouched hours."
    return text


def forecast(
    recordings: Sequence[Recording], parameters: Mapping[str, Any], use_labels: bool = True
) -> Forecast:
    """Labels that include `free` score the twin even when it is trained without them."""
    wholes, unmarked = [], []
    for recording in recordings:
        count, marked = 0, False
        for _, label in progress(recording, f"dividing {recording.path.name}"):
            count, marked = count + 1, marked or label == FREE
        wholes.append(Stretch(recording, 0, count))
        unmarked.append(not marked)
    fold = without_a_third(wholes)
    try:
        # A latch would hold the first collision to the end, and hide all later alarms.
        twin = fold.train({**parameters, "decision.latch_collision": False}, use_labels)
    except InputError:
        return Forecast(None, any(unmarked))
    scorers = []
    for stretch, assumed in zip(fold.test, unmarked, strict=True):
        samples: Samples = progress(stretch, "testing")
        if assumed:
            samples = (
                (sample, label if label and use_labels else FREE) for sample, label in samples
            )
        scorers.append(replay(twin, samples, stretch.path).scorer)
    return Forecast(summarise(scorers), any(unmarked))
