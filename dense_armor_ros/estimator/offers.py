"""Of the descriptions that come on a topic, the estimator gets the one that fits its arm.

A camera or a planner may publish its own beside the robot's, and they arrive in any order.
"""

from collections.abc import Iterator

from .errors import InputError
from .model.rigid.description import outline, parse_description
from .state_estimator import StateEstimator

_MOST_KEPT = 8
# A description replaces one that fits unless its inertias are this many prior deviations worse.
_CLEARLY_WORSE = 1.5


class Offers:
    def __init__(self) -> None:
        self._kept: list[str] = []
        self._judged: set[str] = set()
        self._judged_for: object = None

    def __bool__(self) -> bool:
        return bool(self._kept)

    def add(self, text: str) -> None:
        """Raises `InputError` if it is no URDF."""
        text = parse_description(text).text
        self._kept = [*(one for one in self._kept if one != text), text][-_MOST_KEPT:]
        self._judged.discard(text)

    def judge(self, estimator: StateEstimator) -> Iterator[str]:
        """Try each on a copy of the estimator. Yields why it was refused, or "" if it was taken.

        They are tried again when the joints, the model or the verdict on its description change.
        """
        urdf, parameters = estimator.urdf, estimator.parameters
        if not (self._kept and estimator.joints):
            return
        settings = [parameters[f"urdf.{name}"] for name in ("tool_link", "effort_gains")]
        if self._judged_for != (key := (urdf, estimator.joints, bool(urdf.problem), settings)):
            self._judged_for, self._judged = key, set()
        for text in self._kept:
            if text != urdf.text and text not in self._judged:
                try:
                    if not _is_better(text, estimator):
                        continue
                    estimator.set_urdf(text)
                    yield ""
                except InputError as error:
                    yield str(error)
            self._judged.add(text)


def _is_better(text: str, estimator: StateEstimator) -> bool:
    """False while the efforts cannot tell yet. Raises `InputError` with the reason if it is not."""
    urdf = estimator.urdf
    described = urdf.tree_of(outline(text), estimator.parameters).described
    present = urdf.observer.reference if urdf.observer and not urdf.problem else None
    if present and described.sum() < present.described.sum():
        raise InputError("the URDF in use is the better, since it has more of the joints")
    if present and not urdf.judged:
        return False
    trial = StateEstimator.from_snapshot(estimator.snapshot())
    trial.set_urdf(text)
    if trial.urdf.problem or not trial.urdf.observer:
        raise InputError(trial.urdf.problem)
    if present and trial.urdf.observer.reference.departure > present.departure + _CLEARLY_WORSE:
        raise InputError("the URDF in use fits the efforts better")
    return True
