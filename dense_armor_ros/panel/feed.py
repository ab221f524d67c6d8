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
"""The sensitivity shown is the worst of this long, so that it can be read."""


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
                    await self._made.wait()
                    points = self._points_after(sent_until)
                    sent_until = self._points[-1][0] if self._points else sent_until
                    sending = socket.send_str(f'{{{self._frame}, "points": [{points}]}}')
                    await asyncio.wait_for(sending, _PATIENCE_S)
        finally:
            self.browsers.discard(transport)
            if transport and socket.prepared:
                transport.abort()  # Closing would wait for a browser that does not read.
        return socket

    def _points_after(self, at: float) -> str:
        new = list(takewhile(lambda point: point[0] > at, reversed(self._points)))
        return ",".join(text for _, text in reversed(new))


def _point(summary: dict[str, Any], at: float) -> str:
    figures = zip(summary["joints"], summary["residual"], summary["alarm_level"], strict=False)
    joints = {joint: pair for joint, *pair in figures if None not in pair}
    return json.dumps({"time": at, "alarm": is_alarm(summary["label"]), "joints": joints})
