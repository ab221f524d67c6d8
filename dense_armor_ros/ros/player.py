"""A recording on `joint_states`, with its own stamps and at its own pace."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from rclpy.node import Node
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool, String

from ..estimator import InputError, JointSample
from ..estimator.parameters.files import NODE_NAME
from .messages import check_topic, doubles, fits_a_stamp, stamp_of
from .session import Session

FRAME_ID = "recording"
"""The node copies its input's header, so this marks the answers to played samples."""
LONGEST_PAUSE_S = 5.0
"""A longer gap in a recording is played as this long."""
# A publisher sees a match a moment before its subscriber does, and what it sends then is lost.
_SETTLE_S = 1.0
_POLL_S = 0.05
_REPEAT_EXPECTATION_S = 0.1


@dataclass(frozen=True)
class Playback:
    rate: float = 1.0
    clock: bool = False
    wait_s: float = 30.0
    node: str = NODE_NAME


class Player(Node):
    def __init__(self, session: Session, playback: Playback) -> None:
        super().__init__("player")
        self._session = session
        self._playback = playback
        # Reliable, so that any subscriber matches.
        self._joints = self.create_publisher(JointState, "joint_states", 1000)
        self._payload = self.create_publisher(String, check_topic(f"{playback.node}/payload"), 10)
        self._expect = self.create_publisher(Bool, f"{playback.node}/expect_contact", 10)
        self._expected_at: float | None = None
        self._sim_clock = self.create_publisher(Clock, "/clock", 10) if playback.clock else None
        self.published = 0
        self.unstampable = 0
        """Samples left out, since no stamp can hold their time."""
        session.executor.add_node(self)

    def wait_for(self, ready: Callable[[], object], timeout_s: float) -> bool:
        """Serve callbacks until `ready()`, a signal or the timeout. Returns whether it is ready."""
        deadline = time.monotonic() + timeout_s
        while not (self._session.stopping or ready()):
            left_s = deadline - time.monotonic()
            self._session.spin(min(left_s, _POLL_S))
            if left_s <= 0.0:
                break
        return bool(ready())

    def wait_for_subscriber(self) -> None:
        wait_s = self._playback.wait_s
        if wait_s and self.wait_for(self._joints.get_subscription_count, wait_s):
            self._pause(_SETTLE_S)
        elif wait_s and not self._session.stopping:
            raise InputError(
                f"nothing subscribed to {self._joints.topic_name} within {wait_s:g} s; start the "
                "node first, or play to nobody with --wait 0"
            )

    def play(
        self,
        samples: Iterable[tuple[JointSample, str | None]],
        on_published: Callable[[JointState, str | None], None] | None = None,
    ) -> None:
        due, last, payload = None, 0.0, None
        for sample, truth in samples:
            if not fits_a_stamp(sample.time):
                self.unstampable += 1
                continue
            message = joint_state(sample)
            moment = sample.time if sample.receipt_time is None else sample.receipt_time
            step_s = min(max(moment - last, 0.0), LONGEST_PAUSE_S) / self._playback.rate
            due, last = time.monotonic() if due is None else due + step_s, moment
            self._pause(due - time.monotonic())
            if self._session.stopping:
                return
            if self._sim_clock:
                self._sim_clock.publish(Clock(clock=stamp_of(moment)))
            if sample.payload not in (None, payload):
                payload = sample.payload
                self._payload.publish(String(data=payload))
            self._announce(bool(sample.expect_contact))
            self._joints.publish(message)
            self.published += 1
            if on_published:
                on_published(message, truth)

    def finish(self) -> None:
        """Let the last samples arrive before the publisher goes."""
        self._pause(0.3)

    def _announce(self, expected: bool) -> None:
        """As a program does: true over and over, and false once."""
        now, last = time.monotonic(), self._expected_at
        if expected != (last is not None) or (last and now - last >= _REPEAT_EXPECTATION_S):
            self._expected_at = now if expected else None
            self._expect.publish(Bool(data=expected))

    def _pause(self, seconds: float) -> None:
        self.wait_for(lambda: False, seconds)


def joint_state(sample: JointSample) -> JointState:
    message = JointState(
        name=list(sample.names),
        position=doubles(sample.position),
        velocity=doubles(sample.velocity),
        effort=doubles(sample.effort),
    )
    message.header.stamp = stamp_of(sample.time)
    message.header.frame_id = FRAME_ID
    return message
