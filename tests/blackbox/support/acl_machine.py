"""The product's permission code on a drive of the model's: see tests/doubles/grants_main.c."""

import json
import os
import random
import shutil
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import acl_judge as judge
from acl_judge import ACCOUNT, GROUP, LOGON, USER, Token
from modelled import Windows

# The number of the call that fails, dies or lies. A test sets the count so as to reach it.
FATED = 1 << 30
WORKSPACE, EXTRA, CACHE, TEMP = range(4)
GIT, GIT_CONTROL, AGENT = range(3)


class Refused(Exception):
    pass


class Died(Exception):
    pass


@dataclass(frozen=True)
class Policy:
    workspace: Path
    elevated: bool = True
    extra: tuple = ()
    deny_read: tuple = ()
    read_only: bool = False
    allow_git: bool = False
    git_folders: tuple = ()  # where `.git` files lead
    own: tuple = ()  # sbx's temp and cache folders

    @property
    def roots(self):
        chosen = [] if self.read_only else [self.workspace, *self.extra]
        return [*chosen, *self.own]

    def protected(self):
        """(path, kind, filler), as sandbox/plan/plan.h describes them."""
        paths, git_folders = [], list(self.git_folders)
        for root in [] if self.read_only else [self.workspace, *self.extra]:
            paths += [(root / ".codex", AGENT, None), (root / ".agents", AGENT, None)]
            if (root / ".git/HEAD").exists():
                git_folders.append(root / ".git")
            else:
                paths.append((root / ".git", GIT_CONTROL, None))
        for git in git_folders:
            paths += [(git, GIT, None), (git / "hooks", GIT_CONTROL, None)]
            paths += [(git / "config", GIT_CONTROL, ""), (git / "commondir", GIT_CONTROL, ".\n")]
        return paths

    def request(self):
        kinds = {self.workspace: WORKSPACE, **dict(zip(self.own, (TEMP, CACHE), strict=False))}
        return {
            "workspace": self.workspace,
            "read_only": self.read_only,
            "allow_git": self.allow_git,
            "deny_read": self.deny_read,
            "roots": [{"path": root, "kind": kinds.get(root, EXTRA)} for root in self.roots],
            "protected": [{"path": p, "kind": k, "filler": f} for p, k, f in self.protected()],
            "group": GROUP if self.elevated else None,
            "account": ACCOUNT if self.elevated else USER,
            "all_accounts": [ACCOUNT] if self.elevated else [],
        }


class Driver:
    """One process of tests/doubles/grants_main.c."""

    def __init__(self, machine, fates):
        self.machine = machine
        env = {f"SBX_DOUBLES_{fate.upper()}": str(call) for fate, call in fates.items()}
        env["SBX_DOUBLES"] = machine.windows.win(machine.log)
        with open(machine.log / "stderr", "ab") as errors:
            program = machine.windows.bin / "grants.exe"
            self.process = machine.windows.popen(program, env=env, stderr=errors)

    def send(self, op, **fields):
        request = {"op": op, "state": self.machine.state, "user": USER, "logon": LOGON, **fields}
        print(json.dumps(request, default=self.machine.win), file=self.process.stdin, flush=True)

    def receive(self):
        line = self.process.stdout.readline()
        if not line:
            raise Died(self.process.wait())
        answer = json.loads(line)
        if "error" in answer:
            raise Refused(answer["error"])
        return answer

    def call(self, op, **fields):
        self.send(op, **fields)
        return self.receive()

    def token(self, policy):
        """The answer to `apply`. The real user is an administrator, the worst case."""
        answer = self.receive()
        user, group = (ACCOUNT, GROUP) if policy.elevated else (USER, judge.ADMINISTRATORS)
        return Token(user, (group,), tuple(answer["restricting"]), tuple(answer["deny_only"]))

    def start(self, policy, run=0):
        self.send("apply", run=run, **policy.request())
        return self.token(policy)

    def end(self, run=0):
        self.call("release", run=run)

    def run(self, policy):
        token = self.start(policy)
        self.end()
        return token

    def close(self):
        self.process.stdin.close()
        self.process.wait()
        self.process.stdout.close()


