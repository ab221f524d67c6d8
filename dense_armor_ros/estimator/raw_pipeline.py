"""What every pipeline has: a clock, a detector, and the recent past for late labels."""

from .answer import estimate_of
from .detection.detector import Decision, Detector
from .detection.history import History, Past
from .detection.latch import Latch
from .dynamics.rigid.stage import UrdfStage
from .intake.reading import Reading
from .labels import NO_DATA, UNKNOWN
from .parameters import Parameters
from .sample import Array, DriftEvent, Estimate, Values, drift_of
from .status import Health, status_of

# A loaded model goes on without a restart if no more than this many periods have passed.
_RESUMING_PERIODS = 2.5


class RawPipeline:
    """The pipeline of `features.type: raw`, in which the efforts are the evidence."""

    def __init__(
        self, joints: tuple[str, ...], parameters: Parameters, latch: Latch, summary: int = 0
    ) -> None:
        self.joints = joints
        self.parameters = parameters
        self.latch = latch
        self.detector = Detector(joints, parameters)
        self.history = History(summary + len(joints), parameters["learning.history_s"])
        self.urdf = UrdfStage()
        self.clock = 0.0
        """Seconds of input, which run on across gaps, restarts and saves."""
        self.last_time: float | None = None
        self.last_step_s = 0.0

    @property
    def notes(self) -> list[str]:
        """What was concluded about the input, that a user should hear of."""
        return []

    @property
    def mismatch(self) -> str:
        """Why the efforts do not fit the model, or ""."""
        return ""

    def step(
        self, reading: Reading, payload: str | None, label: str | None, expected: bool
    ) -> Estimate:
        """Answer a reading, and then learn from it. Nothing is learned from `expected` contact."""
        decision = self._decide(reading, reading.effort)
        events = self._learn_label(reading, reading.effort, None if expected else label)
        status = status_of(Health(replacing_classifier=self.detector.classifier.adapting))
        fields = self._fields(
            reading.time, decision, status, reading.effort, reading.effort, events
        )
        if fields["label"] == UNKNOWN:
            fields["reason"] = "no label has been taught yet"
        return estimate_of(fields)

    def skip(self, time: float, reason: str, effort: Values) -> Estimate:
        """The answer when there is no reading. The effort limits and the latch still hold."""
        decision = self.detector.update(time, None, effort, None, self.parameters)
        fields = self._fields(time, decision, NO_DATA, None, None, [])
        return estimate_of(fields | {"reason": reason})

    def follow(self, reading: Reading, resuming: bool) -> None:
        """Move the clock on. A loaded model resumes a stream that has gone on without a gap."""
        if resuming and self.last_time is not None:
            step = reading.time - self.last_time
            if 0.0 < step < _RESUMING_PERIODS * self.last_step_s:
                reading.dt, reading.restart = step, False
        if reading.restart and self.last_time is None:
            self.detector.filter.markov.restart()
        self.clock += reading.dt
        self.last_time, self.last_step_s = reading.time, reading.dt

    def new_stretch(self) -> None:
        """Let the next reading start a new stretch of time."""
        self.last_time = None
        self.history.clear()

    def teach_past(self, past: Past, label: str) -> None:
        """Apply a late label."""
        self.detector.check_class(label)
        for evidence, clock, known in zip(past.evidence, past.clocks, past.known, strict=True):
            if known:
                self.detector.learn(evidence, label, clock, self.parameters)

    def retune(self, parameters: Parameters) -> None:
        """Apply changed parameters, and keep what was learned."""
        self.parameters = parameters
        self.detector.retune(parameters)
        self.urdf.configure(parameters)

    def use_urdf(self, stage: UrdfStage) -> None:
        """Carry on with another pipeline's description."""
        self.urdf = stage
        stage.bind(self.joints, getattr(self, "bank", None))
        stage.configure(self.parameters)

    def _decide(self, reading: Reading, evidence: Array | None) -> Decision:
        effort, position = reading.effort, reading.position
        return self.detector.update(reading.time, evidence, effort, position, self.parameters)

    def _learn_label(
        self, reading: Reading, evidence: Array | None, label: str | None
    ) -> list[DriftEvent]:
        self.history.add(reading.time, self.clock, evidence)
        if not self.parameters["learning.enabled"]:
            return []
        if label and evidence is not None:
            self.detector.learn(evidence, label, self.clock, self.parameters)
        return self.detector.classifier.train_step()

    def _fields(
        self,
        time: float,
        decision: Decision,
        status: str,
        effort: Array | None,
        evidence: Array | None,
        events: list[DriftEvent],
    ) -> dict[str, object]:
        return {
            "time": time,
            "label": self.latch.apply(decision.label, self.parameters["decision.latch_collision"]),
            "probabilities": decision.probabilities,
            "status": status,
            "verdict": decision.label,
            "over_limit": decision.over_limit,
            "episode": decision.episode,
            "effort": effort,
            "evidence": evidence,
            "events": tuple(events),
            "drift": drift_of(events) if events else None,
        }
