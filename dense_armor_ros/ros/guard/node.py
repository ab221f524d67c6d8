"""The `guard` node: a `Guard` between topics."""

import gc
import time
from collections.abc import Mapping, Sequence
from typing import Any

from std_msgs.msg import Bool, Float64, String
from std_srvs.srv import Trigger

from ...estimator.parameters import GUARD_SCHEMA
from ...estimator.parameters.files import GUARD_NAME, NODE_NAME, guard_names_in
from ..conditions import LATCHED, parse
from ..parameters import SchemaNode
from ..session import Session
from .machine import Guard
from .outputs import Outputs
from .report import Report

_BEAT_S = 0.05
_TICK_S = 0.01
"""How late a silence, or the end of an override, may be noticed."""
_LAST_ANSWERS_S = 0.5
# Deep, since a short alarm is a single message.
_CONDITIONS_QUEUE = 1000


class GuardNode(SchemaNode):
    """It runs on the steady clock, so a paused simulation does not pause it."""

    schema = GUARD_SCHEMA

    def __init__(self, ros_args: Sequence[str] = ()) -> None:
        super().__init__(GUARD_NAME)
        for warning in self.unused_settings(ros_args):
            self.get_logger().warning(warning)
        settings = {name: one.default for name, one in GUARD_SCHEMA.items()} | self.given
        self.show(settings)
        now = time.monotonic()
        self._guard = Guard(settings, now)
        self._outputs = Outputs(self, settings, self._obey)
        topic = self.create_subscription(
            String, f"{NODE_NAME}/conditions", self._on_conditions, _CONDITIONS_QUEUE
        ).topic_name
        self.create_subscription(Float64, f"{NODE_NAME}/joint_speed", self._on_speed, 1)
        self.create_subscription(Bool, "~/override", self._on_override, 10)
        self.create_service(Trigger, "~/resume", self._resume)
        self._report = Report(self, self._guard, self._outputs, topic, now)
        self._greet(topic)

    def run(self, session: Session) -> None:
        session.executor.add_node(self)
        # A full collection of everything imported would delay a stop.
        gc.freeze()
        next_tick = next_beat = time.monotonic()
        while not session.stopping:
            session.spin(next_tick - time.monotonic())
            if (now := time.monotonic()) >= next_tick:
                next_tick = now + _TICK_S
                if beat := now >= next_beat:
                    next_beat = max(next_beat + _BEAT_S, now)
                self._guard.tick(now)
                self._obey(beat)
                self._outputs.poll(now)
                self._report.update(now)
        self._guard.end(time.monotonic())
        self._obey(beat=True)
        self._report.update(time.monotonic(), last=True)
        # What DDS has not yet delivered ends with the process.
        deadline = time.monotonic() + _LAST_ANSWERS_S
        session.spin(_TICK_S)
        while any(one.unanswered for one in self._outputs.targets) and time.monotonic() < deadline:
            session.spin(_TICK_S)

    def names_in(self, path: str) -> set[str]:
        return guard_names_in(path)

    def check(self, changes: Mapping[str, Any]) -> None:
        """No setting of the guard depends on another."""

    def apply(self, changes: Mapping[str, Any]) -> None:
        self._guard.settings.update(changes)

    def _obey(self, beat: bool = False) -> None:
        now = time.monotonic()
        self._outputs.obey(self._guard.order, now, beat)
        self._report.note(now)

    def _on_conditions(self, message: String) -> None:
        self._guard.hear(parse(message.data), time.monotonic())
        self._obey()

    def _on_speed(self, message: Float64) -> None:
        self._guard.hear_speed(message.data, time.monotonic())

    def _on_override(self, message: Bool) -> None:
        self._guard.hear_override(message.data, time.monotonic())
        self._obey()

    def _resume(self, *_: object) -> Trigger.Response:
        guard, was_stopped = self._guard, bool(self._guard.order.causes)
        resumed = guard.resume(time.monotonic())
        self._obey()
        if resumed:
            notes = ["resumed" if was_stopped else "was not stopped", *self._outputs.ceilings()]
        else:
            notes = [f"still stopped by {', '.join(sorted(guard.active))}"]
            if LATCHED in guard.active:
                notes.append(f"call {NODE_NAME}/clear_collision first")
        return Trigger.Response(success=resumed, message="; ".join(notes))

    def _greet(self, topic: str) -> None:
        settings, log = self._guard.settings, self.get_logger()
        names = [target.name for target in self._outputs.targets]
        targets = ", ".join(filter(None, [*names, settings["speed_scaling_topic"]]))
        log.info(
            f"listening on {topic}, to stop {targets or 'by ~/speed_scale alone'}; "
            "this is not a safety-rated function"
        )
        if settings["shadow"]:
            log.warning("in shadow: stops are logged, and none is made")
        elif self._guard.order.manual:
            log.info(f"holding the robot until {self.resolve_service_name('~/resume')} is called")
