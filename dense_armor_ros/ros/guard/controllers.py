"""Knows which of `controller_manager`'s controllers are active, switches them, and undoes that."""

from collections.abc import Iterable
from typing import Any

from rclpy.node import Node

from .graph import Services
from .service import LATE, Service


class Controllers:
    """It asks which are active first: a preset names several for the same joints."""

    def __init__(self, node: Node, manager: str) -> None:
        self.lister = Service(node, f"{manager}/list_controllers", "ListControllers")
        self.switcher = Service(node, f"{manager}/switch_controller", "SwitchController")
        self.failure = ""
        self._watcher = Service(node, self.lister.name, "ListControllers")
        self._states: dict[str, str] = {}
        self._positioning: set[str] = set()
        self._log = node.get_logger()
        self._wanted: dict[str, bool] = {}
        self._before: dict[str, bool] = {}
        """Whether each that the guard has switched was active."""
        self._due = self._undoing = False

    @property
    def present(self) -> bool:
        return self.lister.present and self.switcher.present

    @property
    def busy(self) -> bool:
        return self.present and (self._due or self.lister.unanswered or self.switcher.unanswered)

    def is_idle(self, name: str) -> bool:
        """Loaded but not active, by another's choice. It keeps its actions and its topics."""
        return not self._before.get(name, self._states.get(name, "active") == "active")

    def jump_risks(self, name: str, others: Iterable[str]) -> list[str]:
        """Those that had the arm last, and kept no position command for `name` to start from.

        A trajectory controller that is activated holds the last position that was commanded, and
        not every driver keeps that up to date under a velocity controller.
        """
        if self._states.get(name, "active") == "active":
            return []
        loaded = (one for one in others if one in self._states and one != name)
        return [one for one in loaded if not (self.is_idle(one) or one in self._positioning)]

    def look(self, services: Services, now: float) -> None:
        for service in (self.lister, self.switcher, self._watcher):
            service.look(services)
        if not self._watcher.present:
            self._states = {}
        self._watcher.keep_asking(now)

    def switch(self, off: Iterable[str], on: Iterable[str] = ()) -> None:
        self._wanted = dict.fromkeys(off, False) | dict.fromkeys(on, True)
        self._due, self._undoing = True, False

    def undo(self) -> None:
        self._wanted, self._due, self._undoing = dict(self._before), bool(self._before), True
        self.lister.forget()

    def keep(self) -> None:
        """Drop an `undo` that has not been sent."""
        if self._undoing:
            self._wanted, self._due, self._undoing = {}, False, False

    def poll(self, now: float) -> None:
        if (answer := self._watcher.take()) is not None:
            self._states = {one.name: one.state for one in answer.controller}
            self._positioning = {
                one.name
                for one in answer.controller
                if any(each.endswith("/position") for each in one.required_command_interfaces)
            }
        if (answer := self.switcher.take()) is not None:
            reason = getattr(answer, "message", "")[:200]  # Humble gives none.
            self.failure = "" if answer.ok else f"refused: {reason!r}"
            if answer.ok and self._undoing and not self._due:
                self._watcher.forget()
                self._before, self._states = {}, {}
        if (answer := self.lister.take()) is not None and not self._due:
            self._send_switch(answer.controller, now)
        for service in (self.lister, self.switcher):
            if service.is_late(now):
                self.failure, self._due = LATE, True
                service.forget()
        if self._due and self.present and not self.switcher.unanswered:
            self._due = False
            self.lister.send(self.lister.request(), now)

    def _send_switch(self, controllers: Iterable[Any], now: float) -> None:
        known = ("active", "inactive")
        active = {one.name: one.state == "active" for one in controllers if one.state in known}
        changes = {name: on for name, on in self._wanted.items() if active.get(name, on) != on}
        if not changes:
            self.failure, self._before = "", {} if self._undoing else self._before
            return
        if not self._undoing:
            self._before = {name: active[name] for name in changes} | self._before
        request = self.switcher.request(
            activate_controllers=[name for name in changes if changes[name]],
            deactivate_controllers=[name for name in changes if not changes[name]],
        )
        request.strictness = request.STRICT
        self.switcher.send(request, now)
        verbs = {True: "activating", False: "deactivating"}
        self._log.warning(", ".join(f"{verbs[on]} {name}" for name, on in changes.items()))
