"""Learning from whole recordings, which can be gone through more than once."""

import copy
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from .detection.evidence import evidence_of
from .dynamics.bank import MAX_PAYLOADS, NAMED_CAPACITY, PayloadBank
from .dynamics.buffer import CleanSample, ReplayBuffer
from .dynamics.gate import INTERVAL_S, MARGIN_S, TrainingGate
from .dynamics.payload import PayloadModel
from .dynamics.recurring import RecurringErrors
from .dynamics.training_set import CAPACITY
from .errors import InputError
from .intake import Reading
from .labels import FREE, UNKNOWN, canonical
from .parameters import Parameters, resolve_parameters
from .pipeline import Pipeline
from .sample import JointSample
from .signals.motion import EFFORT, POSITION, MotionState
from .signals.residual import Residual
from .state_estimator import StateEstimator
from .storage.snapshot import without_classifier

Recordings = Iterable[Iterable[tuple[JointSample, str | None]]]
Pass = Callable[[str], Recordings]
"""Given what a pass is for, the recordings with their labels."""

_FIRST_ROUNDS = 60
_ROUNDS = 40
_FEWEST_SAMPLES = 10
_CLOSING_STEPS = 3000
# Fixed, so that a model does not depend on the sensitivity it happened to be trained with.
_CLEANING_THRESHOLD = 8.0
_RINGING_THRESHOLD = 3.5


@dataclass
class _Reservoir:
    """An even draw of bounded size from the clean samples of one payload."""

    samples: list[CleanSample] = field(default_factory=list)
    seen: int = 0


class _Collector:
    """Gathers what the training gate lets through during one pass, by payload."""

    def __init__(self, joints: int) -> None:
        self.reservoirs: dict[str, _Reservoir] = {}
        self._gate = TrainingGate(joints, MARGIN_S)
        self._payload = ""
        self._random = np.random.default_rng(0)

    def offer(
        self,
        motion: MotionState,
        residual: Residual | None,
        payload: str,
        clock: float,
        touched: bool,
        labelled_free: bool,
    ) -> None:
        gate = self._gate
        if motion.restarted:
            gate.break_off()
        if touched or payload != self._payload:
            gate.note_touch(clock)
            self._payload = payload
        if clock - gate.touched_at > MARGIN_S:
            # Before there is a model, the effort's own high band stands in for the residual's.
            high_band = motion.raw[EFFORT] - motion.filtered[EFFORT]
            high_band = high_band if residual is None else residual.high_band
            nothing = np.zeros(len(high_band))
            gate.offer(
                motion, nothing, nothing, high_band, clock, labelled_free, INTERVAL_S - 0.005
            )
        if sample := gate.release(clock):
            self._keep(sample)

    def _keep(self, sample: CleanSample) -> None:
        if self._payload not in self.reservoirs and len(self.reservoirs) > MAX_PAYLOADS:
            raise InputError(
                f"the recordings name over {MAX_PAYLOADS} payloads, which is the limit"
            )
        reservoir = self.reservoirs.setdefault(self._payload, _Reservoir())
        reservoir.seen += 1
        if len(reservoir.samples) < CAPACITY:
            reservoir.samples.append(sample)
        elif (slot := self._random.integers(reservoir.seen)) < CAPACITY:
            reservoir.samples[slot] = sample


def fit_free_motion(estimator: StateEstimator, recordings: Pass) -> bool:
    """Fit to all that is not labelled as a touch, find the touches that had no label, and fit
    again without them. Returns whether there was enough free motion."""
    first, bank = None, None
    for pipeline, reading, payload, label in _readings(estimator, recordings("reading")):
        motion = pipeline.filter_motion(reading)
        if first is None or pipeline.bank is not bank:
            # The joints or their unit have just been settled on anew.
            first, bank = _Collector(len(pipeline.joints)), pipeline.bank
        first.offer(motion, None, payload, pipeline.clock, label not in (None, FREE), label == FREE)
    if first is None or not _fit_bank(pipeline.bank, first, motion.period_s):
        return False
    pipeline.angle_unit.undecided = False

    used = first
    # Touches widen the first fit's noise, so the fainter ones show only to the second.
    for purpose in ("finding touches", "finding faint touches"):
        cleaned, doubted = _without_touches(estimator, recordings(purpose))
        used = cleaned if _fit_bank(pipeline.bank, cleaned, motion.period_s) else used
        if not doubted:
            break
    pipeline.novelty.fit([one for each in used.reservoirs.values() for one in each.samples])
    if doubted:
        _excuse_recurring(estimator, recordings)
    pipeline.bank.select("", learning=False)
    return True


