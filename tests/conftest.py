import os
from pathlib import Path

import pytest
import torch
from hypothesis import HealthCheck, settings

os.environ.setdefault("DGLBACKEND", "pytorch")
import dglpool  # noqa: F401  Before DGL, for Python 3.12.

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.cuda)] if torch.cuda.is_available() else ["cpu"])
def device(request):
    return torch.device(request.param)


@pytest.fixture(scope="session")
def shared():
    if "DGLPOOL_TEST_DATA" not in os.environ:
        pytest.skip("DGLPOOL_TEST_DATA does not name a folder of benchmark data")
    return Path(os.environ["DGLPOOL_TEST_DATA"]).resolve()


@pytest.fixture(autouse=True)
def _isolated(monkeypatch, tmp_path):
    """No test reaches a network or the user's cache, or depends on the tests before it."""
    monkeypatch.setenv("DGLPOOL_TU_URL", (tmp_path / "no-server").as_uri())
    monkeypatch.setenv("DGLPOOL_CACHE", str(tmp_path / "cache"))
    torch.manual_seed(0)


def pytest_collection_modifyitems(items):
    for item in items:
        if item.get_closest_marker("cuda") and not torch.cuda.is_available():
            item.add_marker(pytest.mark.skip(reason="torch sees no GPU"))
