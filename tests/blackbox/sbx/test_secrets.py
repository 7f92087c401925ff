"""What a command cannot read, by default and by config.toml. Every secret here is made up."""

import json
import os
import subprocess

import pytest
from harness import BIN, win, wine
from sbx_workspace import GUEST, Workspace, plant


@pytest.fixture
def ws(tmp_path):
    return Workspace(tmp_path)


def shown(ws, *paths, flags=(), **options):
    """The words in those of the files that the command can read."""
    done = ws.run(*flags, "--", GUEST, "linux", *(f"show|{path}" for path in paths), **options)
    assert done.returncode == 0, done.stderr
    return done.stderr.split()


def test_credential_stores_in_both_homes(ws, tmp_path):
    home = tmp_path / "home"
    plant(
        home,
        {".ssh/id": "ssh ", ".npmrc": "npm ", ".config/gh/hosts.yml": "gh ", "notes": "notes "},
    )
    plant(ws.profile, {".aws/credentials": "aws "})
    plant(ws.outside, {"codex/auth.json": "codex ", "xdg/gh/hosts.yml": "moved "})
    (home / "link").symlink_to("notes")
    os.link(home / ".ssh/id", ws.path / "copy")
    paths = [home / name for name in (".ssh/id", ".npmrc", ".config/gh/hosts.yml", "link")]
    paths += [ws.profile / ".aws/credentials", "copy"]
    paths += [ws.outside / "codex/auth.json", ws.outside / "xdg/gh/hosts.yml"]
    env = {"HOME": str(home), "CODEX_HOME": str(ws.outside / "codex")}
    env["XDG_CONFIG_HOME"] = str(ws.outside / "xdg")
    assert shown(ws, *paths, env=env) == ["notes"]
    flags = ["--allow-read", "~/.npmrc", "--allow-read", "~/.aws"]
    assert shown(ws, *paths, flags=flags, env=env) == ["npm", "notes", "aws"]
    assert ws.linux(f"write|{home}/notes", f"write|{home}/new", env=env).count(0) == 0

    acts = ["wait", f"show|{home}/.npmrc"]
    running = ws.start("--", GUEST, "linux", *acts, env=os.environ | env, stderr=subprocess.PIPE)
    plant(home, {"draft": "renewed"})
    (home / "draft").rename(home / ".npmrc")
    assert (running.communicate("")[1], running.returncode) == ("", 0)


def test_stores_are_hidden_where_windows_home_variable_points(ws):
    plant(ws.outside, {".ssh/id": "ssh ", "notes": "notes "})
    acts = [f"show|{ws.outside / name}" for name in (".ssh/id", "notes")]
    inner = " ".join([win(BIN / "sbx.exe"), "run --", win(GUEST), "linux", *map(json.dumps, acts)])
    (ws.profile / "run.cmd").write_text(f"@set HOME={win(ws.outside)}\n@{inner}\n")
    assert wine("cmd", "/c", ws.profile / "run.cmd", cwd=ws.path).stderr.split() == ["notes"]


def test_no_way_of_writing_a_denial_is_dropped_without_a_word(ws):
    plant(ws.path, {".env": "top ", "a/.env": "below "})
    assert shown(ws, ".env", "a/.env", flags=["--deny-read", "/.env"]) == ["below"]
    assert "no variables" in ws.sbx("plan", "--deny-read", "$HOME/a").stderr
    plant(ws.profile, {".sbx/config.toml.txt": ""})
    assert "Notepad" in ws.sbx("plan").stderr
    (ws.profile / ".sbx/config.toml.txt").unlink()
    (ws.profile / ".sbx/config.toml").symlink_to("moved")
    assert "leads to nothing" in ws.sbx("plan").stderr


def test_deny_read_by_glob_by_link_and_by_another_name(ws):
    plant(ws.path, {"a/b/.env": "env ", "real": "real ", "open": "open "})
    plant(ws.profile, {"private": "private "})
    (ws.path / "door").symlink_to("real")
    os.link(ws.path / "a/b/.env", ws.outside / "twin")
    os.link(ws.profile / "private", ws.path / "twin")
    paths = [
        "a/b/.env",
        "door",
        "real",
        "open",
        "twin",
        ws.outside / "twin",
        ws.profile / "private",
    ]
    assert len(shown(ws, *paths)) == len(paths)
    flags = [f"--deny-read={each}" for each in ("**/.env", "door", "~/private", "~/absent")]
    assert shown(ws, *paths, flags=flags) == ["open"]


@pytest.mark.parametrize("denied", [".env", "../out/later"])
def test_a_denied_file_that_the_host_replaces_or_makes_ends_the_run(ws, denied):
    plant(ws.path, {".env": "old", "draft": "new"})
    with ws.start("--deny-read", denied, "--", GUEST, "stay") as running:
        (ws.path / "draft").rename(ws.path / denied)
        assert running.wait(30) == 125


def test_variables_and_a_codex_file_beside_the_users_own(ws):
    plant(ws.profile, {".sbx/config.toml": "unset_env = ['OWN']\nnetwork = false"})
    codex = """default_permissions = ":workspace"
        [sandbox_workspace_write]
        network_access = true
        writable_roots = ["~/.cache/absent"]
        [shell_environment_policy]
        set = { MASKED = "masked" }
        filters = { "DEMO_*" = "exclude" }"""
    plant(ws.outside, {"codex.toml": codex})
    names = ["OWN", "MASKED", "DEMO_A", "NPM_TOKEN", "KEPT_TOKEN", "PLAIN"]
    flags = ["--config", ws.outside / "codex.toml", "--env", "KEPT_TOKEN"]
    done = ws.run(*flags, "--", GUEST, "environment", env=dict.fromkeys(names, "made-up"))
    seen = {line.split("=")[0] for line in done.stdout.splitlines() if "made-up" in line}
    assert (seen, "MASKED=masked" in done.stdout) == ({"KEPT_TOKEN", "PLAIN"}, True)
    assert "keeps closed what --config would open: the network" in done.stderr


def test_another_runs_copy_of_a_denied_file_cannot_be_read(ws):
    plant(ws.path, {".mcp.json": "made-up-token"})
    words = ["wine", GUEST, "as", win(ws.profile), win(BIN / "sbx.exe"), "run", "--", win(GUEST)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*words, "linux", "wait"], cwd=ws.path, **pipes) as other:
        assert other.stdout.readline() == "waiting\n"
        (copy,) = ws.profile.rglob("*.run")
        assert "made-up-token" in copy.read_text()
        assert shown(ws, copy, flags=["--deny-read", ".mcp.json"]) == []


def test_what_sbx_remembers_of_a_denied_folder_cannot_be_read(ws):
    plant(ws.path, {"private/made-up-name/a": ""})
    assert shown(ws, flags=["--deny-read", "private"]) == []
    files = (path for path in ws.profile.rglob("*") if path.is_file())
    (memory,) = (path for path in files if b"made-up-name" in path.read_bytes())
    assert shown(ws, memory, flags=["--deny-read", "private"]) == []
