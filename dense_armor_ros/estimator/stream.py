"""The way of one sample: through the intake and the pipeline, to its answer."""

from dataclasses import replace

from .alarm.expectation import Expectation
from .explain.load import Carried
from .intake.intake import Intake
from .intake.reading import Reading, Skip
from .labels import canonical
from .pipeline import Pipeline
from .sample import Estimate, JointSample


class Stream:
    """The intake, the pipeline for the joints that it has chosen, and the last answer."""

    def __init__(self, pipeline: Pipeline) -> None:
        self.payload: str | None = None
        self.expectation = Expectation()
        self.awaited_alarm: Carried | None = None
        """One that was carried over before the joints were known."""
        self.start(pipeline)

    def start(self, pipeline: Pipeline) -> None:
        """Go on with this pipeline and a new intake."""
        self.intake = Intake(pipeline.joints, pipeline.parameters["stale_after_s"])
        self.intake.needs_motion = pipeline.parameters["features.type"] == "residual"
        self.pipeline = pipeline
        self.last = pipeline.skip(0.0, "no usable sample has arrived yet", ())

    def carried_alarm(self) -> Carried | None:
        return self.pipeline.carried_alarm() or self.awaited_alarm

    def hold_alarm(self, carried: Carried | None) -> None:
        self.awaited_alarm = None if self.pipeline.joints else carried
        self.pipeline.hold_alarm(carried)

    def update(self, sample: JointSample, label: str | None) -> Estimate:
        """Answer a sample, and then learn from it and its checked `label`."""
        if sample.payload is not None:
            self.payload = canonical(sample.payload)
        reading = self.take_in(sample)
        expected = bool(sample.expect_contact)
        if isinstance(reading, Reading):
            estimate = self.pipeline.step(reading, self.payload, label, expected)
        elif reading.ignored:
            return self._repeated(reading.time)
        else:
            effort = self.pipeline.limits.efforts_in(sample)
            estimate = self.pipeline.skip(reading.time, reading.message, effort)
        if self.expectation.excuses(estimate, expected, self.pipeline.parameters):
            estimate = replace(estimate, excused=True)
        self.last = estimate
        return estimate

    def take_in(self, sample: JointSample) -> Reading | Skip:
        """Check a sample, and move the clock on to it."""
        reading, before = self.intake.accept(sample), self.pipeline
        if before.urdf.carriage:
            before.urdf.carriage.hear(sample)
        if isinstance(reading, Skip):
            return reading
        if reading.rejoined and self.intake.joints != before.joints:
            carried = self.carried_alarm()
            self.pipeline = Pipeline(self.intake.joints, before.parameters, before.latch)
            self.pipeline.use_urdf(before.urdf)
            self.hold_alarm(carried)
        problem = self.pipeline.limits.problem
        if problem:
            return Skip(reading.time, "effort_limits", problem)
        self.pipeline.follow(reading, resuming=self.intake.accepted == 1)
        return reading

    def _repeated(self, time: float) -> Estimate:
        episode = self.pipeline.episodes.current
        return replace(self.last, time=time, drift=None, events=(), episode=episode, ignored=True)
