"""The panel in a real Chromium, against the real nodes."""

import re
import shutil
import signal
import sys
from itertools import product

import pytest
from support.needs_ros import require_ros

require_ros()
expect = pytest.importorskip("playwright.sync_api").expect

from support.browser import DESKTOP, TABLET, chromium
from support.live import CHECKOUT, PATIENCE_S, WITHOUT_OUR_MESSAGES
from support.panel import MARKUP, Cell

from tools.closed_loop.shift import NEEDS

pytestmark = pytest.mark.slow
STORED = CHECKOUT / "test/incidents/stored/20261230-025915-524"
expect.set_options(timeout=1000 * PATIENCE_S)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def cell(browser, module_lab, tmp_path_factory):
    """As after a pip install. The first test starts its guard."""
    cell = Cell(module_lab, tmp_path_factory.mktemp("cell"), WITHOUT_OUR_MESSAGES)
    cell.start("node")
    cell.start("panel", "--port", 0)
    with cell.driven():
        yield cell


@pytest.fixture
def page(browser, cell):
    with browser.new_context(viewport=TABLET) as context:
        context.set_default_timeout(1000 * PATIENCE_S)
        page, faults, asked = context.new_page(), [], []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: asked.append(request.url))
        page.goto(cell.url)
        yield page
        assert faults == []
        assert all(url.startswith("http://127.0.0.") for url in asked), "it works offline"
        assert page.locator("img[src=x]").count() == 0, "names stay text"


def says(page, title):
    expect(page.locator("#title")).to_have_text(title)


def asked(button):
    """False if a busy machine made the panel take a node for silent, or the press for late."""
    with button.page.expect_response("**/act") as response:
        button.click()
    return not re.search("too late|nothing was asked", response.value.json()["message"])


def press(button, answer):
    assert any(asked(button) for _ in range(20))
    expect(button.page.locator("#answer")).to_contain_text(answer)


def agree(page, name):
    """Press a button that asks first."""
    for _ in range(20):
        named(page, name).click()
        if asked(named(page.get_by_role("dialog"), name)):
            break


def named(within, name):
    return within.get_by_role("button", name=name).first


def running(cell, page):
    if "guard" not in cell.processes:
        cell.start("guard")
    expect(page.locator("#state")).to_contain_text(re.compile("Running|press Resume"))
    if "Running" not in page.inner_text("#state"):
        press(named(page, "Resume"), "resumed")
    says(page, "Running")


def test_without_a_guard_or_incidents_it_says_what_is_missing(cell, page):
    says(page, "No contact")
    expect(page.locator("#advice")).to_contain_text("No guard is running")
    expect(page.locator("figcaption").last).to_have_text(MARKUP)
    expect(page.locator("canvas").first).to_have_attribute("aria-label", re.compile("alarms at"))
    expect(named(page, "Resume")).to_have_count(0)
    page.get_by_role("link", name="Incidents").click()
    expect(page.locator("#view")).to_contain_text("No incidents yet")
    page.get_by_role("link", name="Settings").click()
    expect(page.locator("#view")).to_contain_text("guard:=true")


def test_a_stop_is_explained_and_resumed_only_once_the_force_has_gone(cell, page):
    running(cell, page)
    cell.force = 5.0
    says(page, "Stopped")
    expect(page.locator("#why")).to_have_text("Something has touched the arm.")
    press(named(page, "Resume"), "Resume was refused: still stopped by contact")
    press(named(page, "Retreat"), "no FollowJointTrajectory action")
    cell.force = 0.0
    running(cell, page)
    assert '127.0.0.1 asks {"action": "resume"}' in cell.processes["panel"].log
    assert "resume refused: still stopped by contact" in cell.processes["panel"].log


def test_a_silence_takes_the_place_of_the_state_until_it_ends(cell, page):
    silences = {"node": "Estimator silent", "guard": "Guard silent", "panel": "No connection"}
    running(cell, page)
    for name, title in silences.items():
        with cell.frozen(name):
            says(page, title)
            expect(named(page, "Resume")).to_have_count(0)
        says(page, "Running")
    cell.processes["guard"].stop(signal.SIGKILL)
    says(page, "Guard silent")
    cell.start("guard")
    expect(page.locator("#why")).to_contain_text("just started")
    cover = page.locator("#frozen")
    expect(cover).to_have_css("opacity", "0")
    page.context.new_cdp_session(page).send("Emulation.setScriptExecutionDisabled", {"value": True})
    expect(cover).to_have_css("opacity", "1")


