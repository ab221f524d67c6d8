"""The live part of the page, over a WebSocket.

A browser asks for each frame, and gets the next that is made. So nothing queues up for a slow one,
and by its own clock it knows that a frame is no older than its request.
"""

import asyncio
import json
import time
from collections import deque
from contextlib import suppress
from itertools import takewhile
from typing import Any

from aiohttp import WSMsgType, web

from ..estimator.labels import is_alarm
from ..pages import render
from ..ros.remote import Remote
from .now import now_view

RATE_HZ = 20
HISTORY_S = 30
MOST_BROWSERS = 32
_PATIENCE_S = 10.0
_STEADY_S = 1.0
"""What changes too quickly to be read is shown at its worst of this long."""


class Feed:
    def __init__(self, remote: Remote) -> None:
        self.browsers: set[asyncio.BaseTransport | None] = set()
        self._remote = remote
        self._points: deque[tuple[float, str]] = deque(maxlen=2 * HISTORY_S * RATE_HZ)
        self._lately: deque[dict[str, Any]] = deque(maxlen=round(_STEADY_S * RATE_HZ))
        self._frame = ""
        self._made = asyncio.Event()

    def tick(self) -> None:
        while self._remote.arrivals:
            summary, at = self._remote.arrivals.popleft()
            if summary:
                self._points.append((at, _point(summary, at)))
                self._lately.append(summary)
        if self.browsers:
            remote = self._remote
            view = now_view(remote.summary, remote.guard, remote.had_guard, self._lately)
            html = json.dumps(render("panel/now.html", **view))
            self._frame = f'"time": {time.monotonic()}, "html": {html}'
            self._made.set()
            self._made.clear()

    async def serve(self, request: web.Request) -> web.StreamResponse:
        if len(self.browsers) >= MOST_BROWSERS:
            raise web.HTTPServiceUnavailable(text=f"{MOST_BROWSERS} browsers are open already")
        socket = web.WebSocketResponse(compress=False, max_msg_size=64, timeout=1.0)
        transport, sent_until = request.transport, 0.0
        self.browsers.add(transport)
        try:
            with suppress(asyncio.TimeoutError, ConnectionError):
                await socket.prepare(request)
                while (await socket.receive(_PATIENCE_S)).type == WSMsgType.TEXT:
                    sent_until = await asyncio.wait_for(self._send(socket, sent_until), _PATIENCE_S)
        finally:
            self.browsers.discard(transport)
            if transport and socket.prepared:
                transport.abort()  # Closing would wait for a browser that does not read.
        return socket

    async def _send(self, socket: web.WebSocketResponse, sent_until: float) -> float:
        """The next frame, with the points that this browser lacks. Returns the time of the last."""
        await self._made.wait()
        new = list(takewhile(lambda point: point[0] > sent_until, reversed(self._points)))
        points = ",".join(text for _, text in reversed(new))
        await socket.send_str(f'{{{self._frame}, "points": [{points}]}}')
        return new[0][0] if new else sent_until


def _point(summary: dict[str, Any], at: float) -> str:
    figures = zip(summary["joints"], summary["residual"], summary["alarm_level"], strict=False)
    joints = {joint: pair for joint, *pair in figures if None not in pair}
    return json.dumps({"time": at, "alarm": is_alarm(summary["label"]), "joints": joints})
