"""The `guard` node: a `Guard` between topics."""

import gc
import time
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool, Float64, Float64MultiArray, String
from std_srvs.srv import Trigger

from ...estimator.parameters import GUARD_SCHEMA
from ...estimator.parameters.files import GUARD_NAME, NODE_NAME, guard_names_in
from ..conditions import LATCHED, parse
from ..parameters import SchemaNode
from ..session import Session
from .graph import Speakers, interface
from .machine import NOT_ALLOWED, RETREATING, SILENT, Guard
from .outputs import Outputs
from .report import Report
from .retreat import Joints

_BEAT_S = 0.05
_TICK_S = 0.01
"""How late a silence, or the end of an override, may be noticed."""
_LOOK_S = 0.25
"""How late a target that has appeared may be noticed."""
_LAST_ANSWERS_S = 0.5
_SLOW_TO_IMPORT = (
    "control_msgs/action/FollowJointTrajectory",
    "controller_manager_msgs/srv/SwitchController",
)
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
        self._outputs = Outputs(self, self._guard, self._obey)
        topic = self.create_subscription(
            String, f"{NODE_NAME}/conditions", self._on_conditions, _CONDITIONS_QUEUE
        ).topic_name
        self.create_subscription(Float64, f"{NODE_NAME}/joint_speed", self._on_speed, 1)
        self.create_subscription(JointState, f"{NODE_NAME}/residual", self._on_joints, 10)
        self.create_subscription(Float64MultiArray, f"{NODE_NAME}/alarm_level", self._on_level, 1)
        self.create_subscription(Bool, "~/override", self._on_override, 10)
        self.create_service(Trigger, "~/resume", self._resume)
        self.create_service(Trigger, "~/allow_warm_up", self._allow_warm_up)
        self.create_service(Trigger, "~/retreat", self._retreat)
        self._estimators = Speakers(self, topic)
        self._next_tick = self._next_beat = self._next_look = now
        self._report = Report(self, self._guard, self._outputs, topic, now)
        self._greet(topic)

    def run(self, session: Session) -> None:
        session.executor.add_node(self)
        # Either would delay a stop later: an import, or a full collection of all that is imported.
        for name in _SLOW_TO_IMPORT:
            interface(name)
        gc.freeze()
        while not session.stopping:
            self._turn(session)
        guard = self._guard
        guard.end(ended := time.monotonic())
        self._obey(beat=True)
        # See the stop through: what DDS has not yet delivered ends with the process.
        deadline = ended + 1.5 * guard.settings["stop_timeout_s"] + _LAST_ANSWERS_S
        session.spin(_TICK_S)
        while (now := time.monotonic()) < deadline:
            moving = guard.check and guard.check.moves and guard.knows_speed(now)
            if not (moving or self._outputs.busy):
                break
            self._turn(session)
        self._report.update(time.monotonic(), last=True)

    def _turn(self, session: Session) -> None:
        """One callback, and all that is periodic if it is due."""
        session.spin(self._next_tick - time.monotonic())
        if (now := time.monotonic()) < self._next_tick:
            return
        guard, outputs, self._next_tick = self._guard, self._outputs, now + _TICK_S
        if beat := now >= self._next_beat:
            self._next_beat = max(self._next_beat + _BEAT_S, now)
            outputs.scales.look(now)
            guard.scalable = outputs.scalable
        if now >= self._next_look:
            self._next_look = now + _LOOK_S
            outputs.look(now)
        guard.tick(now)
        if beat or SILENT in guard.active:
            guard.second_estimator = self._estimators.count(SILENT in guard.active) > 1
        outputs.poll(now)
        self._obey(beat)
        self._report.update(now)

    def names_in(self, path: str) -> set[str]:
        return guard_names_in(path)

    def check(self, changes: Mapping[str, Any]) -> None:
        """No setting of the guard depends on another."""

    def apply(self, changes: Mapping[str, Any]) -> None:
        self._guard.settings.update(changes)

    def _obey(self, beat: bool = False) -> None:
        now = time.monotonic()
        self._outputs.obey(now, beat)
        self._report.note(now)

    def _on_conditions(self, message: String) -> None:
        self._guard.hear(parse(message.data), time.monotonic())
        self._obey()

    def _on_speed(self, message: Float64) -> None:
        self._guard.hear_speed(message.data, time.monotonic())

    def _on_joints(self, message: JointState) -> None:
        joints = Joints(tuple(message.name), np.array(message.position), np.array(message.effort))
        self._guard.hear_joints(joints, time.monotonic())
        self._obey()

    def _on_level(self, message: Float64MultiArray) -> None:
        self._guard.hear_level(np.array(message.data))

    def _on_override(self, message: Bool) -> None:
        self._guard.hear_override(message.data, time.monotonic())
        self._obey()

    def _resume(self, *_: object) -> Trigger.Response:
        guard, was_stopped = self._guard, bool(self._guard.order.causes)
        resumed = guard.resume(time.monotonic())
        self._obey()
        if resumed:
            notes = ["resumed" if was_stopped else "was not stopped", *self._outputs.ceilings()]
        elif guard.order.state == RETREATING:
            notes = ["still retreating"]
        else:
            notes = [f"still stopped by {', '.join(sorted(guard.active))}"]
            if LATCHED in guard.active:
                notes.append(f"call {NODE_NAME}/clear_collision first")
            if NOT_ALLOWED in guard.active:
                notes.append(f"clear the cell, and call {self.get_name()}/allow_warm_up")
        return Trigger.Response(success=resumed, message="; ".join(notes))

    def _allow_warm_up(self, *_: object) -> Trigger.Response:
        if not self._guard.allow_warm_up(time.monotonic()):
            return Trigger.Response(success=False, message="the estimator is not warming up")
        self._obey()
        text = "this warm-up may run; until it ends, no touch is felt"
        self.get_logger().warning(text)
        if causes := self._guard.order.causes:
            text += f"; still stopped: {', '.join(causes)}"
        return Trigger.Response(success=True, message=text)

    def _retreat(self, *_: object) -> Trigger.Response:
        guard, now = self._guard, time.monotonic()
        if refusal := self._outputs.against_a_retreat(now) or guard.start_retreat(now):
            return Trigger.Response(message=refusal)
        self._obey()
        text = f"retreating by at most {guard.settings['retreat_distance']:g}"
        return Trigger.Response(success=True, message=text)

    def _greet(self, topic: str) -> None:
        settings, log = self._guard.settings, self.get_logger()
        names = [target.name for target in self._outputs.targets]
        if not settings["cancel_actions"]:
            names.append(f"each trajectory action found in {self.get_namespace()}")
        targets = ", ".join(filter(None, [*names, self._outputs.scales.topic]))
        log.info(f"listening on {topic}, to stop {targets}; this is not a safety-rated function")
        if settings["shadow"]:
            log.warning("in shadow: stops are logged, and none is made")
        elif self._guard.order.manual:
            log.info(f"holding the robot until {self.resolve_service_name('~/resume')} is called")
