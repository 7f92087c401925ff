import pytest
from acl_machine import Machine


@pytest.fixture(scope="module")
def shared_machine():
    with Machine() as machine:
        yield machine


@pytest.fixture
def machine(shared_machine):
    yield shared_machine
    shared_machine.clear()


@pytest.fixture
def driver(machine):
    return machine.driver()


@pytest.fixture
def work(machine):
    """A small checkout in a profile."""
    files = ["src/main.c", ".git/HEAD", ".git/config", ".git/hooks/pre-commit"]
    return machine.tree(machine.top / "home", *(f"work/{name}" for name in files)) / "work"
