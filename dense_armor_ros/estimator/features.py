"""From readings to evidence of a touch: the residual of a model that keeps learning."""

import numpy as np

from ..learners.state import Stateful
from .classifiers import build_codebook
from .dynamics.admission import Admission
from .dynamics.angles import Angles
from .dynamics.bands import Bands
from .dynamics.change import Candidate, ChangeWatch
from .dynamics.familiarity import Familiarity
from .dynamics.fitting import work
from .dynamics.handover import Handover
from .dynamics.mismatch import MismatchWatch
from .dynamics.model import FreeMotionModel
from .dynamics.payloads import Payloads
from .dynamics.signals import FAST, LOAD, Signals
from .dynamics.uncertainty import doubt_in_bands, extra_variance
from .intake import Reading
from .labels import ADAPTING, FREE, NO_DATA, OK, UNFAMILIAR, WARMING_UP
from .parameters import Parameters
from .sample import Array, DriftEvent

# The slower checks run more often while an alarm is near or on.
_TICK_S = 0.095, 0.045
_STIRRED = 5.0
_CHORE_GAP_S = 0.0095
_MOST_CHORES_AT_ONCE = 3.0
_FAINT = 12.0
_BRIEF_S = 1.5
# Doubt of this many times the noise's variance, on any joint, is no longer familiar ground.
_UNFAMILIAR = 16.0


