"""A real Chromium, which reaches for nothing but the pages that it is given."""

import os
import shutil
from contextlib import contextmanager

import pytest

NAMES = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
OFFLINE = (
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE 127.0.0.2",
)
DESKTOP, TABLET = {"width": 1280, "height": 900}, {"width": 768, "height": 1024}


@contextmanager
def chromium():
    """Skips the test where there is none."""
    playwright = pytest.importorskip("playwright.sync_api")
    if not (path := next(filter(None, map(shutil.which, NAMES)), None)):
        pytest.skip("needs Chromium on PATH or in $CHROMIUM; `.ci/run` installs it")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=path, args=OFFLINE)
        try:
            yield browser
        finally:
            browser.close()
