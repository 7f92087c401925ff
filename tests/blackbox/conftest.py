import os

import pytest


def pytest_configure():
    if os.readlink("/proc/1/exe").endswith("bash") and "WINEPREFIX" in os.environ:
        return
    pytest.exit("run the tests with ci/test, which gives them a network namespace", 2)


@pytest.fixture(scope="session")
def witness():
    """The address of the witness on the second host."""
    return os.environ["SBX_WITNESS"]
