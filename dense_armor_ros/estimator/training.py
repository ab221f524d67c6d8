"""Learning from whole recordings, which can be gone through more than once."""

import copy
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from .alarm.machine import Alarm
from .errors import InputError
from .features import Observation, ResidualFeatures
from .intake import Reading
from .labels import FREE, UNKNOWN, canonical, is_alarm
from .learning.gate import INTERVAL_S, MARGIN_S, TrainingGate
from .model.bank import MAX_PAYLOADS, NAMED_CAPACITY, PayloadBank
from .model.buffer import CleanSample, ReplayBuffer
from .model.payload import PayloadModel
from .model.training_set import CAPACITY
from .monitors.mismatch import MismatchMonitor
from .parameters import Parameters, resolve_parameters
from .sample import JointSample
from .signals.motion import EFFORT, POSITION, MotionState
from .signals.residual import Residual
from .state_estimator import StateEstimator
from .storage.snapshot import without_classifier

Recordings = Iterable[Iterable[tuple[JointSample, str | None]]]
Pass = Callable[[str], Recordings]
"""Given what a pass is for, the recordings with their labels."""

_PURPOSES = "finding touches", "finding faint touches", "checking the fit"
_SETTLED_LAG_S = 0.002
_FIRST_ROUNDS = 60
_ROUNDS = 40
_FEWEST_SAMPLES = 10
_CLOSING_STEPS = 3000
# Fixed, so that a model does not depend on the sensitivity it happened to be trained with.
_FIRM_SCORE, _FAINT_SCORE = 8.0, 5.0
_RINGING_SHARE = 0.4
# Where firm touches fill this share of the time, a faint residual is likelier a touch than noise.
_COMMON_SHARE = 0.03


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
    first = _first_fit(estimator, recordings("reading"))
    arm = estimator.pipeline.arm
    if first is None or arm is None:
        return False
    arm.angle_unit.undecided, used, threshold = False, first, _FIRM_SCORE
    # Touches widen the first fit's noise, so the fainter ones show only to the second. And a lag
    # shows only to a model, which must then be fitted to the aligned samples.
    for number, purpose in enumerate(_PURPOSES):
        delay_s = arm.lag.delay_s
        cleaned, doubted = _without_touches(estimator, recordings(purpose), threshold)
        threshold = _FAINT_SCORE if doubted > _COMMON_SHARE else threshold
        used = cleaned if _fit_bank(arm.bank, cleaned, arm.motion.period_s) else used
        clean = doubted <= (_COMMON_SHARE if number else 0.0)
        if clean and abs(arm.lag.delay_s - delay_s) < _SETTLED_LAG_S:
            break
    arm.novelty.fit([one for each in used.reservoirs.values() for one in each.samples])
    _finish(estimator, arm)
    return True


def _first_fit(estimator: StateEstimator, recordings: Recordings) -> _Collector | None:
    first, bank = None, None
    for arm, reading, payload, label in _readings(estimator, recordings):
        clock = estimator.pipeline.clock
        arm.filter_motion(reading, clock)
        if first is None or arm.bank is not bank:
            # The joints or their unit have just been settled on anew.
            first, bank = _Collector(len(arm.joints)), arm.bank
        if arm.motion.tick_s:
            arm.monitors.frozen.update(arm.motion, learning=True)
        first.offer(arm.motion, None, payload, clock, label not in (None, FREE), label == FREE)
    return first if first and _fit_bank(arm.bank, first, arm.motion.period_s) else None


def _without_touches(
    estimator: StateEstimator, recordings: Recordings, threshold: float
) -> tuple[_Collector, float]:
    """What the present fit takes for free motion, and the share of the samples that it takes for
    an unlabelled touch."""
    cleaned, ringing, doubted, count = _Collector(len(estimator.joints)), False, 0, 0
    for arm, reading, payload, label in _readings(estimator, recordings):
        arm.observe(reading, payload, label == UNKNOWN, estimator.pipeline.clock)
        motion, residual, clock = arm.motion, arm.residual, estimator.pipeline.clock
        score = residual.contact_score / threshold
        touched = score > 1.0 if label is None else label != FREE
        doubted, count = doubted + (touched and label is None), count + 1
        if motion.tick_s and label in (None, FREE):
            arm.learning.learn_lag(motion, residual)
        # A touch lasts until its residual has died down, whatever its label says.
        touched = ringing = touched or (ringing and score > _RINGING_SHARE)
        cleaned.offer(motion, residual, payload, clock, touched, label == FREE)
    return cleaned, doubted / max(count, 1)


def _finish(estimator: StateEstimator, arm: ResidualFeatures) -> None:
    """The model keeps nothing of how the last recording happened to end."""
    arm.bank.select("", learning=False)
    arm.monitors.mismatch = MismatchMonitor(arm.joints)
    estimator.carried_alarm = None


def with_fresh_classifier(trained: StateEstimator, parameters: Parameters) -> StateEstimator:
    """A copy under these parameters that knows the free motion, and has been taught nothing."""
    snapshot = without_classifier(trained.snapshot())
    snapshot["parameters"] = resolve_parameters(trained.parameters, parameters)
    return StateEstimator.from_snapshot(snapshot)


def teach_labels(estimator: StateEstimator, recordings: Pass) -> None:
    """Teach the labels, with the free motion as it has been fitted."""
    pipeline = estimator.pipeline
    teaching, parameters = pipeline.teaching, pipeline.parameters
    alarm, kinds = Alarm(parameters), teaching.kinds
    for arm, seen, label in observations(estimator, recordings("teaching")):
        evidence, alarmed = seen.evidence, is_alarm(pipeline.judge(seen, alarm)[0])
        if kinds and (alarmed or kinds.events.open):
            kinds.follow(alarmed, evidence is not None, pipeline.last_time or 0.0, pipeline.clock)
        if label and label != UNKNOWN and seen.evidence is not None:
            teaching.learn(seen.evidence, label, pipeline.clock, parameters)
            state = arm.motion, arm.residual, False, label, pipeline.clock, parameters
            arm.learning.adaptation.note(*state)
        teaching.classifier.train_step()
    teaching.classifier.train(_CLOSING_STEPS)
    if pipeline.arm:
        _finish(estimator, pipeline.arm)


def observations(
    estimator: StateEstimator, recordings: Recordings
) -> Iterator[tuple[ResidualFeatures, Observation, str | None]]:
    """What the node would observe of each sample, with its label. Nothing is learned."""
    for arm, reading, payload, label in _readings(estimator, recordings):
        yield arm, estimator.pipeline.observe(reading, payload, label == UNKNOWN), label


def _readings(
    estimator: StateEstimator, recordings: Recordings
) -> Iterator[tuple[ResidualFeatures, Reading, str, str | None]]:
    for recording in recordings:
        estimator.new_stretch()
        payload = ""
        for sample, label in recording:
            payload = payload if sample.payload is None else canonical(sample.payload)
            # An expected contact is a touch to the fit, and no lesson for the classifier.
            label = UNKNOWN if sample.expect_contact else estimator.checked_label(label)
            reading = estimator.take_in(sample)
            if isinstance(reading, Reading) and estimator.pipeline.arm:
                yield estimator.pipeline.arm, reading, payload, label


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
    data.usual_noise[:] = 0.0
    # The fit has converged, so it earns no more live refitting than an old model would.
    model.owed_steps, data.buffer.added = 0.0, max(reservoir.seen, 3 * data.buffer.size)
    if data.external or data.movers().any():
        data.warm_up.done = True
    else:
        data.warm_up.motion_s = 0.0
        data.warm_up.rest_pose = reservoir.samples[0].table[POSITION].astype(float)
