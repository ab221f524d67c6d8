"""The routes, the limits, and the loop that runs the panel."""

import asyncio
import json
import sys
import time
import traceback
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from aiohttp import web

from ..estimator import InputError
from ..estimator.text import printable
from ..incidents.marks import NewClass, Unconfirmed
from ..pages import render
from ..ros.log import ThrottledLog
from ..ros.remote import SILENT_S, Remote, Unanswered
from ..ros.session import Session
from .access import HEADERS, Access
from .actions import act
from .feed import HISTORY_S, MOST_BROWSERS, RATE_HZ, Feed
from .incidents import Incidents
from .settings import settings_view

MOST_CONNECTIONS = 4 * MOST_BROWSERS
LARGEST_BODY = 4096
_BODY_S = 5.0
_SCRIPTS = Path(__file__).parent / "scripts"
_QUESTIONS = {NewClass: "new_class", Unconfirmed: "confirmed"}
"""Refusals that the user may overrule, by repeating the action with this flag."""

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]


class Panel:
    def __init__(self, remote: Remote, host: str) -> None:
        self._remote, self._host = remote, host
        self._access = Access(host)
        self._feed = Feed(remote)
        self._incidents = Incidents(remote)
        self._log = ThrottledLog(remote.get_logger())
        self._scripts = {path.name: path.read_bytes() for path in _SCRIPTS.glob("*.js")}

    async def run(self, session: Session, port: int) -> None:
        # A plot is drawn in a thread, which by default may keep the others waiting 5 ms at a time.
        sys.setswitchinterval(0.001)
        runner = web.AppRunner(self._application(), access_log=None)
        await runner.setup()
        server = runner.server
        assert server
        try:
            listener = await asyncio.get_running_loop().create_server(
                lambda: self._admit(server), self._host, port
            )
        except OSError as error:
            cause = f"cannot listen on {self._host}, port {port}: {error.strerror}"
            raise InputError(f"{cause}; choose another --host or --port") from None
        self._greet(listener.sockets[0].getsockname()[1])
        spinning = asyncio.create_task(asyncio.to_thread(self._remote.run, session))
        try:
            await self._tick_until(spinning.done)
        finally:
            session.stopping = True
            listener.close()
            self._incidents.close()
        await spinning

    async def _tick_until(self, ended: Callable[[], bool]) -> None:
        due = time.monotonic()
        while not ended():
            try:
                self._feed.tick()
            except Exception:  # As from nodes of another release. With no frame, pages say so.
                self._log.error(f"cannot show what the nodes say\n{traceback.format_exc()}")
            due = max(due + 1 / RATE_HZ, time.monotonic())
            await asyncio.sleep(due - time.monotonic())

    def _admit(self, server: web.Server) -> asyncio.Protocol:
        """The oldest connections make room, so that idle ones cannot lock the operator out."""
        others = [
            one.transport
            for one in server.connections
            if one.transport and one.transport not in self._feed.browsers
        ]
        for transport in others[: 1 - MOST_CONNECTIONS]:
            transport.abort()
        return server()

    def _greet(self, port: int) -> None:
        host, token = self._host, self._access.token
        name = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        # Not through ROS's log, which anyone on the network can read.
        print(f"The panel is at http://{name}:{port}/{token and f'#token={token}'}", flush=True)
        if token:
            print(f"Its token is {token}. Without that, it is read-only.", flush=True)

    def _application(self) -> web.Application:
        @web.middleware
        async def own_site_only(request: web.Request, handler: Handler) -> web.StreamResponse:
            needs_origin = request.method != "GET" or request.path == "/feed"
            if refusal := self._access.refusal(request.headers, needs_origin):
                self._log.warning(printable(f"refused {request.remote}: {refusal}"))
                raise web.HTTPForbidden(text=printable(refusal))
            return await handler(request)

        async def add_headers(_: web.Request, response: web.StreamResponse) -> None:
            response.headers.update(HEADERS)

        application = web.Application(middlewares=[own_site_only], client_max_size=LARGEST_BODY)
        application.on_response_prepare.append(add_headers)
        pages = {
            "/": self._page,
            "/scripts/{name}": self._script,
            "/feed": self._feed.serve,
            "/access": self._may_act,
            "/incidents": self._incidents_view,
            "/incidents/{id}.png": self._plot,
            "/settings": self._settings_view,
        }
        application.add_routes(web.get(path, pages[path], allow_head=False) for path in pages)
        application.add_routes([web.post("/act", self._act)])
        return application

    async def _page(self, request: web.Request) -> web.Response:
        arm = self._remote.get_namespace().strip("/")
        times = {"silent_s": SILENT_S, "history_s": HISTORY_S}
        return _html(render("panel/page.html", arm=arm, **times))

    async def _script(self, request: web.Request) -> web.Response:
        if not (script := self._scripts.get(request.match_info["name"])):
            raise web.HTTPNotFound
        return web.Response(body=script, content_type="text/javascript", charset="utf-8")

    async def _may_act(self, request: web.Request) -> web.Response:
        return web.json_response(self._access.may_act(request.headers))

    async def _incidents_view(self, request: web.Request) -> web.Response:
        page = request.query.get("page", "")
        return _html(await self._incidents.view(int(page[:6]) if page.isdecimal() else 0))

    async def _plot(self, request: web.Request) -> web.Response:
        if not (png := await self._incidents.plot(request.match_info["id"])):
            raise web.HTTPNotFound
        return web.Response(body=png, content_type="image/png")

    async def _settings_view(self, _: web.Request) -> web.Response:
        return _html(render("panel/settings.html", **await settings_view(self._remote)))

    async def _act(self, request: web.Request) -> web.Response:
        if not self._access.may_act(request.headers):
            self._log.warning(f"refused {request.remote}: it lacks the token")
            raise web.HTTPForbidden(text="the panel is read-only without its token")
        order, question = await _order_in(request), None
        shown = {key: value for key, value in order.items() if key != "seen"}
        asked = f"{request.remote} asks {json.dumps(shown, ensure_ascii=False)}"
        self._remote.get_logger().info(printable(asked))
        try:
            success, message = await act(order, self._remote, self._incidents)
            outcome = "done" if success else "refused"
        except InputError as error:
            message, question = str(error), _QUESTIONS.get(type(error))
            outcome = "unanswered" if isinstance(error, Unanswered) else "refused"
        self._remote.get_logger().info(printable(f"{order.get('action')} {outcome}: {message}"))
        return web.json_response({"outcome": outcome, "message": message, "question": question})


async def _order_in(request: web.Request) -> dict[str, Any]:
    if request.content_type != "application/json" or "Content-Encoding" in request.headers:
        raise web.HTTPUnsupportedMediaType(text="an action is plain application/json")
    try:
        order = json.loads(await asyncio.wait_for(request.read(), _BODY_S))
    except (asyncio.TimeoutError, ConnectionError):
        raise web.HTTPRequestTimeout from None
    except (ValueError, RecursionError):
        order = None
    if not isinstance(order, dict):
        raise web.HTTPBadRequest(text="an action is a JSON object")
    return order


def _html(text: str) -> web.Response:
    return web.Response(text=text, content_type="text/html")
