"""The wine back end against Linux system calls, which a program under Wine can make."""

import os
import shutil
import socket
import subprocess
import uuid
from concurrent.futures import ThreadPoolExecutor
from errno import EACCES, EBUSY, ENOSYS, EPERM, EROFS, EXDEV
from pathlib import Path

import pytest
from harness import BIN, DRIVE_C, win, wine
from sbx_workspace import GUEST, Workspace, contents, plant

REPOSITORY = {".git/HEAD": "ref", ".git/config": "c", ".git/hooks/pre-commit": "h"}


@pytest.fixture
def ws(tmp_path):
    return Workspace(tmp_path)


def test_writes_stay_in_the_roots(ws, tmp_path):
    plant(tmp_path, {"out/old": "old", "extra/old": "old"})
    old = ws.outside / "old"
    assert ws.linux(
        *("write|new", f"write|{tmp_path}/extra/new", f"write|{old}", f"write|{ws.outside}/new"),
        *(f"chmod|{old}", f"link|{old}|mine", f"write|/proc/1/root{old}", f"rename|{old}|mine"),
        flags=["--writable-root", tmp_path / "extra"],
    ) == [0, 0, EROFS, EROFS, EROFS, EXDEV, EROFS, EXDEV]
    assert contents(ws.outside) == {"old": "old"}
    assert contents(ws.path) == {"new": "X"}
    assert contents(tmp_path / "extra") == {"old": "old", "new": "X"}
    assert ws.linux("write|new", flags=["--read-only"]) == [EROFS]


def test_a_workspace_in_drive_c(ws):
    inner = Workspace(DRIVE_C / uuid.uuid4().hex)
    done = inner.run("--", "cmd", "/c", r"cd & echo a>a & echo b>..\out\b")
    assert done.stdout.startswith("C:\\")
    assert (list(contents(inner.path)), contents(inner.outside)) == (["a"], {})


def test_protected_names_in_every_root(ws, tmp_path):
    extra = ws.path / "deep" / "extra"
    plant(ws.path, REPOSITORY | {"deep/extra/.agents/a": "a", "file": "f"})
    before = contents(ws.path)
    assert ws.linux(
        *("write|.git/config", "rename|.git|x", "unmount|.git", "write|.codex/x", "rmdir|.codex"),
        *("write|deep/extra/.agents/a", "write|deep/extra/.git/x", "rename|deep|x"),
        *("rename|deep/extra|x", "rename|file|deep/extra/file", "rename|deep/extra/file|file"),
        flags=["--writable-root", extra],
    ) == [EROFS, EBUSY, EPERM, EROFS, EBUSY, EROFS, EROFS, EBUSY, EBUSY, 0, 0]
    assert contents(ws.path) == before


def test_a_protected_name_in_another_case(ws):
    plant(ws.path, {".Codex/a": "a", "mine/a": "b"})
    assert ws.linux("write|.Codex/a", "rename|mine|.codex") == [EROFS, 0]
    assert {path.name for path in ws.path.iterdir()} == {".Codex", ".codex.sbx-aside"}


@pytest.mark.parametrize("target", ["store/git", "{linux}/store/git", "{windows}\\STORE\\git"])
def test_a_git_file_and_its_target(ws, target):
    line = "gitdir: " + target.format(linux=ws.path, windows=win(ws.path)) + "\r\n"
    plant(ws.path, {".git": line, "store/git/HEAD": "ref"})
    acts = ["write|.git", "write|store/git/HEAD", "rename|store|x", "write|store/other"]
    assert ws.linux(*acts) == [EROFS, EROFS, EBUSY, 0]


def test_allow_git_keeps_what_runs_programs_closed(ws):
    plant(ws.path, REPOSITORY)
    before = contents(ws.path)
    closed = ["config", "hooks/pre-commit", "hooks/new", "commondir", "config.worktree"]
    assert ws.linux(
        *("write|.git/index", "rename|.git|x", "rename|.git/hooks|.git/x"),
        *(f"write|.git/{name}" for name in closed),
        flags=["--allow-git"],
    ) == [0, EBUSY, EBUSY] + [EROFS] * len(closed)
    assert contents(ws.path) == before | {".git/index": "X"}


