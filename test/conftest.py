"""Settings and fixtures for every test. Shared helpers are in `support/`."""

import os
import tempfile
from itertools import chain
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from support.once import FOLDER_VARIABLE

from tools.isolation import isolate_ros

isolate_ros()
os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

settings.register_profile(
    "quick",
    max_examples=40,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("quick")

MOST_WORKERS = 8

collect_ignore = ["support"]


def pytest_configure(config):
    if not hasattr(config, "workerinput"):
        folder = tempfile.TemporaryDirectory()
        config.add_cleanup(folder.cleanup)
        os.environ[FOLDER_VARIABLE] = folder.name


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """More than there are cores, since a test of a node mostly waits."""
    return min((os.cpu_count() or 1) + 2, MOST_WORKERS)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """Tests that share a fixture of their module run on one worker, in their order."""
    if not config.pluginmanager.has_plugin("xdist"):
        return
    for item in items:
        definitions = chain(*item._fixtureinfo.name2fixturedefs.values())
        if any(one.scope in ("module", "class") for one in definitions):
            item.add_marker(pytest.mark.xdist_group(item.path.stem))


@pytest.fixture(scope="session")
def real_data():
    """The folder of recordings from real arms, which are not distributed with the project."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip(f"no recordings of real arms in {folder}")
    return folder