def _without_touches(estimator: StateEstimator, recordings: Recordings) -> tuple[_Collector, bool]:
    """What the present fit takes for free motion, and whether it found an unlabelled touch."""
    cleaned, ringing, doubted = _Collector(len(estimator.pipeline.joints)), False, False
    for pipeline, reading, payload, label in _readings(estimator, recordings):
        motion = pipeline.filter_motion(reading)
        residual = pipeline.measure(reading, motion, payload)
        touched = residual.contact_score > _CLEANING_THRESHOLD if label is None else label != FREE
        doubted |= touched and label is None
        # A touch lasts until its residual has died down, whatever its label says.
        touched = ringing = touched or (ringing and residual.contact_score > _RINGING_THRESHOLD)
        cleaned.offer(motion, residual, payload, pipeline.clock, touched, label == FREE)
    return cleaned, doubted


def _excuse_recurring(estimator: StateEstimator, recordings: Pass) -> None:
    errors = RecurringErrors()
    for pipeline, reading, payload, label in _readings(estimator, recordings("finding repeats")):
        motion = pipeline.filter_motion(reading)
        residual = pipeline.measure(reading, motion, payload)
        if label is None:
            errors.note(motion, residual, pipeline.generator.causes.unexplained, pipeline.clock)
    errors.add_to(pipeline.generator.causes.false_alarms.known)


def with_fresh_classifier(trained: StateEstimator, parameters: Parameters) -> StateEstimator:
    """A copy under these parameters that knows the free motion, and has been taught nothing."""
    snapshot = without_classifier(trained.snapshot())
    snapshot["parameters"] = resolve_parameters(trained.parameters, parameters)
    return StateEstimator.from_snapshot(snapshot)


def teach_labels(estimator: StateEstimator, recordings: Pass) -> None:
    """Teach the labels, with the free motion as it has been fitted."""
    detector = estimator.pipeline.detector
    for pipeline, reading, payload, label in _readings(estimator, recordings("teaching")):
        motion = pipeline.filter_motion(reading)
        residual = pipeline.measure(reading, motion, payload)
        if label and label != UNKNOWN and pipeline.ready:
            evidence = evidence_of(residual, motion.moving)
            detector.learn(evidence, label, pipeline.clock, pipeline.parameters)
            pipeline.adaptation.note(motion, False, label, pipeline.clock, pipeline.parameters)
        detector.classifier.train_step()
    detector.classifier.train(_CLOSING_STEPS)
    pipeline.bank.select("", learning=False)


def _readings(
    estimator: StateEstimator, recordings: Recordings
) -> Iterator[tuple[Pipeline, Reading, str, str | None]]:
    for recording in recordings:
        estimator.new_stretch()
        payload = ""
        for sample, label in recording:
            payload = payload if sample.payload is None else canonical(sample.payload)
            # An expected contact is a touch to the fit, and no lesson for the classifier.
            label = UNKNOWN if sample.expect_contact else estimator.checked_label(label)
            reading = estimator.take_in(sample)
            if isinstance(reading, Reading) and isinstance(estimator.pipeline, Pipeline):
                yield estimator.pipeline, reading, payload, label


def _fit_bank(bank: PayloadBank, collector: _Collector, period_s: float) -> bool:
    """Fit each payload's model to its samples. Returns whether any had enough."""
    found = {name: one for name, one in collector.reservoirs.items() if one.seen >= _FEWEST_SAMPLES}
    if not found:
        return False
    models = bank.models
    names = sorted(found, key=lambda name: -found[name].seen)
    # The payload with the most data is learned in full, and the others as changes to it.
    main = models.get(names[0], models[""])
    if main.data.has_prior:
        main = models[""]
    _fit(main, found[names[0]], period_s)
    models[""] = main if names[0] == "" else copy.deepcopy(main)
    models[names[0]] = main
    for name in names[1:]:
        models[name] = main.fork(NAMED_CAPACITY if name else CAPACITY)
        _fit(models[name], found[name], period_s)
    return True


def _fit(model: PayloadModel, reservoir: _Reservoir, period_s: float) -> None:
    data, steps = model.data, model.dynamics.steps_per_round
    rounds = _ROUNDS if data.buffer.size else _FIRST_ROUNDS
    data.warm_up.needs_motion = data.bounded = False
    data.buffer = ReplayBuffer(len(data.effort_size), data.buffer.capacity)
    for sample in reservoir.samples[:: -(-len(reservoir.samples) // data.buffer.capacity)]:
        model.learn(sample)
    data.period_s = period_s
    data.warm_up.motion_s = reservoir.seen * INTERVAL_S
    for _ in range(rounds * steps):
        model.refit()
    model.converge()
    # The fit has converged, so it earns no more live refitting than an old model would.
    model.owed_steps, data.buffer.added = 0.0, max(reservoir.seen, 3 * data.buffer.size)
    if data.external or data.movers().any():
        data.warm_up.done = True
    else:
        data.warm_up.motion_s = 0.0
        data.warm_up.rest_pose = reservoir.samples[0].table[POSITION].astype(float)
