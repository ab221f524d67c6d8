"""The panel's process, as programs other than its page find it."""

import asyncio
import json
import socket
from contextlib import ExitStack
from urllib.parse import urlsplit

import aiohttp
import pytest
from support.needs_ros import require_ros

require_ros()

from support.live import COMMAND
from support.panel import Cell

from dense_armor_ros.panel.feed import MOST_BROWSERS
from dense_armor_ros.panel.server import MOST_CONNECTIONS

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def cell(module_lab, tmp_path_factory):
    """A panel with no other node."""
    cell = Cell(module_lab, tmp_path_factory.mktemp("cell"))
    cell.start("panel", "--port", 0)
    return cell


def visit(cell, doing):
    async def visiting():
        limitless = aiohttp.TCPConnector(limit=0)
        own = {"Origin": cell.url.rstrip("/")}
        async with aiohttp.ClientSession(cell.url, headers=own, connector=limitless) as session:
            return await asyncio.wait_for(doing(session), 60)

    return asyncio.run(visiting())


def ask(cell, method, path, **options):
    async def asking(session):
        async with session.request(method, path, **options) as response:
            return response.status, await response.text(), response.headers

    return visit(cell, asking)


async def frame(feed):
    await feed.send_str("next")
    return await feed.receive_json()


async def first_frame(session):
    async with session.ws_connect("/feed") as feed:
        return await frame(feed)


@pytest.mark.parametrize("header", [{"Host": "shop.example"}, {"Origin": "http://localhost:1"}])
@pytest.mark.parametrize("path", ["/", "/feed", "/incidents", "/settings", "/act"])
def test_another_site_can_neither_read_nor_act(cell, path, header):
    assert ask(cell, "POST" if path == "/act" else "GET", path, headers=header)[0] == 403
    assert "refused 127.0.0.1" in cell.processes["panel"].log


def test_alone_it_shows_no_good_news_and_says_what_to_start(cell):
    assert "Estimator silent" in visit(cell, first_frame)["html"]
    assert "Start it" in ask(cell, "GET", "/incidents?page=x")[1]
    assert "does not answer" in ask(cell, "GET", "/settings")[1]
    assert ask(cell, "GET", "/")[2]["Content-Security-Policy"] == "frame-ancestors 'none'"
    assert ask(cell, "GET", "/incidents/..%2Fa.png")[0] == 404


@pytest.mark.parametrize(
    ("order", "refusal"),
    [
        ({"action": "override"}, "there is no action"),
        ({"action": "set", "name": "shadow", "value": "true"}, "does not set 'shadow'"),
        ({"action": "set", "name": "ramp_s", "value": "\ud800"}, "is not text"),
        ({"action": "set", "name": "ramp_s", "value": "1"}, "nothing was asked of it"),
        ({"action": "resume", "seen": 1.5}, "too late"),
        ({"action": "resume"}, "lacks its seen"),
        ({"action": ["resume\nforged"]}, "lacks its action"),
    ],
)
def test_a_bad_or_late_action_is_refused_and_logged(cell, order, refusal):
    answer = json.loads(ask(cell, "POST", "/act", json=order)[1])
    assert answer["outcome"] == "refused" and refusal in answer["message"]
    log = cell.processes["panel"].log
    assert refusal in log and "\nforged" not in log


@pytest.mark.parametrize(
    ("body", "kind", "status"),
    [
        ("{}", "text/plain", 415),
        ("[" * 4000, "application/json", 400),
        ("7", "application/json", 400),
        (" " * 5000, "application/json", 413),
    ],
    ids=["form", "nested", "number", "large"],
)
def test_a_body_must_be_a_small_json_object(cell, body, kind, status):
    assert ask(cell, "POST", "/act", data=body, headers={"Content-Type": kind})[0] == status


def test_browsers_are_limited_and_those_that_do_not_read_hold_up_no_other(cell):
    async def crowd(session):
        *idle, lively = [await session.ws_connect("/feed") for _ in range(MOST_BROWSERS)]
        with pytest.raises(aiohttp.WSServerHandshakeError, match="503"):
            await session.ws_connect("/feed")
        for feed in idle:
            await feed.send_str("next")
        return [(await frame(lively))["time"] for _ in range(3)]

    first, second, third = visit(cell, crowd)
    assert first < second < third


def test_idle_connections_make_room_for_the_operator(cell):
    address = ("127.0.0.1", urlsplit(cell.url).port)
    with ExitStack() as stack:
        oldest = stack.enter_context(socket.create_connection(address, 60))
        for _ in range(MOST_CONNECTIONS):
            stack.enter_context(socket.create_connection(address, 60))
        assert ask(cell, "GET", "/access")[0] == ask(cell, "GET", "/access")[0] == 200
        assert oldest.recv(1) == b""


def test_a_port_that_is_taken_is_named(cell, lab):
    second = lab.process(*COMMAND, "panel", "--port", urlsplit(cell.url).port)
    assert second.wait() == 2
    assert "choose another --host or --port" in second.log and "Traceback" not in second.log
    assert "Traceback" not in cell.processes["panel"].log
