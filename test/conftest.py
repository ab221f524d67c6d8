"""Settings and fixtures for every test. Shared helpers are in `support/`."""

import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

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

collect_ignore = ["support"]


@pytest.fixture(scope="session")
def real_data():
    """The folder of recordings from real arms, which are not distributed with the project."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip(f"no recordings of real arms in {folder}")
    return folder
