"""The sandbox's programs on a modelled Windows machine of a test's own: see docs/enforcing.md."""

import contextlib
import os
import socket
import subprocess
import uuid
from collections import namedtuple
from pathlib import Path

from harness import BIN, PROGRAMS, ROOT
from network_lab import network_of
from processes import processes_with, wait_until

CONFINED = PROGRAMS / "confined.exe"
USER = "S-1-5-21-0-0-0-1000"
DENIED, FORBIDDEN, DIED = 5, 10013 % 256, 99  # Linux keeps one byte of an exit code

Call = namedtuple("Call", "number program function detail")


def succeeds(done):
    assert done.returncode == 0, f"{done.returncode}: {done.stdout}{done.stderr}"
    return done


def refused(done, *words):
    assert done.returncode == 125, done.stdout + done.stderr
    for word in words:
        assert word in done.stdout + done.stderr


def tree(top, *names):
    for name in names:
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_text("")


class Windows(contextlib.AbstractContextManager):
    """With `faulty`, the programs are those of tests/doubles, and `fate` steers them: fail=, die=
    or lie=, each with a function's name or a call's number."""

    def __init__(self, plain=False, faulty=False):
        mark = uuid.uuid4().hex
        hold = ["sh", "-c", 'echo $$; read -r _ "$0"', f"_{mark}"]
        self.holder = subprocess.Popen(
            [ROOT / "ci/isolated", "--enforcing=plain" if plain else "--enforcing", *hold],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        assert self.holder.stdout.readline(), "the model does not start"
        (self.pid,) = (id for id, line in processes_with(mark).items() if line.startswith(b"sh\0"))
        entries = Path(f"/proc/{self.pid}/environ").read_text().split("\0")
        self.env = dict(entry.split("=", 1) for entry in entries if entry)
        self.bin = PROGRAMS / "doubles" if faulty else BIN
        self.drive = Path(self.env["WINEPREFIX"], "drive_c")
        (self.profile,) = (user.parent for user in self.drive.glob("users/*/AppData"))
        self.work, self.log = self.profile / "work", Path(self.env["TMPDIR"], "calls")
        self.state, self.own_state = (
            self.drive / "ProgramData/sbx",
            self.profile / "AppData/Local/sbx",
        )
        self.record, self.key = (self.state / f"records/{USER}.{end}" for end in ("json", "key"))
        self.through = []
        self.work.mkdir()
        self.log.mkdir()

    def __exit__(self, *_):
        self.holder.communicate()

    def use_profile(self, home):
        """For sbx's programs. Wine sets these variables itself, so a batch file changes them."""
        self.work, self.own_state = home / "work", home / "AppData/Local/sbx"
        lines = [
            f"@set USERPROFILE={self.win(home)}",
            r"@set LOCALAPPDATA=%USERPROFILE%\AppData\Local",
        ]
        (self.profile / "as.cmd").write_text("\r\n".join([*lines, "@%*", "@exit %ERRORLEVEL%", ""]))
        self.through = ["cmd", "/c", self.profile / "as.cmd"]

    def win(self, word):
        if not isinstance(word, Path):
            return str(word)
        on_c = word.is_relative_to(self.drive)
        return ("C:/" + str(word.relative_to(self.drive)) if on_c else f"Z:{word}").replace(
            "/", "\\"
        )

    def popen(self, *words, env=None, cwd=None, **options):
        enter = [
            "nsenter",
            f"--target={self.pid}",
            "--preserve-credentials",
            "-U",
            "-m",
            "-n",
            "-p",
        ]
        defaults = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(
            [*enter, "env", "-C", cwd or self.work, "wine", *map(self.win, words)],
            env=self.env | (env or {}),
            **defaults | {"encoding": "utf-8", "errors": "replace"} | options,
        )

    def wine(self, *words, input=None, **options):
        with self.popen(*words, **options) as process:
            try:
                output, errors = process.communicate(input, timeout=300)
            finally:
                process.kill()
        return subprocess.CompletedProcess(words, process.returncode, output, errors)

    def start(self, program, *words, env=None, fail="", die="", lie="", **options):
        """Runs one of sbx's programs to its end, with a new log of calls."""
        for path in self.log.iterdir():
            path.unlink()
        fate = {"FAIL": fail, "DIE": die, "LIE": lie}
        steering = {f"SBX_DOUBLES_{name}": str(value) for name, value in fate.items() if value}
        steering["SBX_DOUBLES"] = self.win(self.log)
        return self.wine(
            *self.through, self.bin / program, *words, env=steering | (env or {}), **options
        )

    def sbx(self, subcommand, *words, backend="elevated", **options):
        return self.start("sbx.exe", subcommand, "--backend", backend, *words, **options)

    def run(self, *command, flags=(), **options):
        """Runs tests/programs/confined.c in the sandbox."""
        return self.sbx("run", *flags, "--", CONFINED, *command, **options)

    def code(self, *command, **options):
        done = self.run(*command, **options)
        assert done.returncode != 125, done.stderr
        return done.returncode

    def begin(self, *command, flags=(), backend="elevated", **options):
        words = ["run", "--backend", backend, *flags, "--", CONFINED, *command]
        return self.popen(self.bin / "sbx.exe", *words, **options)

    @contextlib.contextmanager
    def running(self, **options):
        """A run that lasts as long as the block. Gives its command's id, and its proxy."""
        with self.begin("announce", **options) as run:
            try:
                words = run.stdout.readline().split()
                assert words, run.stderr.read()
                yield words
            finally:
                run.communicate(timeout=120)

    def setup(self, **options):
        """`sbx setup`, and the end of what it leaves in the background."""
        done = succeeds(self.sbx("setup", **options))
        wait_until(self.granted)
        return done

    def granted(self):
        outcome = (self.own_state / "read-grants").read_text()
        assert outcome.startswith(("running", "finished")), outcome
        return outcome == "finished"

    def machine(self, *words):
        return succeeds(self.wine("machine", *words)).stdout.splitlines()

    def as_user(self, user, *words):
        return self.wine("machine", "as", user, subprocess.list2cmdline(map(self.win, words)))

    def tamper(self, verb):
        succeeds(self.wine(PROGRAMS / "tamper.exe", verb))

    def calls(self):
        lines = (self.log / "calls.log").read_text(errors="replace").splitlines()
        return [Call(*line.split("\t")) for line in lines]

    def leftovers(self):
        return self.machine("list") + list(self.state.parent.glob("sbx*"))

    def listener(self, host="127.0.0.1", port=0):
        """A socket of the host's, on the machine's loopback."""
        with network_of(f"/proc/{self.pid}/ns/net"):
            return socket.create_server((host, port))


def program_id(process):
    """nsenter stays behind as the parent of what it starts."""
    (child,) = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
    return int(child)


def signal_program(process, number):
    os.kill(program_id(process), number)
