"""The Windows back ends list only the folders that the change journal names. That may change no plan
and no sweep. These run for a plain user on the model."""

import contextlib
import json
import random
import shutil
import signal

import pytest
from modelled import CONFINED, Windows, signal_program, succeeds, tree
from processes import wait_until

UNELEVATED = {"backend": "unelevated"}


@pytest.fixture(scope="module")
def windows():
    with Windows(plain=True, faulty=True) as machine:
        yield machine


class Workspace:
    """One that has had a run, with nothing else in the memory."""

    def __init__(self, windows, name):
        self.windows, self.path = windows, windows.work / name
        self.memory = windows.own_state / "workspaces/guards/memory"
        tree(self.path, ".git/HEAD", "a/b/file", "c/d/file", "e/f/.vscode/tasks.json")
        tree(self.path, *(f"enough/to/save/{number}/file" for number in range(10)))
        shutil.rmtree(self.memory, ignore_errors=True)
        self.journal("create")
        self.run("exit", "0")

    def journal(self, act):
        self.windows.machine("journal", act, self.path)

    def run(self, *command, below=""):
        return succeeds(self.windows.run(*command, cwd=self.path / below, **UNELEVATED))

    def plan(self):
        done = succeeds(self.windows.sbx("plan", "--json", cwd=self.path, **UNELEVATED))
        return sorted(each["path"] for each in json.loads(done.stdout)["protected"])

    def plan_without_memory(self):
        away = self.memory.rename(self.memory.with_name("away"))
        plan = self.plan()
        away.rename(self.memory)
        return plan

    def uses_memory(self):
        """A name is changed in the memory alone. A plan that lacks it has not listed its folder."""
        files = {path: path.read_bytes() for path in self.memory.iterdir()}
        for path, whole in files.items():
            path.write_bytes(whole.replace(b".vscode", b".vscodx"))
        used = not any(path.endswith(".vscode") for path in self.plan())
        for path, whole in files.items():
            path.write_bytes(whole)
        return used

    def set_aside(self):
        return sorted(str(path.relative_to(self.path)) for path in self.path.rglob("*.sbx-aside"))

    @contextlib.contextmanager
    def open_outside(self, name):
        with self.windows.popen(CONFINED, "keep-open", self.path / name) as holder:
            assert holder.stdout.readline() == "open\n"
            yield
            holder.communicate()


@pytest.fixture
def ws(windows, request):
    return Workspace(windows, "".join(filter(str.isalnum, request.node.name))[-40:])


def test_a_warm_run_lists_what_changed_and_sweeps_it(ws):
    ws.run("make", "a/b/.mcp.json\nc/d/new/\nc/d/new/.claude/")
    assert ws.set_aside() == ["a/b/.mcp.json.sbx-aside", "c/d/new/.claude.sbx-aside"]
    assert ws.uses_memory()


def change_at_random(chance, top, outside):
    folders = [top / "a", top / "c"]
    folders += [path for each in folders for path in sorted(each.rglob("*")) if path.is_dir()]
    one, other = chance.choice(folders), chance.choice(folders)
    name = chance.choice(["p", "q", "r", ".idea", ".claude", "node_modules"])
    new, spare = one / name, outside / str(chance.getrandbits(32))
    movable = other.parent != top and not one.is_relative_to(other)
    action = chance.choice(["make", "make", "file", "move", "swap", "import", "remove"])
    if action == "file":
        (one / ".mcp.json").touch()
    elif action == "remove" and movable:
        shutil.rmtree(other)
    elif action == "swap" and movable:
        shutil.copytree(other, spare)
        tree(spare, "p/q/.mcp.json")
        other.rename(f"{spare}-old")
        spare.rename(other)
    elif new.exists():
        return
    elif action == "move" and movable:
        other.rename(new)
    elif action == "import":
        tree(spare, "p/.git/HEAD")
        spare.rename(new)
    else:
        tree(new, "p/q/file")


