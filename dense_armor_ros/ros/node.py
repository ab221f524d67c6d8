"""The `state_estimator` node: a `StateEstimator` between topics."""

import gc
import sys
import time
import traceback
from collections.abc import Sequence
from typing import Any

from std_msgs.msg import Bool, String

from ..estimator import Estimate, InputError, JointSample
from ..estimator.labels import NO_DATA, UNKNOWN, WARMING_UP, check_label
from ..estimator.sample import EXPECTATION_LAPSES_S, worn_in_words
from ..wire.reading import JointMessage, JointStateReader, sample_of
from . import diagnostics
from .conditions import conditions_of
from .feed import Feed
from .heartbeat import LONGEST_PERIOD_S, Heartbeat
from .inbox import Arrival, Inbox
from .incidents import recorder_for
from .messages import NANOSECONDS, OURS, QUEUE, check_topic
from .model_node import ModelNode
from .outputs import Outputs
from .readiness import Readiness
from .services import Services
from .session import Session
from .step_times import StepTimes
from .summary import Summary
from .urdf import UrdfLink

_CATCH_UP_EVERY_S = 0.008
_LONGEST_TURN_S = 0.0002


class EstimatorNode(ModelNode):
    """Callbacks only queue the samples; `run` answers them and keeps the time."""

    def __init__(self, ros_args: Sequence[str] = (), assignments: Sequence[str] = ()) -> None:
        super().__init__(ros_args, assignments)
        self._inbox = Inbox(lambda arrival: self.estimator.exceeds_limits(_sample(arrival)))
        self._reader = JointStateReader()
        self._steps = StepTimes()
        self._outputs = Outputs(self)
        self._urdf = UrdfLink(self)
        self._heartbeat = Heartbeat(self)
        self._readiness = Readiness(self)
        self._summary = Summary(self)
        self._recorder = recorder_for(self)
        self._recorder.poll(self.estimator.parameters)
        self._triggers = Services(self, self._update_conditions)
        self._diagnostics = diagnostics.Diagnostics(
            self, self.log, self._inbox, self._steps, self.saver, self._recorder
        )
        self._topic = self._subscribe()
        self._estimate = Estimate(0.0, UNKNOWN, {}, NO_DATA, reason="waiting for the first sample")
        self._answered_at = time.monotonic()
        self._answered_receipt = 0.0
        self._received_by_then = 0
        self._simulated = self.get_parameter("use_sim_time").value
        self._next_beat = 0.0
        self._next_heartbeat = 0.0
        self._next_catch_up = 0.0
        self._next_report = self._answered_at + diagnostics.PERIOD_S
        self.get_logger().info(f"listening on {self._topic}; this is not a safety-rated function")

    def run(self, session: Session) -> None:
        session.executor.add_node(self)
        # A full collection of everything imported would cost a sample its budget.
        gc.freeze()
        # By default the thread that writes the model may keep a sample waiting 5 ms at a time.
        sys.setswitchinterval(_LONGEST_TURN_S)
        while not session.stopping:
            if self._inbox.waiting or self.intervals.waiting:
                self._receive_while_busy(session)
            else:
                session.spin(self._next_beat - time.monotonic())
            if self._inbox.waiting:
                self._answer_next()
            beat_due = time.monotonic() >= self._next_beat
            # Samples come first, but a node that is always behind must still get its labels.
            if self.intervals.waiting and (beat_due or not self._inbox.waiting):
                self.intervals.step()
            if beat_due:
                self._beat()
        self._heartbeat.update(frozenset({NO_DATA}))
        self.intervals.finish()
        self.alarm_file.close(self.estimator)
        self.saver.close(self.estimator)
        self._recorder.close()

    def _subscribe(self) -> str:
        parameters = self.estimator.parameters
        topic, reliable = check_topic(parameters["input.topic"]), parameters["input.reliable"]
        feed = Feed(self, topic, reliable, self._on_joint_state, self._on_lost)
        feed.add(String, "~/payload", self._on_payload)
        feed.add(Bool, "~/expect_contact", self._on_expect_contact)
        feed.add(String, "~/teach", self._on_teach)
        if OURS:
            self.create_subscription(
                OURS.LabelInterval, "~/teach_interval", self._on_teach_interval, QUEUE
            )
        else:
            self.get_logger().info(
                "running without ~/state, ~/incident, ~/drift_alarm and ~/teach_interval, whose "
                "messages only a colcon build makes"
            )
        return self.resolve_topic_name(topic)

    def _on_joint_state(self, data: bytes, at: float) -> None:
        message = self._reader.read(data)
        if message is None:
            fault = f"{len(data)} bytes are no sensor_msgs/JointState"
            self.log.warning(f"on {self._topic}, {fault}; fix the publisher")
            self._on_lost(1)
            return
        self._inbox.put(message, at, self._ros_time(at), self.settings["input.queue_size"])

    def _on_lost(self, count: int) -> None:
        self._inbox.note_lost(count, self.estimator.intake.rate_hz)

    def _on_payload(self, message: String, _: float) -> None:
        self._inbox.payload = message.data.strip()

    def _on_expect_contact(self, message: Bool, at: float) -> None:
        self._inbox.expect_contact_until = at + EXPECTATION_LAPSES_S if message.data else 0.0

    def _on_teach(self, message: String, at: float) -> None:
        label = message.data.strip()
        try:
            check_label(label)
        except InputError as error:
            self._stop_teaching(error)
        else:
            if label:
                self.before_label()
            until = at + self.settings["teach.timeout_s"]
            self._inbox.teach(label or None, until)

    def _on_teach_interval(self, message: Any) -> None:
        # The interval may end among samples that are still waiting.
        while self._inbox.waiting:
            self._answer_next()
        self.before_label()
        self.intervals.add(message, self.estimator)

    def _stop_teaching(self, error: InputError) -> None:
        self._inbox.teach(None)
        self.log.warning(f"refused ~/teach: {error}")

    def _receive_while_busy(self, session: Session) -> None:
        """While samples queue up, the clock and services still get their turn."""
        session.spin(0.0)
        if time.monotonic() >= self._next_catch_up:
            session.catch_up(LONGEST_PERIOD_S)
            self._next_catch_up = time.monotonic() + _CATCH_UP_EVERY_S

    def _answer_next(self) -> None:
        started = time.monotonic()
        arrival = self._inbox.take(started - self.settings["input.max_wait_s"])
        try:
            self._answer(arrival, started)
        except Exception as error:  # A bug of ours must stop the robot, and not the watch over it.
            self.log.error(f"could not answer {arrival.message!s:.2000}\n{traceback.format_exc()}")
            self.estimator.new_stretch()
            reason = f"a sample raised {type(error).__name__}; see the log"
            self._publish(self.estimator.no_data(reason), arrival.message)

    def _answer(self, arrival: Arrival, started: float) -> None:
        estimate = self._update(_sample(arrival), arrival.label)
        if estimate.ignored:
            return
        gap_s = estimate.time - self._estimate.time
        longest_s = self.settings["input.max_wait_s"]
        if gap_s > longest_s and NO_DATA not in (estimate.status, self._estimate.status):
            self._inbox.note_gap(gap_s, self.estimator.intake.rate_hz, longest_s)
        self._answered_at, self._answered_receipt = arrival.at, arrival.receipt_time
        self._received_by_then = self._inbox.received
        self.saver.unsaved |= estimate.status != NO_DATA
        self._publish(estimate, arrival.message)
        self._recorder.update(self.estimator, arrival.payload, arrival.expect_contact)
        self._steps.recent_s.append(time.monotonic() - started)

    def _update(self, sample: JointSample, label: str | None) -> Estimate:
        try:
            return self.estimator.update(sample, label)
        except InputError as error:
            if label is None:
                return self.estimator.no_data(str(error))
            estimate = self._update(sample, None)
            if estimate.reason != str(error):
                self._stop_teaching(error)
            return estimate

    def _publish(self, estimate: Estimate, answered: JointMessage) -> None:
        before, self._estimate = self._estimate.status, estimate
        self._update_conditions()  # A stop goes out before anything else.
        self._outputs.publish(estimate, answered, self.estimator.joints, time.monotonic())
        self._urdf.publish(estimate, answered)
        self._summary.note(estimate, self._answered_at)
        # Faults are logged with the diagnostics, away from the samples.
        if before in (NO_DATA, WARMING_UP) and estimate.status not in (NO_DATA, before):
            reason = f": {estimate.reason}" if estimate.reason else ""
            self.log.info(f"status {estimate.status}{reason}")
        for event in estimate.events:
            where = f" in {', '.join(event.joints)}" if event.joints else ""
            if not event.wear:
                what = "replaced the model after" if event.swapped else "alarm:"
                self.log.info(f"{what} {event.cause} drift{where}")
            elif not event.swapped:
                self.log.info(f"alarm: {event.cause} drift: {worn_in_words(event.wear)}")

    def _update_conditions(self) -> None:
        lapsed = self._inbox.lapsed_within(self.settings["input.hold_s"], time.monotonic())
        self._heartbeat.update(conditions_of(self.estimator, lapsed), not self._inbox.waiting)

    def _joint_speed(self) -> float | None:
        reading = self.estimator.intake.latest
        if reading is None or reading.velocity is None or self._estimate.status == NO_DATA:
            return None
        return float(abs(reading.velocity).max())

    def _beat(self) -> None:
        """All that is periodic. It runs on the steady clock, so a paused simulation is noticed."""
        now, estimator = time.monotonic(), self.estimator
        self._simulated = self.get_parameter("use_sim_time").value
        if heartbeat_due := now >= self._next_heartbeat:
            self._next_heartbeat = now + 1.0 / estimator.parameters["heartbeat_hz"]
        self._next_beat = min(now + LONGEST_PERIOD_S, self._next_heartbeat)
        if self._input_has_stopped(now) and (heartbeat_due or self._estimate.status != NO_DATA):
            nothing = JointMessage(*self.get_clock().now().seconds_nanoseconds())
            self._publish(estimator.no_data(self._why_no_input()), nothing)
            self._recorder.input_stopped()
        self._update_conditions()
        self._heartbeat.repeat_conditions(self._joint_speed())
        if self._estimate.status != NO_DATA and (reading := estimator.intake.latest):
            self._heartbeat.repeat_residual(estimator.joints, reading.position, self._estimate)
        if heartbeat_due:
            self._heartbeat.repeat_clear()
        self._readiness.poll(estimator, now)
        self.alarm_file.poll(estimator)
        self._summary.publish(estimator, self._estimate, self._heartbeat.conditions)
        self.saver.poll(estimator)
        self._recorder.poll(estimator.parameters)
        self._triggers.poll()
        if now >= self._next_report:
            self._next_report = max(self._next_report + diagnostics.PERIOD_S, now)
            self._urdf.poll()
            self._diagnostics.publish(estimator, self._estimate, self._inbox.label(now))

    def _input_has_stopped(self, now: float) -> bool:
        silent_s = now - self._answered_at
        if self._answered_receipt and self._simulated:
            silent_s = max(silent_s, self._ros_time(now) - self._answered_receipt)
        return silent_s > self.settings["stale_after_s"]

    def _why_no_input(self) -> str:
        if self._inbox.received > self._received_by_then:
            missing = ", ".join(self.estimator.intake.missing or self.estimator.joints)
            return (
                f"messages on {self._topic} lack {missing}; check joints, the model and the topic"
            )
        if self.count_publishers(self._topic):
            return (
                f"{self._topic} has a publisher but no messages; check that the driver is running"
            )
        return f"nothing publishes {self._topic}; start the driver, or set input.topic"

    def _ros_time(self, at: float) -> float:
        """The node's clock at a recent time on the steady clock."""
        # Unless it is simulated, ROS time is the system's, which is far cheaper to ask for.
        if not self._simulated:
            return time.time() - (time.monotonic() - at)
        return self.get_clock().now().nanoseconds / NANOSECONDS


def _sample(arrival: Arrival) -> JointSample:
    return sample_of(arrival.message, arrival.receipt_time, arrival.payload, arrival.expect_contact)