class Machine(ExitStack):
    """A modelled machine with a drive D:, which is `top`. For speed, that drive is in memory, and
    everything runs on one core: a program and Wine's server take turns, and waking another core for
    each turn can double the time."""

    def __init__(self):
        super().__init__()
        self.top, self.log = self.folder_in_memory(), self.folder_in_memory()
        self.state, self.drivers, self.cores = self.top / "state", [], os.sched_getaffinity(0)
        os.sched_setaffinity(0, [random.choice(list(self.cores))])
        self.callback(os.sched_setaffinity, 0, self.cores)
        self.windows = self.enter_context(Windows(faulty=True))
        (self.windows.drive.parent / "dosdevices/d:").symlink_to(self.top)
        self.count = self.enter_context((self.log / "count").open("wb", buffering=0))
        self.clear()
        self.inspector = Driver(self, {})
        self.callback(self.inspector.close)
        self.callback(self.clear)
        self.inspector.call("borrow_privileges")
        # Anyone may pass through the drive's root, so no run changes it.
        self.set(self.top, judge.PROFILE.plus(judge.allow(judge.USERS, judge.READ_EXECUTE, 0)))

    def folder_in_memory(self):
        return Path(self.enter_context(tempfile.TemporaryDirectory(dir="/dev/shm"))).resolve()

    def clear(self):
        """Leaves nothing of one test for the next."""
        while self.drivers:
            self.drivers.pop().close()
        for path in self.top.iterdir():
            shutil.rmtree(path)
        for name in ("calls.log", "stderr"):
            (self.log / name).write_bytes(b"")
        self.fate_call(0)

    def win(self, path):
        return "D:\\" + str(path)[len(str(self.top)) + 1 :].replace("/", "\\")

    def driver(self, **fates):
        """A fate is fail=, die= or lie=, with a function's name or FATED."""
        self.drivers.append(Driver(self, fates))
        return self.drivers[-1]

    def set(self, path, descriptor):
        self.inspector.call("set", path=path, descriptor=judge.pack(descriptor).hex())

    def get_all(self, paths):
        found = self.inspector.call("get", paths=paths)["descriptors"]
        return [judge.unpack(bytes.fromhex(each)) for each in found]

    def get(self, path):
        return self.get_all([path])[0]

    def snapshot(self, top):
        paths = [top, *top.rglob("*")]
        return dict(zip(paths, self.get_all(paths), strict=True))

    def make(self, path, folder=False, descriptor=None, owner=USER, target=None):
        """Makes a file, a folder or a junction to `target`, and any missing folders above it. They
        inherit as on Windows."""
        if not path.parent.exists():
            self.make(path.parent, True)
        if target:
            path.symlink_to(target)
        elif folder:
            path.mkdir()
        else:
            path.write_text("contents")
        self.set(path, descriptor or judge.inherit(self.get(path.parent), folder, owner))
        return path

    def tree(self, top, *names, descriptor=judge.PROFILE):
        """A name that ends with a slash is a folder."""
        self.make(top, True, descriptor)
        for name in names:
            self.make(top / name, name.endswith("/"))
        return top

    def link(self, existing, new):
        new.hardlink_to(existing)
        return new

    def fate_call(self, number):
        """Makes the call of this number, counted from now, the fated one. 0 makes it none."""
        self.count.write((FATED - number).to_bytes(4, "little"))
        self.count.seek(0)

    def calls(self):
        """(function, detail) of each doubled call since the last time."""
        log = self.log / "calls.log"
        lines = log.read_text().splitlines()
        log.write_bytes(b"")
        return [tuple(line.split("\t")[2:]) for line in lines]

    def touched(self, path):
        """Whether any call since the last time named this file."""
        return self.win(path) in {detail for _, detail in self.calls()}

    def messages(self):
        return (self.log / "stderr").read_text()