class ResidualFeatures(Stateful):
    """The stage behind `features.type: residual` and `external`.

    `observe` runs the filters on every sample, and the slower checks 10 to 20 times a second.
    `learn` feeds the model and lets it do a little of its fitting.
    """

    def __init__(self, joints: tuple[str, ...], parameters: Parameters) -> None:
        self.joints = joints
        self.angles = Angles(parameters["features.angle_unit"])
        self._begin(parameters)

    def _begin(self, parameters: Parameters) -> None:
        count = len(self.joints)
        self.signals = Signals(count)
        self.bands = Bands(count)
        self.payloads = Payloads(count, constant=parameters["features.type"] == "external")
        self.admission = Admission(count, parameters["learning.history_s"])
        self.familiarity = Familiarity(count, build_codebook(parameters))
        self.change = ChangeWatch(count)
        self.handover = Handover(count)
        self.mismatch = MismatchWatch()
        self.candidate: Candidate | None = None
        self.status = WARMING_UP
        self.scale = np.ones((2, count))
        self._noise = np.ones((2, count))
        self._doubt = np.zeros((2, count))
        self._predicted = np.zeros(count)
        self._fresh = True
        self._since_tick_s = 0.0
        self._tick_s = 0.0
        self._chores_allowed = 0.0
        self._quiet_at = 0.0

    @property
    def reason(self) -> str:
        """Why no label can be given, while the status is `no_data` or `warming_up`."""
        return (
            self.mismatch.cause
            or self.payloads.problem
            or "still learning the arm; keep it moving through its task, or standing, untouched"
        )

    def read(self, reading: Reading, parameters: Parameters) -> bool:
        """Bring `signals` up to this reading. Returns whether they had to start again."""
        position, velocity, restart = reading.position, reading.velocity, reading.restart
        if position is not None and velocity is not None:
            if self.angles.turn_out_degrees(position):
                self._begin(parameters)
                restart = True
            if self.angles.factor != 1.0:
                position, velocity = position * self.angles.factor, velocity * self.angles.factor
        if restart:
            self.signals.restart(reading.effort, position, velocity)
            self.admission.break_off()
        self._fresh = restart or self.signals.advance(
            reading.effort, position, velocity, reading.dt
        )
        self._since_tick_s += reading.dt
        self._tick_s = 0.0
        due = self._since_tick_s >= _TICK_S[self.bands.contact_score > _STIRRED]
        if restart or (due and self._fresh):
            self._tick_s, self._since_tick_s = self._since_tick_s, 0.0
            self.signals.track_travel(self._tick_s)
        return restart

    def observe(
        self, reading: Reading, payload: str | None, clock: float, parameters: Parameters
    ) -> list[DriftEvent]:
        """Measure this reading, and watch for lasting changes."""
        self.measure(reading, payload, clock, parameters)
        if self._tick_s and self.status != WARMING_UP:
            return self._watch(self.payloads.model, clock, parameters)
        return []

    def measure(
        self, reading: Reading, payload: str | None, clock: float, parameters: Parameters
    ) -> None:
        """Bring `bands`, `scale` and `status` up to this reading."""
        restart = self.read(reading, parameters)
        signals, payloads = self.signals, self.payloads
        switched = False
        if payload is not None and (payload != payloads.name or payloads.problem):
            switched = self._switch(payload, clock, parameters)
        if self._fresh or switched:
            self._predict(payloads.model, restart, judge=switched or bool(self._tick_s))
        residual = reading.effort - self._predicted
        if restart:
            self.bands.restart(residual)
        self.bands.step(residual, self.scale, reading.dt)
        if self._fresh:
            signals.smooth[FAST] = self.bands.fast

    def _predict(self, model: FreeMotionModel, restart: bool, judge: bool) -> None:
        now = self.signals.now
        self._predicted, now[LOAD] = model.terms.predict(now)
        noise = model.noise.predict(now)
        if restart:
            self.signals.smooth[LOAD], self._noise = now[LOAD], noise
        if judge:
            # The filters' first sample is noisy, but an alarm must outlast a restart.
            self._judge_confidence(model, noise, restart and self.bands.contact_score < _STIRRED)
        # An impact jolts the joints, so its band is judged by the noise of the sample before.
        self._noise[0] = noise[0]
        np.hypot(self._noise, self._doubt, out=self.scale)
        self._noise = noise

    def learn(self, clock: float, alarmed: bool, label: str | None, parameters: Parameters) -> None:
        """Learn from the sample just observed. A label overrules the alarm."""
        if self.status == NO_DATA or self.payloads.problem:
            self.admission.note_touch(clock)
            return
        signals, model, admission = self.signals, self.payloads.model, self.admission
        if not alarmed:
            self._quiet_at = clock
        # A brief, faint alarm in motion may be the model's own error, which it could never mend
        # if it did not see it. The fit still discounts what it cannot explain.
        faint = self.bands.contact_score < _FAINT and clock - self._quiet_at < _BRIEF_S
        touched = alarmed and not (faint and signals.moving)
        if self.change.raised or (touched if label is None else label != FREE):
            admission.note_touch(clock)
        if self._tick_s:
            model.warm_up.advance(signals, self._tick_s, parameters["learning.warm_up_s"])
            eager = self.status != OK or model.inherited is not None
            admission.offer(signals, clock, vouched=label == FREE, eager=eager)
            table = admission.release(model, clock)
            if table is not None:
                model.sample_s += 0.01 * (signals.sample_s - model.sample_s)
                self.familiarity.memory.add(table, 1.0, False, clock)
            if table is not None or eager:
                self.familiarity.rehearse()
        if self._fresh:
            self._do_chores(model if self.candidate is None else self.candidate.model)

    def _do_chores(self, model: FreeMotionModel) -> None:
        """One chore for each 10 ms of input, and at speed none on a sample with slow checks."""
        earned = self.signals.sample_s / _CHORE_GAP_S
        if earned < 1.0:
            allowed = min(self._chores_allowed + earned, 1.0)
        else:
            allowed = min(earned, _MOST_CHORES_AT_ONCE)
        if not (self._tick_s and earned < 2.0):
            while allowed >= 1.0 and model.owed_chores >= 1.0:
                allowed -= 1.0
                work(model)
        self._chores_allowed = allowed

    def relabel(self, start: float, end: float, label: str) -> None:
        """Apply a late label to this stretch of the estimator's clock."""
        self.admission.relabel(self.payloads.model, start, end, free=label == FREE)

    def _switch(self, name: str, clock: float, parameters: Parameters) -> bool:
        before = self.payloads.model
        self.payloads.select(name, parameters["learning.enabled"])
        after, table = self.payloads.model, self.signals.now
        if after is not before:
            self.handover.begin(after.terms.predict(table)[0] - before.terms.predict(table)[0])
            self.admission.break_off()
            self.admission.note_touch(clock)
            self.candidate = None
            self.change.reconsider()
        return True

    def _judge_confidence(self, model: FreeMotionModel, noise: Array, restart: bool) -> None:
        signals, familiarity = self.signals, self.familiarity
        if self.payloads.problem or not (model.fitted and model.warm_up.trusts(signals)):
            self.status = WARMING_UP
            return
        self.angles.open = False
        familiarity.look(signals.smooth)
        variance = extra_variance(model, signals, familiarity.excess)
        doubtful = np.count_nonzero(variance > _UNFAMILIAR * noise[0] ** 2)
        doubt = doubt_in_bands(model, signals, variance, noise[0], restart)
        np.hypot(doubt, self.handover.doubt, out=self._doubt)
        self.handover.fade(self.bands.slow, self._tick_s)
        if self.mismatch.cause:
            self.status = NO_DATA
        elif self.candidate is not None:
            self.status = ADAPTING
        else:
            self.status = UNFAMILIAR if doubtful or familiarity.novelty > 1.0 else OK

    def _watch(
        self, model: FreeMotionModel, clock: float, parameters: Parameters
    ) -> list[DriftEvent]:
        signals, bands, change, elapsed_s = self.signals, self.bands, self.change, self._tick_s
        self.mismatch.step(signals, bands, self.scale[0], model.effort_size, elapsed_s)
        if self.mismatch.cause:
            self.status, self.candidate = NO_DATA, None
            change.reconsider()
            return []
        events = []
        unfamiliar = self.familiarity.novelty > 1.0 or self.status == UNFAMILIAR
        if self.familiarity.lasts(unfamiliar, elapsed_s, parameters["drift.novelty_after_s"]):
            events.append(DriftEvent("novelty"))
        if change.step(signals, bands.slow, bands.z[0], elapsed_s):
            events.insert(0, DriftEvent("dynamics", self._suspects()))
        if not (change.raised and parameters["drift.adapt"] and parameters["learning.enabled"]):
            self.candidate = None
        elif self.candidate is None or self.candidate.hopeless:
            self.candidate, self.status = Candidate(model, clock), ADAPTING
        else:
            self.candidate.study(self.admission, clock, wanted=not change.dragged)
            on_trial = signals.moving and not change.dragged
            if on_trial and self.candidate.wins(
                signals.smooth, bands.slow, self._noise[0], elapsed_s
            ):
                events.append(DriftEvent("dynamics", self._suspects(), swapped=True))
                self._swap(self.candidate.model)
        return events

    def _swap(self, model: FreeMotionModel) -> None:
        model.warm_up.done = True
        self.payloads.models[self.payloads.name] = model
        self.candidate = None
        self.change.reconsider()
        self.admission.break_off()
        self.bands.restart(model.residual(self.signals.smooth))
        self._predicted = model.terms.predict(self.signals.now)[0]

    def _suspects(self) -> tuple[str, ...]:
        return tuple(self.joints[i] for i in self.change.suspects)
