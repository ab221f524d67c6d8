"""Goes along a recording, and pushes the arm at one place after another."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import compress
from math import ceil, inf

import numpy as np

from ..errors import InputError
from ..labels import FREE, UNKNOWN
from ..sample import Array, Estimate, JointSample
from ..signals.motion import POSITION, SETTLING_S
from ..state_estimator import StateEstimator
from .causes import NO_GAIN, POSE, UNJUDGED, cause_of
from .pushes import TOOL, Moments, Targets
from .trial import PUSH_S, RISE_S, Step, Trial, fork

# Of the directions that the first guess finds worst, so many distinct ones are tried at the tool.
_TOOL_DIRECTIONS, _DISTINCT_COSINE = 4, 0.9
# A weight may be excused, of which the first guess knows nothing.
_VERTICAL = np.array([[0.0, 0.0, -1.0], [0.0, 0.0, 1.0]])
_GUESSED_SAMPLES = 5
# Where a push lasts more samples than this, the links are pushed at fewer places than the tool.
_LINK_SAMPLES = 40
# A long standstill is pushed ever more seldom.
_STANDING_GROWTH = 1.5


@dataclass
class Place:
    """The stretch of the path that one push lasts."""

    time: float
    """From the start of the recording."""
    moving: bool
    path: Array
    """Of the tool point, in the root link's frame."""
    skeleton: Array
    """The places of the joints that carry the tool, and last its own."""
    least: dict[str, tuple[float, float]] = field(default_factory=dict)
    """By target: the least force that alarmed in its worst direction, and the delay in seconds.
    Empty where the arm was touched or alarmed of its own accord."""
    direction: Array = field(default_factory=lambda: np.zeros(3))
    cause: str = ""
    """Why the tool feels no less."""
    joints: tuple[str, ...] = ()
    """Those whose friction hides the force, or whose gain is missing."""
    shown_n: float = inf
    """The highest `sensitivity_n` while the arm was under way."""


class _Stretch:
    def __init__(self, estimator: StateEstimator) -> None:
        self.start = fork(estimator.pipeline)
        self.steps: list[Step] = []
        self.moments: list[Moments] = []
        self.estimates: list[Estimate] = []
        self.under_way: list[bool] = []
        self.path: list[Array] = []
        self.seconds, self.touched = 0.0, False


