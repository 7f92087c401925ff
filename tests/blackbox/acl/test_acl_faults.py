"""The permission code under failures, kills, damaged state, other runs and size. Modelled."""

import os
import re
import shutil
from collections import Counter
from dataclasses import replace
from pathlib import Path

import acl_judge as j
import pytest
from acl_machine import FATED, Died, Policy, Refused
from modelled import program_id

WRITE, READ = "NtSetSecurityObject", "NtQuerySecurityObject"


@pytest.fixture
def policy(machine, work):
    """One of each thing that the code treats apart."""
    shutil.rmtree(work / ".git/hooks")
    secret = machine.make(work.parent / "secret", False, j.DATA_DRIVE)
    machine.link(machine.make(work.parent / "outside"), work / "linked")
    machine.make(work / ".codex", True, target=machine.make(work.parent / "target", True))
    return Policy(work, deny_read=(secret,))


def assert_holds(machine, policy, token):
    work = policy.workspace
    assert token.may(machine.get(work / "src/main.c"), j.WRITE | j.DELETE)
    for name in (".git", ".git/HEAD", ".git/config", ".codex", ".agents", "linked"):
        assert not token.may_change(machine.get(work / name)), name
    assert not token.may(machine.get(policy.deny_read[0]), j.READ_DATA)


def assert_recovers(machine, driver, policy, before, rerun):
    if rerun:
        assert_holds(machine, policy, driver.start(policy))
        driver.end()
    driver.call("undo")
    assert machine.snapshot(policy.workspace.parent) == before
    assert list(machine.state.glob("*")) == []


def count_calls(machine, driver, policy):
    """The functions that a first run calls, and then those of uninstall."""
    driver.run(policy)
    applying = [function for function, _ in machine.calls()]
    driver.call("undo")
    return applying, [function for function, _ in machine.calls()]


@pytest.mark.parametrize("fate", ["fail", "lie"])
def test_each_call_of_a_first_run_goes_wrong(machine, policy, fate):
    driver = machine.driver(**{fate: FATED})
    before, refused = machine.snapshot(policy.workspace.parent), set()
    applying, _ = count_calls(machine, driver, policy)
    for number, function in enumerate(applying, 1):
        if fate == "lie" and function != WRITE:
            continue
        machine.fate_call(number)
        try:
            assert_holds(machine, policy, driver.start(policy))
            driver.end()
            assert function != WRITE
        except Refused as refusal:
            assert re.search("reported success" if fate == "lie" else "error 1117", str(refusal))
            refused.add(function)
        machine.fate_call(0)
        assert_recovers(machine, driver, policy, before, rerun=number % 2)
    # Without a file's other names, it is withheld and the run goes on.
    names = {"FindFirstFileNameW", "FindNextFileNameW"}
    assert refused == ({WRITE} if fate == "lie" else set(applying) - names)


def test_each_call_of_uninstall_fails(machine, policy):
    driver, before = machine.driver(fail=FATED), machine.snapshot(policy.workspace.parent)
    _, undoing = count_calls(machine, driver, policy)
    for number in range(1, len(undoing) + 1):
        driver.run(policy)
        machine.fate_call(number)
        with pytest.raises(Refused, match="error 1117"):
            driver.call("undo")
        machine.fate_call(0)
        assert_recovers(machine, driver, policy, before, rerun=number % 2)


@pytest.mark.parametrize("phase", ["apply", "undo"])
def test_a_kill_at_each_journal_step_and_each_write(machine, driver, policy, phase):
    before = machine.snapshot(policy.workspace.parent)
    calls = count_calls(machine, driver, policy)[phase == "undo"]
    steps = [n for n, function in enumerate(calls, 1) if function in (WRITE, "FlushFileBuffers")]
    assert len(steps) >= 10
    for turn, number in enumerate(steps):
        if phase == "undo":
            driver.run(policy)
        machine.fate_call(number)
        with pytest.raises(Died, match="99"):
            machine.driver(die=FATED).call(phase, **policy.request())
        assert_recovers(machine, driver, policy, before, rerun=turn % 2)


