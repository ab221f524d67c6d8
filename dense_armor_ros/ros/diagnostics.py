"""The node's health on `/diagnostics`, after REP 107."""

import time
from collections.abc import Iterator

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from ..estimator import Estimate, StateEstimator
from ..estimator.intake.rate import IMPACT_RATE_HZ, rate_warning
from ..estimator.labels import NO_DATA, OK
from ..estimator.sample import worn_in_words
from ..incidents.recorder import Recorder
from .inbox import Inbox
from .log import ThrottledLog
from .saving import Saver
from .step_times import StepTimes

PERIOD_S = 1.0
# DDS may take this long to find a driver that runs, so the log does not miss one before.
_DISCOVERY_S = 5.0

_WARN, _ERROR = DiagnosticStatus.WARN, DiagnosticStatus.ERROR


class Diagnostics:
    """Reports the counts since the start, and warns of those that rose since the last report."""

    def __init__(
        self,
        node: Node,
        log: ThrottledLog,
        inbox: Inbox,
        steps: StepTimes,
        saver: Saver,
        recorder: Recorder,
    ) -> None:
        self._node = node
        self._log = log
        self._inbox = inbox
        self._steps = steps
        self._saver = saver
        self._recorder = recorder
        self._counts: dict[str, int] = {}
        self._warnings: list[str] = []
        self._logged = 0
        self._discovered_by = time.monotonic() + _DISCOVERY_S
        self._noted: set[str] = set()
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)

    def publish(self, estimator: StateEstimator, estimate: Estimate, teaching: str | None) -> None:
        self._steps.tally(estimator.parameters["budget_ms"])
        faults = list(self._faults(estimator, estimate))
        if self._inbox.received or time.monotonic() > self._discovered_by:
            for _, text in faults:
                self._log.warning(text)
        self._log_once(estimator.intake.warnings)
        for note in set(estimator.notes) - self._noted:
            self._node.get_logger().info(note)
            self._noted.add(note)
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

    def _log_once(self, warnings: list[str]) -> None:
        """The intake only adds to its list, and has a new one after a reset or a load."""
        for text in warnings[self._logged if warnings is self._warnings else 0 :]:
            self._node.get_logger().warning(text)
        self._warnings, self._logged = warnings, len(warnings)

    def _values(
        self, estimator: StateEstimator, estimate: Estimate, teaching: str | None
    ) -> dict[str, object]:
        intake, steps, urdf = estimator.intake, self._steps, estimator.urdf
        return {
            "status": estimate.status,
            "label": estimate.label,
            "latched": estimator.latched,
            "teaching": teaching or "",
            "payload": self._inbox.payload or "",
            "urdf": urdf.problem or urdf.no_forces or ("in use" if urdf.observer else "none"),
            "warm-up": estimator.warm_up,
            "sensitivity (N)": _or_blank(estimate.sensitivity_n),
            "alarm level over usual": _or_blank(estimator.dullness),
            "joints": ", ".join(estimator.joints),
            "angle unit": "degrees" if estimator.in_degrees else "radians",
            "input rate (Hz)": 0.0 if estimate.status == NO_DATA else float(intake.rate_hz),
            "received samples": self._inbox.received,
            "dropped samples": self._inbox.dropped,
            "lost samples": self._inbox.lost,
            "gaps": self._inbox.gaps,
            "skipped samples": sum(intake.skipped.values()),
            **{f"skipped: {cause}": count for cause, count in intake.skipped.items()},
            "mean step (ms)": steps.mean_ms,
            "p99.9 step (ms)": steps.quantile_ms(0.999),
            "longest step (ms)": steps.longest_ms,
            "budget (ms)": estimator.parameters["budget_ms"],
            "budget overruns": steps.overruns,
            "saves": self._saver.saves,
            "incidents": self._recorder.count,
            **{f"wear: {one.joint}": one.in_words for one in estimator.wear},
        }

    def _conditions(
        self, estimator: StateEstimator, estimate: Estimate
    ) -> Iterator[tuple[bytes, str]]:
        """Findings that need no log message, or that get one when they happen."""
        if estimate.status not in (OK, NO_DATA):
            yield _WARN, estimate.status
        if estimator.insensitive:
            yield _WARN, "insensitive: the arm is not known to feel contact.require_n here"
        if estimator.parameters["contact.ignore_below_n"] and estimate.wrench is None:
            yield _WARN, "contact.ignore_below_n has no effect until a URDF gives newtons"
        if estimator.held:
            yield _WARN, "latched until ~/clear_collision is called"
        if self._inbox.lapsed_within(estimator.parameters["input.hold_s"], time.monotonic()):
            yield _WARN, "not clear to move, since samples went unjudged"
        for text in estimator.intake.warnings:
            yield _WARN, text
        if text := worn_in_words(estimator.wear):
            yield _WARN, f"worn or cold: {text}"
        if self._recorder.storming:
            yield _WARN, "alarms come too often to log and record each"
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
        if estimate.status != NO_DATA and (text := rate_warning(intake.rate_hz)):
            advice = f"use a topic or driver setting that gives {IMPACT_RATE_HZ:g} Hz or more"
            yield _WARN, f"input at {text}; {advice}"
        if self._recorder.writer.problem:
            yield _ERROR, self._recorder.writer.problem
        if estimator.expectation.overdue and estimate.status != NO_DATA:
            yield (
                _WARN,
                "~/expect_contact has been true past contact.expected_max_s, and has lapsed",
            )
        for cause, total in intake.skipped.items():
            count, reason = self._rise(cause, total), intake.reasons[cause]
            if count and reason != estimate.reason:
                yield _WARN, f"skipped {count} sample(s): {reason}"
        if count := self._rise("dropped", self._inbox.dropped):
            text = f"fell behind and dropped the oldest {count} sample(s)"
            yield _WARN, f"{text}; lower the input rate, or give the node a core of its own"
        if count := self._rise("lost", self._inbox.lost):
            text = f"{count} message(s) were lost on their way here"
            yield _WARN, f"{text}; check the network, or set input.reliable"
        if count := self._rise("gaps", self._inbox.gaps):
            yield _WARN, f"{count} gap(s) in the stamps were longer than input.max_wait_s"
        if count := self._rise("overruns", self._steps.overruns):
            text = f"{count} step(s) took longer than budget_ms"
            yield _WARN, f"{text}; free some CPU for the node, or choose a cheaper classifier"

    def _rise(self, name: str, total: int) -> int:
        before, self._counts[name] = self._counts.get(name, 0), total
        return max(total - before, 0)


def _or_blank(value: float | None) -> float | str:
    return "" if value is None else value
