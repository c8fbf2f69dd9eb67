import platform

import pytest

from tests.native import instrumented
from tests.support.processes import succeed


@pytest.fixture(scope="session", autouse=True)
def _supported():
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        pytest.skip("the instrumented build is for Linux on x86-64")


@pytest.fixture(scope="session")
def run_instrumented(tmp_path_factory):
    extension = instrumented.build_extension(tmp_path_factory.mktemp("instrumented"))
    return lambda *arguments: succeed(
        "-m", instrumented.__name__, extension, *arguments, timeout=900, **instrumented.environment()
    )
