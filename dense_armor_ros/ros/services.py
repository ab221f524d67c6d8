"""The node's four services. Files are read and written while samples go on being answered."""

from collections.abc import Callable, Generator
from concurrent.futures import Future
from typing import Any

from std_srvs.srv import Trigger

from ..estimator import InputError
from .model_node import ModelNode

Action = Generator["Future[Any]", None, str]
"""Yields the file work that it has to wait for, and returns its message."""


class Services:
    def __init__(self, node: ModelNode, on_cleared: Callable[[], None]) -> None:
        self._node = node
        self._on_cleared = on_cleared
        self._waiting: list[tuple[Future[Any], Action, Callable[[Trigger.Response], None]]] = []
        self._offer_slow("~/save", self._save)
        self._offer_slow("~/load", self._load)
        node.create_service(Trigger, "~/reset", self._reset)
        node.create_service(Trigger, "~/clear_collision", self._clear_collision)

    def poll(self) -> None:
        """Go on with the calls whose file work is done."""
        while self._waiting and self._waiting[0][0].done():
            self._advance(*self._waiting.pop(0)[1:])

    def _save(self) -> Action:
        node = self._node
        path = node.estimator.parameters["model_path"]
        node.intervals.finish()
        job = node.saver.save(node.estimator)
        node.saver.paused = False
        yield job
        job.result()
        return f"saved {path}"

    def _load(self) -> Action:
        node, saver = self._node, self._node.saver
        path = node.estimator.parameters["model_path"]
        job = node.store.load(path, node.overrides())
        saver.loads += 1
        yield job
        saver.loads -= 1
        node.adopt(job.result())
        saver.paused, saver.unsaved, saver.problem = False, False, ""
        return f"loaded {path}"

    def _reset(self, *_: object) -> Trigger.Response:
        node = self._node
        node.estimator.reset()
        node.saver.paused = bool(node.estimator.parameters["model_path"])
        note = "; the model file is kept until ~/save is called" if node.saver.paused else ""
        return Trigger.Response(success=True, message=f"forgot all that was learned{note}")

    def _clear_collision(self, *_: object) -> Trigger.Response:
        estimator = self._node.estimator
        message = "cleared" if estimator.latched else "no collision was latched"
        estimator.clear_collision()
        self._on_cleared()
        return Trigger.Response(success=True, message=message)

    def _offer_slow(self, name: str, start: Callable[[], Action]) -> None:
        # An executor sends a callback's result at once, and Jazzy's EventsExecutor takes no
        # coroutine. So the action itself is the result, and sending it is what starts it.
        service = self._node.create_service(Trigger, name, lambda *_: start())
        send = service.send_response
        service.send_response = lambda action, header: self._advance(
            action, lambda response: send(response, header)
        )

    def _advance(self, action: Action, reply: Callable[[Trigger.Response], None]) -> None:
        try:
            self._waiting.append((next(action), action, reply))
        except StopIteration as end:
            reply(Trigger.Response(success=True, message=end.value))
        except InputError as error:
            reply(Trigger.Response(success=False, message=str(error)))
