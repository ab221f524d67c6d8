"""What the guard does and why, in the log, on `/diagnostics` and on `~/state`."""

import json
from collections.abc import Iterator
from itertools import pairwise

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import String

from ...estimator.labels import NO_DATA
from ..conditions import SLOW
from . import moveit
from .machine import (
    DID_NOT_STOP,
    ENDED,
    NOT_ALLOWED,
    OVERRIDDEN,
    RETREATING,
    RUNNING,
    SECOND_ESTIMATOR,
    SILENT,
    SLOWED,
    STOPPED,
    Guard,
    Order,
)
from .outputs import Finding, Outputs
from .standstill import StopCheck

_PERIOD_S = 1.0
_STOP_FIRST_S = 0.01
"""Reporting takes four times the CPU that stopping does, and would take it from the stop's way."""
_DISCOVERY_S = 5.0
"""A target is not logged as missing until DDS has had this long to find it."""
_NEWS_S = 60.0
"""A fault that comes back sooner is not logged again: slowing may come and go in each cycle."""


class Report:
    def __init__(self, node: Node, guard: Guard, outputs: Outputs, topic: str, now: float) -> None:
        self._node, self._guard, self._outputs, self._topic = node, guard, outputs, topic
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        kept = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self._state_publisher = node.create_publisher(String, "~/state", kept)
        self._shown: dict[str, object] = {}
        self._errors: list[str] = []
        self._timed: StopCheck | None = None
        self._orders = [guard.order]
        """The last that was told of, and each that has differed since."""
        self._quiet_until = now
        self._stops = 0
        self._fault_seen_at: dict[str, float] = {}
        self._next_report, self._log_faults_from = now, now + _DISCOVERY_S

    def note(self, now: float) -> None:
        """Call after each step of the guard."""
        before, order = self._orders[-1], self._guard.order
        if _gist(order) != _gist(before):
            self._orders.append(order)
            if order.state == STOPPED != before.state:
                self._quiet_until = now + _STOP_FIRST_S

    def update(self, now: float, last: bool = False) -> None:
        """Tell of what was noted, and repeat the diagnostics when they are due."""
        if now < self._quiet_until and not last:
            return
        orders, self._orders = self._orders, self._orders[-1:]
        for before, order in pairwise(orders):
            self._log(before, order)
        if now >= self._next_report or len(orders) > 1:
            self._next_report = now + _PERIOD_S
            self._publish(now)
        check = self._guard.check
        if check and check.took_s is not None and check is not self._timed:
            self._timed = check
            self._node.get_logger().info(f"standstill {check.took_s:.2f} s after the stop")
        if (state := self._for_programs()) != self._shown:
            self._shown = state
            self._state_publisher.publish(String(data=json.dumps(state)))

    def _for_programs(self) -> dict[str, object]:
        guard, order = self._guard, self._guard.order
        needs = {"allow_warm_up": NOT_ALLOWED in guard.active, "resume": order.manual}
        # Until the guard has let go, a controller may still be inactive.
        return {
            "state": order.state if guard.prepared or guard.retreat else STOPPED,
            "causes": order.causes,
            "active": sorted(guard.active),
            "slow_for": sorted(guard.conditions & SLOW),
            "slows": bool(guard.scalable or guard.settings["slow_speed_limit"]),
            "needs": [name for name in needs if needs[name]],
            "shadow": order.shadow,
            "retreat": guard.retreat_ending,
            "errors": self._errors,
        }

    def _log(self, before: Order, order: Order) -> None:
        """Each stop, each further cause that it gets, and its end."""
        log = self._node.get_logger()
        self._stops += bool(order.causes and not before.causes)
        # What is missing while the cell starts up is in the diagnostics, and is no event.
        unremarkable = set() if order.triggers else {SILENT, NO_DATA}
        if order.shadow != before.shadow:
            log.warning("in shadow: no stop is made" if order.shadow else "out of shadow")
        if order.state == RETREATING != before.state:
            log.info("retreat began")
        elif before.state == RETREATING != order.state:
            log.info(f"retreat ended: {self._guard.retreat_ending}")
        elif set(order.causes).difference(before.causes, unremarkable):
            log.warning(self._stop(order))
        elif before.causes and not order.causes:
            log.info(f"{_prefix(order)}resumed")
        elif order.causes and order.state != before.state:
            log.info("override began" if order.state == OVERRIDDEN else "override ended")

    def _stop(self, order: Order) -> str:
        text = f"{_prefix(order)}{STOPPED}: {', '.join(order.causes)}"
        if NOT_ALLOWED in self._guard.active:
            return (
                f"{text}; nothing slows the robot, and it feels no touch yet: clear the cell and "
                f"call {self._node.resolve_service_name('~/allow_warm_up')}, or slow the robot "
                "and set slow_speed_limit"
            )
        if order.manual and ENDED not in order.causes:
            return f"{text}; call {self._node.resolve_service_name('~/resume')}"
        return text

    def _publish(self, now: float) -> None:
        faults = list(self._faults(now))
        if now >= self._log_faults_from:
            lately = {text: at for text, at in self._fault_seen_at.items() if now - at < _NEWS_S}
            for text in sorted({text for _, text in faults} - lately.keys()):
                self._node.get_logger().warning(text)
            self._fault_seen_at = lately | {text: now for _, text in faults}
        self._errors = [text for level, text in faults if level == DiagnosticStatus.ERROR]
        findings = sorted([*self._state(), *faults], key=lambda one: one[0], reverse=True)
        guard = self._guard
        values = {
            "state": guard.order.state,
            "speed scale": f"{self._outputs.scales.value:.3f}",
            "causes of this stop": ", ".join(guard.order.causes),
            "causes that hold": ", ".join(sorted(guard.active)),
            "needs ~/resume": guard.order.manual,
            "stops": self._stops,
            "shadow": guard.settings["shadow"],
        }
        values |= {f"target {name}": text for name, text in self._outputs.health(now).items()}
        status = DiagnosticStatus(
            level=findings[0][0] if findings else DiagnosticStatus.OK,
            name=f"{self._node.get_fully_qualified_name().lstrip('/')}: stopping the robot",
            message=" | ".join(text for _, text in findings) or RUNNING,
            hardware_id=self._topic,
            values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
        )
        message = DiagnosticArray(status=[status])
        message.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(message)

    def _state(self) -> Iterator[Finding]:
        guard = self._guard
        if guard.order.causes:
            yield DiagnosticStatus.WARN, self._stop(guard.order)
        if guard.order.state == OVERRIDDEN:
            yield DiagnosticStatus.WARN, "moving slowly under ~/override"
        if guard.order.state == RETREATING:
            yield DiagnosticStatus.WARN, RETREATING
        if guard.order.state == SLOWED:
            why = ", ".join(sorted(guard.conditions & SLOW))
            yield DiagnosticStatus.WARN, f"{_prefix(guard.order)}{SLOWED}: {why}"
        if guard.settings["shadow"]:
            yield DiagnosticStatus.WARN, "in shadow, so the robot is never stopped"
        yield from ((DiagnosticStatus.WARN, text) for text in self._outputs.ceilings())

    def _faults(self, now: float) -> Iterator[Finding]:
        guard = self._guard
        yield from self._outputs.faults(now)
        if SILENT in guard.active:
            yield DiagnosticStatus.ERROR, f"nothing is heard on {self._topic}"
        if SECOND_ESTIMATOR in guard.active:
            text = f"more than one estimator publishes {self._topic}; give each its own namespace"
            yield DiagnosticStatus.ERROR, text
        if DID_NOT_STOP in guard.order.causes:
            text = "the robot moved during the stop"
            if not guard.settings["stop_controllers"]:
                text += "; name what commands it in trigger_services or stop_controllers"
            elif DID_NOT_STOP in guard.active and guard.check and guard.check.strikes > 2:
                text += ", and deactivating stop_controllers has not helped: use the emergency stop"
            yield DiagnosticStatus.ERROR, text
        if guard.check and guard.order.triggers and not guard.knows_speed(now):
            yield DiagnosticStatus.WARN, "the speed is unknown, so the stop is not checked"
        if guard.order.state == SLOWED and self._outputs.moveit.aborts_slowed_moves:
            yield DiagnosticStatus.WARN, moveit.WARNING
        if guard.order.state in (SLOWED, OVERRIDDEN) and not guard.settings["shadow"]:
            limit, level = guard.settings["slow_speed_limit"], DiagnosticStatus.WARN
            if limit and not guard.knows_speed(now):
                yield level, "the speed is unknown, so slow_speed_limit is not checked"
            if not (limit or guard.scalable):
                yield (
                    level,
                    "nothing takes the speed scale; slow the robot, and set slow_speed_limit",
                )


def _gist(order: Order) -> tuple[object, ...]:
    return order.state, order.causes, order.shadow


def _prefix(order: Order) -> str:
    return "shadow: would have " if order.shadow else ""
