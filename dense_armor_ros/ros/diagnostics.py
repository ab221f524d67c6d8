"""The node's health on `/diagnostics`, after REP 107."""

from collections.abc import Iterator

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from ..estimator import Estimate, StateEstimator
from ..estimator.labels import NO_DATA, OK
from .inbox import Inbox
from .log import ThrottledLog
from .saving import Saver
from .step_times import StepTimes

PERIOD_S = 1.0
LOWEST_RATE_HZ = 80.0
"""An impact's force rises within some 10 ms. At a lower rate it looks like a push."""

_WARN, _ERROR = DiagnosticStatus.WARN, DiagnosticStatus.ERROR


class Diagnostics:
    """Reports the counts since the start, and warns of those that rose since the last report."""

    def __init__(
        self, node: Node, log: ThrottledLog, inbox: Inbox, steps: StepTimes, saver: Saver
    ) -> None:
        self._node = node
        self._log = log
        self._inbox = inbox
        self._steps = steps
        self._saver = saver
        self._counts: dict[str, int] = {}
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)

    def publish(self, estimator: StateEstimator, estimate: Estimate, teaching: str | None) -> None:
        faults = list(self._faults(estimator, estimate))
        for _, text in faults:
            self._log.warning(text)
        findings = sorted([*faults, *self._conditions(estimator, estimate)], reverse=True)
        status = DiagnosticStatus(
            level=findings[0][0] if findings else DiagnosticStatus.OK,
            name=f"{self._node.get_fully_qualified_name().lstrip('/')}: contact detection",
            message=" | ".join(text for _, text in findings) or OK,
            hardware_id=self._node.resolve_topic_name(estimator.parameters["input.topic"]),
            values=[
                KeyValue(key=key, value=f"{value:.3f}" if isinstance(value, float) else str(value))
                for key, value in self._values(estimator, estimate, teaching).items()
            ],
        )
        message = DiagnosticArray(status=[status])
        message.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(message)

    def _values(
        self, estimator: StateEstimator, estimate: Estimate, teaching: str | None
    ) -> dict[str, object]:
        intake, steps = estimator.intake, self._steps
        return {
            "status": estimate.status,
            "label": estimate.label,
            "latched": estimator.latched,
            "teaching": teaching or "",
            "payload": self._inbox.payload or "",
            "joints": ", ".join(estimator.joints),
            "input rate (Hz)": 0.0 if estimate.status == NO_DATA else float(intake.rate_hz),
            "received samples": self._inbox.received,
            "dropped samples": self._inbox.dropped,
            "skipped samples": sum(intake.skipped.values()),
            **{f"skipped: {cause}": count for cause, count in intake.skipped.items()},
            "mean step (ms)": steps.mean_ms,
            "p99.9 step (ms)": steps.quantile_ms(0.999),
            "longest step (ms)": steps.longest_ms,
            "budget (ms)": estimator.parameters["budget_ms"],
            "budget overruns": steps.overruns,
            "saves": self._saver.saves,
        }

    def _conditions(
        self, estimator: StateEstimator, estimate: Estimate
    ) -> Iterator[tuple[bytes, str]]:
        """Findings that need no log message, or that get one when they happen."""
        if estimate.status not in (OK, NO_DATA):
            yield _WARN, estimate.status
        if estimator.latched:
            yield _WARN, "latched until ~/clear_collision is called"
        if self._saver.problem:
            yield _ERROR, self._saver.problem
        if self._saver.paused:
            yield _WARN, "automatic saving has paused since ~/reset; call ~/save to resume it"

    def _faults(self, estimator: StateEstimator, estimate: Estimate) -> Iterator[tuple[bytes, str]]:
        intake = estimator.intake
        if estimator.mismatch:
            yield _ERROR, estimator.mismatch
        elif estimate.status == NO_DATA:
            yield _ERROR, f"{NO_DATA}: {estimate.reason}"
        if estimate.status != NO_DATA and 0.0 < intake.rate_hz < LOWEST_RATE_HZ:
            text = f"input at {intake.rate_hz:.0f} Hz is too slow to tell impacts from pushes"
            yield _WARN, f"{text}; use a topic or driver setting that gives 100 Hz or more"
        for cause, total in intake.skipped.items():
            count, reason = self._rise(cause, total), intake.reasons[cause]
            if count and reason != estimate.reason:
                yield _WARN, f"skipped {count} sample(s): {reason}"
        if count := self._rise("dropped", self._inbox.dropped):
            text = f"fell behind and dropped the oldest {count} sample(s)"
            yield _WARN, f"{text}; lower the input rate, or give the node a core of its own"
        if count := self._rise("overruns", self._steps.overruns):
            text = f"{count} step(s) took longer than budget_ms"
            yield _WARN, f"{text}; free some CPU for the node, or choose a cheaper classifier"

    def _rise(self, name: str, total: int) -> int:
        before, self._counts[name] = self._counts.get(name, 0), total
        return max(total - before, 0)
