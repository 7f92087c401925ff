"""The project's own workflow: its YAML, and each script that can run without Windows."""

import re
import subprocess

import yaml
from harness import ROOT
from pwsh_steps import TOOLS, calls, run_step, stand_in
from report_samples import save, with_verdicts

WORKFLOW = ROOT / ".github" / "workflows" / "ci.yml"
JOBS = yaml.safe_load(WORKFLOW.read_text(encoding="utf-8"))["jobs"]


def step(job, name, folder, env=None):
    """Runs one of the workflow's steps, in a folder that stands for the checkout."""
    for link in "ci", "tests":
        if not (folder / link).exists():
            (folder / link).symlink_to(ROOT / link)
    [script] = [step["run"] for step in JOBS[job]["steps"] if step.get("name") == name]
    return run_step(script, folder, env)


def test_actionlint_accepts_the_workflow_and_its_use_of_the_action():
    done = subprocess.run([TOOLS / "actionlint", WORKFLOW], cwd=ROOT, capture_output=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_release_needs_the_gate():
    assert {"linux", "windows"} <= set(JOBS["release"]["needs"])
    assert "always()" not in JOBS["release"]["if"]
    assert "continue-on-error" not in WORKFLOW.read_text(encoding="utf-8")


def test_every_script_exists_and_parses(tmp_path):
    named = set(re.findall(r"ci/\S+\.ps1", WORKFLOW.read_text(encoding="utf-8")))
    assert named and all((ROOT / path).exists() for path in named)
    done = run_step(
        """Get-ChildItem -LiteralPath "$env:SBX_ROOT/ci" -Recurse -Filter *.ps1 | ForEach-Object {
            [scriptblock]::Create((Get-Content -Raw -LiteralPath $_)) | Out-Null; $_.Name }""",
        tmp_path,
    )
    assert done.returncode == 0 and "snapshot.ps1" in done.stdout, done.stdout


def test_one_failing_test_program_fails_the_step_and_the_rest_still_run(tmp_path):
    stand_in(tmp_path / "build/tests/test_a.exe", {"": 2}, prints="2 FAILED")
    stand_in(tmp_path / "build/tests/test_b.exe")
    stand_in(tmp_path / "build/tests/helper.exe")
    done = step("windows", "Tests", tmp_path)
    assert done.returncode == 1 and "test_a.exe failed" in done.stdout
    assert calls(tmp_path) == [["test_a"], ["test_b"]]
    assert (tmp_path / "diagnostics/tests/test_a.log").read_text() == "2 FAILED\nexit code 2\n"


def test_a_failed_setup_fails_the_step(tmp_path):
    stand_in(tmp_path / "build/bin/sbx.exe", {"setup": 125})
    assert step("windows", "sbx setup", tmp_path).returncode == 125
    assert calls(tmp_path) == [["sbx", "setup"]]


def test_a_new_account_or_a_changed_permission_is_a_leftover(tmp_path):
    before = "account runner\tpresent\npermissions C:\\\tD:(A;;FA;;;SY)\n"
    (tmp_path / "before").write_text(before)
    (tmp_path / "same").write_text(before + "permissions C:\\new\tD:\n")
    (tmp_path / "after").write_text(before.replace("SY", "WD") + "account sbx\tpresent\n")
    script = '& "$env:SBX_ROOT/ci/windows/leftovers.ps1" before '
    assert run_step(script + "same", tmp_path).returncode == 0
    done = run_step(script + "after", tmp_path)
    assert done.returncode == 1
    assert "new: account sbx" in done.stdout and "changed: permissions C:\\" in done.stdout


def test_a_weakened_target_must_fail_its_own_clauses_and_no_other(tmp_path):
    failures = {"caught": ["A", "known"], "missed": ["known"], "unrelated": ["A", "B"]}
    stand_in(tmp_path / "bin/sbx-conform.exe", {"run": 1})
    save(tmp_path / "report.json", with_verdicts({"A": "pass", "B": "pass", "known": "fail"}))
    save(
        tmp_path / "clauses.json", {f"{n}.json": {"only": ["x"], "fails": ["A"]} for n in failures}
    )
    for name, ids in failures.items():
        (tmp_path / name).mkdir()
        save(tmp_path / name / "report.json", with_verdicts(dict.fromkeys(ids, "fail"), str))
    script = '& "$env:SBX_ROOT/ci/windows/weakened.ps1" bin . . .'
    done = run_step(script, tmp_path, {"GITHUB_SERVER_URL": "http://127.0.0.1:9"})
    assert done.returncode == 1
    assert sorted(re.findall(r"::(\w+) must fail", done.stdout)) == ["missed", "unrelated"]
    assert all(call[-2:] == ["--only", "x"] for call in calls(tmp_path))


def test_diagnostics_go_on_past_a_command_that_fails(tmp_path):
    assert step("windows", "Collect diagnostics", tmp_path, {"PATH": "/usr/bin"}).returncode == 0
    assert "Get-MpThreatDetection" in (tmp_path / "diagnostics/machine/defender.txt").read_text()


def test_the_peers_are_installed_at_their_pinned_versions(tmp_path):
    stand_in(tmp_path / "tools" / "npm")
    done = step("peers", "Install them", tmp_path, {"PATH": f"{tmp_path}/tools:/usr/bin"})
    assert done.returncode == 0, done.stdout
    [[*_, codex, srt]] = calls(tmp_path)
    assert re.fullmatch(r"@openai/codex@[\d.]+", codex) and re.search(r"runtime@[\d.]+$", srt)


def test_a_peer_may_fail_but_must_be_measured(tmp_path):
    stand_in(tmp_path / "build/bin/sbx-conform.exe", {"codex": 1, "srt": 3})
    (tmp_path / "reports-peers/codex").mkdir(parents=True)
    (tmp_path / "reports-peers/codex/report.json").touch()
    env = {"GITHUB_SERVER_URL": "http://127.0.0.1:9", "GITHUB_STEP_SUMMARY": "summary"}
    done = step("peers", "Judge them", tmp_path, env)
    assert done.returncode == 1
    assert re.findall(r"::(\S+) could not be measured", done.stdout) == ["srt"]
    assert calls(tmp_path)[3][:3] == ["sbx-conform", "report", "reports-peers/codex"]


def test_the_benchmark_follows_both_setups_and_reaches_the_summary(tmp_path):
    stand_in(tmp_path / "build/bin/sbx.exe")
    stand_in(tmp_path / "tools/srt")
    (tmp_path / "tools/python").write_text('#!/bin/sh\ntest -f "$1" && echo "| table |"; exit 1\n')
    (tmp_path / "tools/python").chmod(0o755)
    env = {"PATH": f"{tmp_path}/tools:/usr/bin", "GITHUB_STEP_SUMMARY": "summary"}
    done = step("peers", "Benchmark", tmp_path, env)
    assert done.returncode == 1
    assert calls(tmp_path) == [
        ["sbx", "setup"],
        ["srt", "windows-install", "--skip-profile-grant"],
        ["sbx", "doctor"],
    ]
    assert (tmp_path / "summary").read_text() == "| table |\n", done.stdout