def test_no_change_between_runs_is_missed(ws):
    chance, outside = random.Random(12), ws.windows.work / "outside"
    outside.mkdir()
    plans = set()
    for _ in range(6):
        for _ in range(12):
            change_at_random(chance, ws.path, outside)
        plan = ws.plan()
        assert plan == ws.plan_without_memory()
        plans.add(str(plan))
        ws.run("exit", "0")
    assert len(plans) == 6 and ws.uses_memory()


@pytest.mark.parametrize("acts", [["purge"], ["delete"], ["delete", "create"]], ids="-".join)
def test_a_journal_that_has_lost_records_is_not_believed(ws, acts):
    tree(ws.path, "a/b/.mcp.json")
    for act in acts:
        ws.journal(act)
    assert any(path.endswith(r"a\b\.mcp.json") for path in ws.plan())
    ws.run("make", "c/d/.mcp.json")
    assert ws.set_aside() == ["c/d/.mcp.json.sbx-aside"]
    assert ws.uses_memory() == (acts != ["delete"])


@pytest.mark.parametrize("call", ["MoveFileW", "CreateHardLinkW"])
def test_a_journal_that_misses_a_change_of_the_trial_is_not_believed(ws, call):
    shutil.rmtree(ws.memory)
    succeeds(ws.windows.run("exit", "0", cwd=ws.path, lie=call, **UNELEVATED))
    assert not list(ws.memory.iterdir())
    ws.run("exit", "0")
    assert ws.uses_memory()


def test_a_damaged_memory_is_not_used(ws):
    (file,) = ws.memory.glob("[0-9a-f]*")
    whole, plan = file.read_bytes(), ws.plan()
    for damaged in (b"", whole[:-9], whole + b"x", bytes(len(whole)), whole[:48].ljust(len(whole))):
        file.write_bytes(damaged)
        assert ws.plan() == plan
    file.write_bytes(whole[:24] + bytes(8) + whole[32:])  # as if from before a restart
    assert not ws.uses_memory()


def test_a_second_link_to_a_file_that_stays_open_is_swept(ws):
    """NTFS journals only the first link. The runs have different workspaces."""
    with ws.open_outside("a/b/file"):
        ws.run("link-unseen", "b/file|b/first", below="a")
        ws.run("exit", "0")
        ws.run("link-unseen", "a/b/file|c/.mcp.json")
        ws.journal("purge")
        ws.run("link-unseen", "a/b/file|c/d/.mcp.json")
        assert ws.set_aside() == ["c/.mcp.json.sbx-aside", "c/d/.mcp.json.sbx-aside"]


def test_the_journal_is_believed_again_when_the_file_is_closed(ws):
    with ws.open_outside("a/b/file"):
        ws.run("link-unseen", "a/b/file|a/first")
        assert not ws.uses_memory()
    ws.run("exit", "0")
    ws.journal("purge")
    ws.run("exit", "0")
    assert ws.uses_memory()


@pytest.mark.parametrize("killed", [False, True])
def test_a_link_whose_record_is_lost_during_a_run_hides_no_later_one(ws, killed):
    with ws.open_outside("a/b/file"):
        with ws.windows.begin("announce", cwd=ws.path, **UNELEVATED) as run:
            assert run.stdout.readline()
            signal_program(run, signal.SIGSTOP)
            succeeds(ws.windows.wine(CONFINED, "link-unseen", "a/b/file|a/first", cwd=ws.path))
            ws.journal("purge")
            signal_program(run, signal.SIGKILL if killed else signal.SIGCONT)
            run.send_signal(signal.SIGCONT)  # nsenter stops when its child does
            run.communicate()
        wait_until(lambda: not list(ws.memory.parent.glob("*.run")))
        ws.run("exit", "0")
        ws.run("link-unseen", "a/b/file|c/d/.mcp.json")
        assert ws.set_aside() == ["c/d/.mcp.json.sbx-aside"]