def test_a_setting_is_changed_from_the_keyboard_or_refused_in_the_nodes_words(cell, page):
    running(cell, page)
    page.set_viewport_size(DESKTOP)
    page.reload()
    for key in ("Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("row", name="/pause ready")).to_be_visible()
    form = page.locator("form", has_text="contact.threshold")
    form.get_by_role("textbox").fill("7,5")
    press(named(form, "Set"), "contact.threshold must be a number, not '7,5'")
    expect(form.get_by_role("textbox")).to_have_value("7,5")
    form.get_by_role("textbox").fill("9")
    press(named(form, "Set"), "contact.threshold is now 9")
    expect(form).to_contain_text("Now 9")


def test_incidents_are_marked_one_by_one_or_as_a_group(cell, page):
    def marks():
        return [one.mark for one in cell.folder.read([])[:2]]

    cell.folder.prepare()
    for suffix, day in product(("csv", "json"), (1, 2)):
        shutil.copy(f"{STORED}.{suffix}", cell.folder.path / f"2026010{day}-120000-000.{suffix}")
    page.get_by_role("link", name="Incidents").click()
    group = page.locator("section", has_text="2 times at the same place")
    group.scroll_into_view_if_needed()
    expect(group.locator("img").first).to_have_js_property("naturalWidth", 648)
    press(named(group.get_by_role("group", name="All 2 were"), "free"), "far beyond")
    assert marks() == ["", ""]
    expect(group.locator("h3:text('Most similar') + p").first).to_contain_text("50.3x")
    named(page.get_by_role("dialog"), "all the same").click()
    cell.until(lambda: marks() == ["free", "free"])

    latest = group.get_by_role("group", name="This was").first
    for name, answer in (("fre", "is nearly 'free'"), (MARKUP, "1 incident marked")):
        named(latest, "New class").click()
        page.keyboard.type(f"{name}\n")
        expect(page.locator("#answer")).to_contain_text(answer)
    expect(named(latest, MARKUP)).to_have_attribute("aria-pressed", "true")
    assert marks() == ["free", MARKUP]
    press(named(group.get_by_role("group", name="All 2 were"), "Unmark"), "2 incidents unmarked")
    assert marks() == ["", ""]


def test_marks_are_taught_to_the_running_node_and_rolled_back(cell, page):
    def classes():
        page.get_by_role("link", name="Now").click()
        return page.locator("section", has_text="Class probabilities")

    expect(classes()).to_contain_text("free")
    cell.push(-8.0)
    page.get_by_role("link", name="Incidents").click()
    named(page.locator("section", has_text=re.compile("shoulder -[78]")), "New class").click()
    page.keyboard.type("tug\n")
    expect(page.locator("#answer")).to_contain_text("marked tug")
    press(named(page, "Teach the marks"), "saved")
    expect(classes()).to_contain_text("tug")
    page.get_by_role("link", name="Incidents").click()
    agree(page, "Roll back")
    expect(page.locator("#answer")).to_contain_text("went back")
    expect(classes()).to_have_text(re.compile("^(?!.*tug).*free", re.S))


def test_on_another_address_it_is_read_only_without_the_token(cell, page):
    assert cell.processes["panel"].stop(signal.SIGINT) == 0
    says(page, "No connection")
    del cell.url
    cell.start("panel", "--host", "127.0.0.2", "--port", 0)
    address, token = cell.url.split("#token=")
    page.goto(f"{address}#settings")
    expect(named(page, "Set")).to_be_disabled()
    refusal = page.request.post(f"{address}act", headers={"Origin": address[:-1]}, data={})
    assert refusal.status == 403 and "read-only" in refusal.text()
    for typed, answer in (("guess", "not the token"), (token, "Unlocked")):
        page.get_by_label("enter the token").fill(typed)
        page.keyboard.press("Enter")
        expect(page.locator("#answer")).to_contain_text(answer)
    press(named(page, "Set"), "is now")
    page.evaluate("localStorage.clear()")
    page.goto("about:blank")
    page.goto(cell.url)
    expect(page.locator("#controls")).to_have_js_property("disabled", False)
    assert token not in page.url


def test_the_simulated_cell_runs_once_its_warm_up_is_allowed(browser, lab):
    for library in NEEDS:
        pytest.importorskip(library)
    probe = lab.probe()
    shift = probe.process = lab.process(sys.executable, "-m", "tools.closed_loop.shift", "--port=0")
    url = probe.until(lambda: re.search(r"http://\S+", shift.log))[0]
    with browser.new_page() as page:
        page.set_default_timeout(1000 * PATIENCE_S)
        page.goto(url)
        agree(page, "Allow warm-up")
        says(page, "Not slowed")
        expect(page.locator(".card", has_text="Warm-up")).to_contain_text(re.compile(r"\d\d%|Done"))
    assert shift.stop() == 0 and "Traceback" not in shift.log