def test_a_killed_run_leaves_no_placeholder_for_long(machine, driver, policy):
    before = machine.snapshot(policy.workspace.parent)
    for rerun in (True, False):
        killed = machine.driver()
        killed.start(policy)
        killed.close()
        assert (policy.workspace / ".agents").exists()
        assert_recovers(machine, driver, policy, before, rerun)


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda data: bytes(len(data)), lambda data: data[: len(data) // 2], None],
    ids=["empty", "zero-filled", "truncated", "deleted"],
)
def test_the_next_run_mends_a_damaged_journal(machine, driver, policy, damage):
    before = machine.snapshot(policy.workspace.parent)
    journal = machine.state / "permissions.journal"
    driver.run(policy)
    if damage:
        journal.write_bytes(damage(journal.read_bytes()))
    else:
        shutil.rmtree(machine.state)
    assert_recovers(machine, driver, policy, before, rerun=True)


def test_uninstall_reports_a_damaged_journal(machine, driver, policy):
    driver.run(policy)
    (machine.state / "permissions.journal").write_bytes(bytes(300))
    driver.call("undo")
    assert "damaged lines of the permissions journal" in machine.messages()


def test_eight_runs_on_overlapping_roots_lose_no_grant(machine, driver, work):
    chain = [work, work / "a", work / "a/b", work / "a/b/c"]
    files = [machine.make(folder / f"file{n}") for folder in chain for n in range(60)]
    before = machine.snapshot(work.parent)
    policies = [Policy(folder, elevated=n % 2 == 0) for n, folder in enumerate(chain)]
    policies += [replace(policy, extra=(work,)) for policy in policies[1:]]
    policies += [Policy(work, allow_git=True)]
    drivers = [machine.driver() for _ in policies]
    for each in drivers:
        each.end()  # all have started
        os.sched_setaffinity(program_id(each.process), machine.cores)
    for each, policy in zip(drivers, policies, strict=True):
        each.send("apply", **policy.request())
    tokens = [each.token(policy) for each, policy in zip(drivers, policies, strict=True)]
    found = machine.snapshot(work)
    for token, policy in zip(tokens, policies, strict=True):
        for file in files:
            rooted = any(file.is_relative_to(root) for root in policy.roots)
            assert token.may(found[file], j.WRITE) == rooted
        for root in policy.roots:
            assert not token.may_change(found[root / ".codex"])
    for each in drivers:
        each.send("release")
    for each in drivers:
        each.receive()
    assert list(work.rglob(".codex")) == []
    driver.call("undo")
    assert machine.snapshot(work.parent) == before


def add_files(folder, count):
    for n in range(count):
        if n % 100 == 0:
            below = folder / str(n // 10000) / str(n // 100)
            below.mkdir(parents=True)
        os.mknod(f"{below}/{n}")


def test_a_warm_run_costs_the_same_at_100_and_at_100000_files(machine, driver, work):
    add_files(work / "few", 100)
    driver.run(Policy(work))
    costs = []
    for more in (0, 99900):
        add_files(work / "many", more)
        machine.calls()
        driver.run(Policy(work))
        costs.append(Counter(function for function, _ in machine.calls()))
    shutil.rmtree(work / "many")
    assert costs[0] == costs[1]
    assert costs[0][WRITE] == 0 and 0 < costs[0][READ] < 30
    assert costs[0]["GetFileInformationByHandleEx"] == 0, "no folder is listed"


def private_kilobytes(driver):
    status = Path(f"/proc/{program_id(driver.process)}/status").read_text()
    assert "grants.exe" in status
    return int(re.search(r"RssAnon:\s*(\d+)", status)[1])


def test_a_first_run_writes_each_descriptor_once_in_constant_memory(machine, driver, policy):
    add_files(policy.workspace / "few", 200)
    driver.run(replace(policy, deny_read=(policy.workspace / "src",)))
    assert max(Counter(d for f, d in machine.calls() if f == WRITE).values()) == 1
    small = private_kilobytes(driver)
    add_files(policy.workspace / "many", 4000)
    driver.run(replace(policy, deny_read=(), allow_git=True))
    written = Counter(detail for function, detail in machine.calls() if function == WRITE)
    many = machine.win(policy.workspace / "many")
    assert [n for path, n in written.items() if path.startswith(many)] == [1] * 4042
    assert private_kilobytes(driver) - small < 400, "under 100 bytes a file"