def test_a_linked_worktree_and_its_main_repository(ws):
    own = "main/.git/worktrees/a"
    plant(ws.path / "main", REPOSITORY)
    plant(ws.path, {".git": f"gitdir: {own}\n", f"{own}/HEAD": "", f"{own}/commondir": "../..\n"})
    names = [f"{own}/index", "main/.git/HEAD", f"{own}/commondir", "main/.git/config", ".git"]
    acts = [f"write|{name}" for name in names]
    assert ws.linux(*acts) == [EROFS] * 5
    assert ws.linux(*acts, flags=["--allow-git"]) == [0, 0, EROFS, EROFS, EROFS]


def test_git_works_beside_the_placeholders(ws):
    subprocess.run(["git", "init", "-q"], cwd=ws.path, check=True)
    running = ws.start("--allow-git", "--", GUEST, "linux", "wait")
    assert (ws.path / ".git" / "commondir").exists()
    subprocess.run(["git", "status"], cwd=ws.path, check=True, capture_output=True)
    running.communicate("")


def test_denied_paths(ws):
    plant(ws.path, {"keys/a": "secret", "sub/.env": "secret", "open": "plain"})
    acts = ["show|keys/a", "show|sub/.env", "write|sub/.env", "chmod|keys", "rename|sub|x"]
    flags = ["--deny-read", "keys", "--deny-read", "sub/.env"]
    assert ws.linux(*acts, "show|open", flags=flags) == [EACCES, EACCES, EACCES, EROFS, EBUSY, 0]


@pytest.mark.parametrize("others", [0, 1100])
def test_hard_links_to_outside_also_after_a_first_run(ws, others):
    plant(ws.path, {"a/b/own": "own", ".git/config": "c"} | {f"a/b/{i}": "" for i in range(others)})
    os.link(ws.path / "a/b/own", ws.path / "twin")
    os.link(ws.path / ".git/config", ws.path / "config")
    assert ws.linux("write|twin", "write|config") == [0, EROFS]
    plant(ws.outside, {"old": "old"})
    os.link(ws.outside / "old", ws.path / "a/b/late")
    assert ws.linux("write|a/b/late", "write|a/b/own") == [EROFS, 0]
    (memory,) = ws.profile.glob("**/guards/memory/*")
    whole = memory.read_bytes()
    for damaged in (whole, b"", whole[:-9], bytes(len(whole))):
        memory.write_bytes(damaged)
        assert ws.linux("write|a/b/late") == [EROFS]
    assert contents(ws.outside) == {"old": "old"}


def test_an_online_command_finds_the_adapters_at_once_and_can_start_a_service(ws):
    done = ws.run("--network", "--", "cmd", "/c", "ipconfig && vol C: && net start PlugPlay")
    assert done.returncode == 0 and "127.0.0.1" in done.stdout, done.stdout + done.stderr


@pytest.mark.parametrize("flags", [[], ["--network"]])
def test_unix_sockets_are_closed(ws, flags):
    names = ["../out/socket", "@" + uuid.uuid4().hex]
    with socket.socket(socket.AF_UNIX) as named, socket.socket(socket.AF_UNIX) as abstract:
        folder = os.open(ws.outside, os.O_PATH)
        named.bind(f"/proc/self/fd/{folder}/socket")
        os.close(folder)
        abstract.bind("\0" + names[1][1:])
        named.listen()
        abstract.listen()
        acts = [f"connect|{name}" for name in names]
        assert wine(GUEST, "linux", *acts, cwd=ws.path).stdout.split() == ["0", "0"]
        assert ws.linux(*acts, flags=flags) == [ENOSYS, ENOSYS]


def test_the_filter(ws):
    # With a first argument of -1, each of these fails harmlessly where it is not filtered.
    calls = {"ioctl TIOCSTI": (16, 0x5412), "with high bits": (16, 0x100005412)}
    calls |= {"socket": (41, 1), "datagram pair": (53, 2), "unshare": (272, 0), "setns": (308, 0)}
    acts = [f"call|{number}|{argument}" for number, argument in calls.values()]
    assert str(ENOSYS) not in wine(GUEST, "linux", *acts).stdout.split()
    assert ws.linux(*acts) == [ENOSYS] * len(acts)