class Survey:
    def __init__(self, estimator: StateEstimator, links: bool = True) -> None:
        """Raises `InputError` unless it gives forces. Without `links` only the tool is pushed."""
        urdf = estimator.urdf
        if not (urdf.observer and urdf.tool):
            cause = urdf.problem or urdf.no_forces or "give the robot's with --urdf"
            raise InputError(f"forces need a trained model and a URDF that fits: {cause}")
        self._estimator, self._reference = estimator, urdf.observer.reference
        self.targets = Targets(self._reference.regressor.arm)
        self._links = links
        self._pushed, self._stood, self._stand_until = 0, 0, 0.0

    def places(self, samples: Iterable[tuple[JointSample, str | None]]) -> Iterator[Place]:
        """Replays the samples, which the estimator learns from as the node would."""
        estimator, stretch, first = self._estimator, None, None
        estimator.new_stretch()
        for sample, label in samples:
            accepted = estimator.intake.accepted
            estimate = estimator.update(sample)
            arm, reading = estimator.pipeline.arm, estimator.intake.latest
            if estimator.intake.accepted == accepted or arm is None or reading is None:
                continue
            first = estimate.time if first is None else first
            if stretch and not reading.restart:
                stretch.steps.append(Step(sample, reading, arm.bank.name))
                self._note(stretch, estimate, label not in (None, FREE))
                if stretch.seconds < PUSH_S - reading.dt / 2:
                    continue
                if place := self._place(stretch, first):
                    yield place
            stretch = _Stretch(estimator) if arm.motion.age_s > SETTLING_S else None

    def _note(self, stretch: _Stretch, estimate: Estimate, labelled: bool) -> None:
        estimator, (sample, reading, _) = self._estimator, stretch.steps[-1]
        arm = estimator.pipeline.arm
        assert arm is not None
        stretch.moments.append(Moments.now(arm, self.targets, self._reference.scales.of_known))
        stretch.path.append(self.targets.arm.tool_position(arm.motion.raw[POSITION]))
        stretch.estimates.append(estimate)
        stretch.under_way.append(estimator.under_way)
        stretch.seconds += reading.dt
        alarmed = estimate.verdict not in (FREE, UNKNOWN)
        stretch.touched |= labelled or alarmed or bool(sample.expect_contact)

    def _place(self, stretch: _Stretch, first: float) -> Place | None:
        moving, arm = bool(np.mean(stretch.under_way) > 0.5), self._estimator.pipeline.arm
        assert arm is not None
        if moving:
            self._stood, self._stand_until = 0, 0.0
        else:
            self._stood += 1
            if self._stood < self._stand_until:
                return None
            self._stand_until = _STANDING_GROWTH * self._stood
        position, rigid = arm.motion.raw[POSITION], self.targets.arm
        carrying = rigid.moved_by[rigid.tree.tool].any(axis=1)
        skeleton = np.vstack([rigid.frames(position)[carrying, :3, 3], stretch.path[-1]])
        place = Place(stretch.estimates[0].time - first, moving, np.array(stretch.path), skeleton)
        shown = [one.sensitivity_n or inf for one in compress(stretch.estimates, stretch.under_way)]
        place.shown_n = max(shown, default=0.0)
        if stretch.touched:
            return place
        if stretch.estimates[-1].evidence is None or not self._reference.gives_forces:
            place.least[TOOL], place.cause = (inf, inf), UNJUDGED
        else:
            self._push(place, stretch, self.targets.spaces(position))
        return place

    def _push(self, place: Place, stretch: _Stretch, spaces: list[Array]) -> None:
        estimator, count = self._estimator, len(stretch.steps)
        threshold = estimator.parameters["contact.threshold"]
        trial = Trial(stretch.start, stretch.steps, Moments.joined(stretch.moments))
        held = np.linspace(1.5 * RISE_S / PUSH_S * count, count - 1, _GUESSED_SAMPLES).astype(int)
        moments = Moments.joined([stretch.moments[min(i, count - 1)] for i in held])
        links = self._stood == 1 or self._pushed % ceil(count / _LINK_SAMPLES) == 0
        self._pushed += 1
        for target, name in enumerate(self.targets.names if links and self._links else [TOOL]):
            directions = moments.directions(target, spaces[target], threshold)
            guesses = moments.least_forces(target, directions, threshold)
            worst = directions[:, guesses.argmax()]
            least = trial.least_force(target, worst, guesses.max())
            for other in () if target else (*_next_worst(directions, guesses), *_VERTICAL):
                if least[0] < inf and trial.delay_s(target, least[0] * other) == inf:
                    worst, least = other, trial.least_force(target, other, 1.1 * least[0], least[0])
            place.least[name] = least
            if name == TOOL:
                place.direction = worst
        self._explain(place, moments)

    def _explain(self, place: Place, moments: Moments) -> None:
        estimator, newtons = self._estimator, place.least[TOOL][0]
        arm, threshold = estimator.pipeline.arm, estimator.parameters["contact.threshold"]
        assert arm is not None
        levers = np.abs(
            place.direction @ self.targets.arm.tool_jacobian(arm.motion.raw[POSITION])[1][:3]
        )
        # A push cannot be added to the effort of a joint whose gain is unknown.
        left_out = levers > levers[self._reference.scales.known].max()
        if left_out.any():
            place.cause, place.joints = NO_GAIN, tuple(compress(estimator.joints, left_out))
            return
        if newtons == inf:
            place.cause = POSE
            return
        noise, force = arm.bank.model.data.noise, newtons * place.direction
        place.cause, stuck = cause_of(moments, force, threshold, noise.typical * noise.tail)
        place.joints = tuple(compress(estimator.joints, stuck))


def _next_worst(directions: Array, guesses: Array) -> list[Array]:
    chosen: list[Array] = []
    for _ in range(_TOOL_DIRECTIONS):
        chosen.append(directions[:, guesses.argmax()])
        guesses = guesses * (chosen[-1] @ directions < _DISTINCT_COSINE)
    return chosen[1:]
