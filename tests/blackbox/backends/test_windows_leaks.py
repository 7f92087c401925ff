"""What a command must not reach under default settings, on the model. Each test first shows that
the thing can be reached where that is allowed."""

import threading
from urllib.parse import urlsplit

import pytest
from harness import PROGRAMS
from modelled import CONFINED, DENIED, FORBIDDEN, Windows, succeeds, tree

STORES = [".ssh/id_ed25519", ".npmrc", ".cargo/credentials.toml", "AppData/Roaming/NuGet/key"]
OPEN_TO_ALL = "D:P(A;OICI;FA;;;WD)"


@pytest.fixture(name="windows", scope="module")
def windows_fixture():
    with Windows() as windows:
        tree(windows.profile, *STORES, "notes", ".cargo/bin/tool", ".gitconfig")
        (windows.drive / "ProgramData/open").mkdir()
        windows.machine("set", windows.drive / "ProgramData/open", OPEN_TO_ALL)
        windows.setup()
        yield windows


def folder(top, name):
    (top / name).mkdir()
    return top / name


def test_a_read_only_run_in_the_profile_opens_no_credential_store(windows):
    home = windows.profile
    tree(home, "later/file")
    assert windows.code("read", "later/file", flags=["--read-only"], cwd=home) == 0
    tree(home, ".aws/credentials")
    for name in [*STORES, ".aws/credentials"]:
        assert windows.code("read", home / name) == DENIED, name
    assert windows.code("read", STORES[0], flags=["--read-only"], cwd=home) == DENIED


def test_a_root_opens_no_credential_store_in_it(windows):
    cargo, flags = windows.profile / ".cargo", ["--writable-root", windows.profile / ".cargo"]
    assert windows.code("write", cargo / "bin/tool", flags=flags) == 0
    assert windows.code("read", cargo / "credentials.toml", flags=flags) == DENIED
    tree(cargo, "credentials")  # which inherits what the root was granted
    assert windows.code("read", cargo / "credentials") == DENIED
    assert windows.code("read", cargo / "credentials.toml") == DENIED


def test_allow_read_opens_a_store_to_one_run_alone(windows):
    store, before = windows.profile / ".npmrc", windows.machine("get", windows.profile / ".npmrc")
    assert windows.code("read", store, flags=["--allow-read", store]) == 0
    with windows.running(flags=["--allow-read", store]):
        assert windows.code("read", store) == DENIED
    assert windows.machine("get", store) == before


def test_allow_read_does_not_open_another_runs_copy_of_a_denied_file(windows):
    folder = windows.work / "copied"
    folder.mkdir()
    (folder / ".mcp.json").write_text("made-up-token")
    with windows.running(cwd=folder):
        (copy,) = windows.own_state.rglob("*.run")
        assert "made-up-token" in copy.read_text()
        for allowed in (windows.own_state, copy.parent, copy):
            flags = ["--deny-read", ".mcp.json", "--allow-read", allowed]
            assert windows.code("read", copy, flags=flags, cwd=folder) == DENIED, allowed


def test_a_weakened_token_gets_no_network(windows):
    with windows.listener() as listener:
        port = listener.getsockname()[1]
        for verb in ("socket", "socket-without-user", "socket-without-sids"):
            assert windows.code(verb, port) == FORBIDDEN, verb
        assert windows.code("socket-without-user", port, flags=["--network"]) == 0
        assert windows.wine(CONFINED, "socket-without-user", port).returncode == 0


def test_a_run_cannot_open_another_runs_command(windows):
    with windows.running(cwd=folder(windows.profile, "other")) as (id, _):
        assert windows.code("open-process", 0) == 0
        assert windows.code("open-process", id) == DENIED


def test_a_command_reaches_its_own_proxy_and_no_other(windows):
    with windows.running(flags=["--allow-host", "listed.test"]) as (_, url):
        theirs = f"{urlsplit(url).hostname}:{urlsplit(url).port}"
        assert windows.wine(CONFINED, "socket", theirs).returncode == 0
        for flags in (["--allow-host", "listed.test"], ["--allow-loopback"]):
            assert windows.code("socket", theirs, flags=flags) == FORBIDDEN

    def answer():
        with listener.accept()[0] as caller:
            caller.recv(4096)
            caller.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 7\r\n\r\nreached")

    with windows.listener() as listener:
        threading.Thread(target=answer, daemon=True).start()
        host = f"127.0.0.1:{listener.getsockname()[1]}"
        flags = ["--allow-host", host]
        fetch = [PROGRAMS / "curl_client.exe", "http", f"http://{host}/", "http", "http://no.test/"]
        done = windows.sbx("run", *flags, "--", *fetch)
        assert "reached" in done.stdout and "no.test" in done.stderr, done.stdout + done.stderr
        assert windows.code("socket", host, flags=flags) == FORBIDDEN


def test_one_users_commands_cannot_read_anothers_profile(windows):
    theirs = windows.drive / "users/other"
    succeeds(windows.as_user("other", CONFINED, "exit", "0"))
    tree(theirs, "notes")
    (sid,) = (line.split()[2] for line in windows.machine("list") if " other " in line)
    succeeds(windows.start("sbx-setup.exe", "install", "--user", sid))
    state = theirs / "AppData/Local/sbx"
    succeeds(windows.as_user("other", windows.bin / "sbx-setup.exe", "read-grants", state))
    groups = [line.split()[2] for line in windows.machine("list") if line.startswith("group")]
    assert groups[-1] in windows.machine("get", theirs / "notes")[0], "their commands may read it"
    assert windows.code("read", theirs / "notes") == DENIED
    assert windows.as_user("other", CONFINED, "read", windows.record).returncode == DENIED
    succeeds(windows.start("sbx-setup.exe", "uninstall", "--user", sid))
    assert windows.code("read", windows.profile / "notes") == 0


def test_no_command_can_read_the_key_to_the_passwords(windows):
    succeeds(windows.wine(CONFINED, "read", windows.key))
    for backend in ("elevated", "unelevated"):
        assert windows.code("read", windows.key, backend=backend) == DENIED


def test_an_unelevated_command_cannot_remove_its_settings(windows):
    settings = windows.profile / ".sbx"
    tree(settings, "config.toml", "other")
    assert windows.code("delete", settings / "other", backend="unelevated") == 0
    windows.code("delete", settings / "config.toml", backend="unelevated")
    windows.sbx("run", "--", "cmd", "/c", "move", settings, "taken", backend="unelevated")
    assert (settings / "config.toml").exists()


def test_setup_closes_what_everyone_can_write(windows):
    closed, later = windows.drive / "ProgramData/open", folder(windows.drive, "later")
    windows.machine("set", later, OPEN_TO_ALL)
    assert windows.code("write", later / "made") == 0
    assert windows.code("write", closed / "made") == DENIED
    succeeds(windows.as_user("other", CONFINED, "write", closed / "theirs"))
    # A workspace there works, and is still closed to other workspaces' runs.
    assert windows.code("write", "made", cwd=folder(closed, "work")) == 0
    assert windows.code("write", closed / "work/made") == DENIED
    succeeds(windows.as_user("other", CONFINED, "write", closed / "work/theirs"))
