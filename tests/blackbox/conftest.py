import os

import pytest


def pytest_configure():
    if os.readlink("/proc/1/exe").endswith("bash") and "WINEPREFIX" in os.environ:
        return
    pytest.exit("run the tests with ci/test, which gives them a network namespace", 2)