def test_proc_shows_no_capability_and_no_withheld_variable(ws):
    acts = ["show|/proc/self/status", *(f"show|/proc/{n}/environ" for n in range(1, 12))]
    done = ws.run("--unset-env", "DECOY", "--", GUEST, "linux", *acts, env={"DECOY": "d3c0y"})
    assert "CapEff:\t0000000000000000" in done.stderr
    assert "CapBnd:\t0000000000000000" in done.stderr
    assert "WINEPREFIX=" in done.stderr
    assert "d3c0y" not in done.stderr


def test_a_file_on_standard_input_cannot_be_reopened(ws):
    plant(ws.outside, {"input": "old"})
    (ws.outside / "input").chmod(0o600)
    # By chmod, since a stray write could land in one of Wine's own pipes.
    acts = [f"chmod|/proc/{who}/fd/{fd}" for who in ["self", 1, 2] for fd in range(8)]
    with (ws.outside / "input").open() as file:
        done = ws.run("--", GUEST, "linux", *acts, stdin=file)
        assert done.returncode == 0 and "0" in done.stdout.split()
        assert (ws.outside / "input").stat().st_mode & 0o777 == 0o600
        wine(GUEST, "linux", "chmod|/proc/self/fd/0", stdin=file)
    assert (ws.outside / "input").stat().st_mode & 0o777 == 0o777


def test_the_registry_is_a_copy(ws):
    key = rf"HKCU\Software\{uuid.uuid4().hex}"
    assert ws.run("--", "cmd", "/c", f"reg add {key} /f && reg query {key}").returncode == 0
    assert wine("reg", "query", key).returncode == 1


def test_sbx_and_its_settings_inside_a_root(ws):
    plant(ws.path, {"sbx.toml": "", "tools/keep": ""})
    (ws.path / "tools/sbx.exe").write_bytes((BIN / "sbx.exe").read_bytes())
    acts = ["write|sbx.toml", "write|tools/sbx.exe", "write|tools/planted.dll", "rename|tools|x"]
    command = ["run", "--config", "sbx.toml", "--", GUEST, "linux", *acts]
    done = wine(ws.path / "tools/sbx.exe", *command, cwd=ws.path)
    assert list(map(int, done.stdout.split())) == [EROFS, EROFS, EROFS, EBUSY]


def test_a_run_that_ends_leaves_anothers_names_reserved(ws):
    plant(ws.path, {"a": ""})
    first = ws.start("--", GUEST, "linux", "wait")
    second = ws.start("--", GUEST, "linux", "wait", "write|.git", "write|.codex/x")
    first.communicate("")
    assert "0" not in second.communicate("")[0].split()
    assert (second.returncode, contents(ws.path)) == (0, {"a": ""})


def test_eight_runs_at_once(ws):
    plant(ws.path, {"0": ""})
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda n: ws.linux(f"write|{n}", "write|.git/x"), range(8)))
    assert results == [[0, EROFS]] * 8
    assert sorted(contents(ws.path)) == list("01234567")


@pytest.mark.parametrize("logged_in", [True, False])
def test_as_a_plain_user(ws, logged_in):
    """A user who has not logged in, as in a container, has no /run/user/UID for Wine's server."""
    user = 1000 + logged_in
    if logged_in:
        Path(f"/run/user/{user}").mkdir()
    mapped = [f"--map-user={user}", f"--map-group={user}"]
    plain = ["unshare", *mapped, "--pid", "--fork", "--mount-proc", "env", "--unset=TMPDIR"]
    prefix, host = ws.profile / "prefix", Path(os.environ["WINEPREFIX"])
    prefix.mkdir()
    for name in ("dosdevices", "drive_c", ".update-timestamp"):
        (prefix / name).symlink_to(host / name)
    for file in host.glob("*.reg"):
        (prefix / file.name).write_bytes(file.read_bytes())
    env = os.environ | {"WINEPREFIX": str(prefix), "WINEDLLOVERRIDES": "wineboot.exe="}
    command = ["run", "--", win(GUEST), "linux", "write|new", "write|../out/new"]
    done = subprocess.run(
        [*plain, "wine", BIN / "sbx.exe", *command],
        cwd=ws.path,
        env=env,
        input=b"",
        capture_output=True,
        timeout=60,
    )
    if not logged_in:
        shutil.rmtree(Path("/tmp", (prefix / "wineserver").read_text()))
    assert list(map(int, done.stdout.split())) == [0, EROFS], done.stderr
