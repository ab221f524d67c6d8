"""The node's services. Files are read and written while samples go on being answered."""

import math
from collections.abc import Callable, Generator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from std_srvs.srv import Trigger

from ..estimator import InputError
from ..estimator.marks import MarksTaught, teach_marks
from ..estimator.storage.snapshot import Snapshot
from ..incidents.columns import mark_of
from ..incidents.folder import IncidentFolder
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
        self._offer_slow("~/teach_marks", self._teach_marks)
        self._offer_slow("~/roll_back", self._roll_back)
        self._teacher = ThreadPoolExecutor(max_workers=1, thread_name_prefix="marks")
        node.create_service(Trigger, "~/reset", self._reset)
        node.create_service(Trigger, "~/clear_collision", self._clear_collision)

    def poll(self) -> None:
        """Go on with the calls whose file work is done."""
        # Newest first, so that a save is never seen as done without the load before it.
        for call in [one for one in reversed(self._waiting) if one[0].done()][::-1]:
            self._waiting.remove(call)
            self._advance(*call[1:])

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

    def _teach_marks(self) -> Action:
        node = self._node
        pipeline, folder = node.estimator.pipeline, node.settings["incidents.folder"]
        if not folder:
            raise InputError("incidents.folder is empty; set it, and mark the incidents in it")
        job = self._teacher.submit(_marks_in, IncidentFolder(folder), node.estimator.snapshot())
        yield job
        marks = job.result()
        if node.estimator.pipeline is not pipeline:
            raise InputError("the model was replaced meanwhile; try again")
        lines = [*marks.lines(), *marks.warnings]
        if marks.changed:
            node.store.before, node.taught_at = node.estimator.snapshot(), -math.inf
            marks.apply(node.estimator)
            node.saver.unsaved = True
            node.get_logger().info(lines[0])
        if marks.changed and node.saver.paused:
            lines.append("The marks are in use. Since ~/reset, only ~/save replaces the file.")
        elif marks.changed and node.settings["model_path"]:
            try:
                lines.append((yield from self._save()))
            except InputError as error:
                lines.append(f"The marks are in use, but {error}")
        return "\n".join(lines)

    def _roll_back(self) -> Action:
        node, saver = self._node, self._node.saver
        job = node.store.roll_back(node.settings["model_path"], node.overrides())
        saver.loads += 1
        yield job
        saver.loads -= 1
        estimator, undone = job.result()
        node.adopt(estimator)
        if undone:  # Otherwise the file is as it was, and may hold the model from before a reset.
            saver.paused, saver.problem = False, ""
        note = f"; the one after it is kept as {undone}" if undone else ""
        node.get_logger().info(message := f"went back to the model before the last teaching{note}")
        return message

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


def _marks_in(folder: IncidentFolder, snapshot: Snapshot) -> MarksTaught:
    unread: list[str] = []
    kept = [(one, folder.recording_of(one)) for one in folder.read(unread)]
    unread += [f"{path} is missing" for one, path in kept if one.mark and not path.is_file()]
    marks = teach_marks(snapshot, [mark_of(one, path) for one, path in kept if path.is_file()])
    marks.warnings += unread
    return marks
