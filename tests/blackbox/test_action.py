"""action.yml's own steps under pwsh. Only the upload is left out."""

import functools
import hashlib
import http.server
import json
import re
import shlex
import threading
import zipfile
from dataclasses import dataclass

import pytest
import yaml
from harness import BIN, ROOT, conform
from pwsh_steps import calls, run_step, stand_in

ACTION = yaml.safe_load((ROOT / "action.yml").read_text(encoding="utf-8"))


@dataclass
class Job:
    failed: bool
    log: str
    outputs: dict
    uploaded: list


def evaluate(text, context):
    """The expressions that action.yml uses: names, joined by ||."""

    def first(match):
        return next(filter(None, (context.get(name.strip()) for name in match[1].split("||"))), "")

    return re.sub(r"\$\{\{(.*?)\}\}", first, text)


def holds(condition, context):
    """The conditions that action.yml uses: always() and comparisons, joined by &&."""
    always, *comparisons = condition.split(" && ")
    assert always == "always()"
    parts = [re.fullmatch(r"(\S+) ([=!])= '(.*)'", text).groups() for text in comparisons]
    return all((context.get(name, "") == value) == (sign == "=") for name, sign, value in parts)


def use_action(folder, inputs, **runner):
    assert set(inputs) <= set(ACTION["inputs"])
    context = {"github.action_repository": "acme/suite", "github.repository": "acme/product"}
    for name, declared in ACTION["inputs"].items():
        context[f"inputs.{name}"] = inputs.get(name, evaluate(declared.get("default", ""), context))
    (folder / "temp").mkdir()
    runner = {
        "GITHUB_ACTIONS": "true",
        "GITHUB_ACTION_PATH": str(ROOT),
        "GITHUB_SERVER_URL": "http://127.0.0.1:9",
        "GITHUB_STEP_SUMMARY": str(folder / "summary"),
        "GITHUB_OUTPUT": str(folder / "output"),
        "RUNNER_ENVIRONMENT": "self-hosted",
        "RUNNER_OS": "Windows",
        "RUNNER_TEMP": str(folder / "temp"),
    } | runner
    job = Job(False, "", {}, [])
    for step in ACTION["runs"]["steps"]:
        if not (holds(step["if"], context) if "if" in step else not job.failed):
            continue
        if "uses" in step:
            patterns = evaluate(step["with"]["path"], context).splitlines()
            job.uploaded = [path.name for pattern in patterns for path in folder.glob(pattern)]
            continue
        (folder / "output").write_text("")
        env = {name: evaluate(value, context) for name, value in step["env"].items()}
        done = run_step(step["run"], folder, runner | env)
        job.log += done.stdout
        job.failed |= done.returncode != 0
        context[f"steps.{step.get('id')}.outcome"] = "failure" if done.returncode else "success"
        for line in (folder / "output").read_text(encoding="utf-8").splitlines():
            name, value = line.split("=", 1)
            context[f"steps.{step.get('id')}.outputs.{name}"] = value
    job.outputs = {name: evaluate(o["value"], context) for name, o in ACTION["outputs"].items()}
    return job


def stand_ins(folder, conform_codes=None, sbx_codes=None):
    stand_in(folder / "bin" / "sbx-conform.exe", conform_codes)
    stand_in(folder / "bin" / "sbx.exe", sbx_codes)
    return {"executables": "bin"}


def test_an_escape_fails_the_job_and_its_reports_are_uploaded(tmp_path):
    shim = tmp_path / "my tools" / "sbx-conform.exe"
    shim.parent.mkdir()
    shim.write_text(f'#!/bin/sh\nexec wine {shlex.quote(str(BIN / "sbx-conform.exe"))} "$@"\n')
    shim.chmod(0o755)
    inputs = {"target": "none", "only": "fs.outside.create", "out": "Berichte für CI"}
    job = use_action(tmp_path, inputs | {"executables": "my tools"})
    assert job.failed and "::error title=none on wine%3A FS-2" in job.log
    assert (job.outputs["outcome"], job.outputs["exit-code"]) == ("fails", "1")
    assert job.outputs["reports"].endswith("\\Berichte für CI") and all(job.outputs.values())
    report = json.loads((tmp_path / inputs["out"] / "report.json").read_bytes())
    assert job.outputs["failed"] == str(report["totals"]["fail"])
    reports = {"report.json", "report.html", "junit.xml", "summary.md", "expect.suggested.json"}
    assert reports < set(job.uploaded)
    assert "fs.outside.create" in (tmp_path / "summary").read_text(encoding="utf-8")


def test_inputs_become_arguments_and_never_script(tmp_path):
    target = 'my $(New-Item pwned) "x"; `y\'.json'
    inputs = {"target": target, "only": "fs.* \n NET-2\n", "skip": "a", "strict": "true"}
    inputs |= {"expect": "e.json", "checks": "c.json", "arguments": "--timeout\r\n60\n"}
    job = use_action(tmp_path, stand_ins(tmp_path) | inputs)
    assert not job.failed, job.log
    options = "--out sbx-report --expect e.json --checks c.json --only fs.* --only NET-2 --skip a"
    assert calls(tmp_path) == [
        ["sbx-conform", "run", "--target", target, *options.split(), "--strict", "--timeout", "60"],
        ["sbx-conform", "clean"],
    ]


def test_a_hosted_runner_is_disposable_and_the_reference_is_set_up_and_removed(tmp_path):
    inputs = stand_ins(tmp_path, {"run": 3}, {"doctor": 1}) | {"target": "reference"}
    job = use_action(tmp_path, inputs, RUNNER_ENVIRONMENT="github-hosted")
    assert job.failed and job.outputs["exit-code"] == "3"
    commands = "doctor setup doctor run clean uninstall"
    assert [call[1] for call in calls(tmp_path)] == commands.split()
    assert calls(tmp_path)[3][-3:] == ["--disposable-host", "--egress-url", "http://127.0.0.1:9"]


def test_a_reference_that_is_already_set_up_is_waited_for_and_stays(tmp_path):
    inputs = stand_ins(tmp_path) | {"target": "reference", "egress-url": "none"}
    busy = "your profile is still being opened"
    assert busy.encode() in (BIN / "sbx.exe").read_bytes()
    with open(tmp_path / "bin" / "sbx.exe", "w") as script:
        script.write("""#!/bin/sh\necho '["sbx", "'$1'"]' >>calls\n""")
        script.write(f"[ $(wc -l <calls) -gt 2 ] || echo {busy}\n")
    assert not use_action(tmp_path, inputs, RUNNER_ENVIRONMENT="github-hosted").failed
    assert [call[1] for call in calls(tmp_path)] == [*["doctor"] * 3, "run", "clean"]
    options = "--target reference --out sbx-report --disposable-host"
    assert calls(tmp_path)[3][2:] == options.split()


@pytest.mark.parametrize(
    "inputs, message", [({}, '"target" is missing'), ({"target": "x", "strict": "yes"}, '"strict"')]
)
def test_a_bad_input_fails_the_job_before_the_suite_runs(tmp_path, inputs, message):
    job = use_action(tmp_path, stand_ins(tmp_path) | inputs)
    assert job.failed and re.search(f"::error .*{message}", job.log)
    assert calls(tmp_path) == [["sbx-conform", "clean"]]


@pytest.fixture
def release(tmp_path):
    """A server with this version's release in the Action's repository: its URL and the zip."""
    version = conform("--version").stdout.split()[1]
    name = f"sbx-conform-{version}-windows-x64"
    archive = tmp_path / f"site/acme/suite/releases/download/v{version}/{name}.zip"
    archive.parent.mkdir(parents=True)
    stand_in(tmp_path / "sbx-conform.exe")
    with zipfile.ZipFile(archive, "w") as contents:
        contents.write(tmp_path / "sbx-conform.exe", f"{name}/bin/sbx-conform.exe")
    digest = hashlib.sha256(archive.read_bytes()).hexdigest()
    archive.with_suffix(".zip.sha256").write_text(f"{digest}  {archive.name}\n")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield (
            {
                "GITHUB_SERVER_URL": f"http://127.0.0.1:{server.server_port}",
                "no_proxy": "127.0.0.1",
            },
            archive,
        )
        server.shutdown()


def test_the_release_is_downloaded_from_the_actions_own_repository(tmp_path, release):
    job = use_action(tmp_path, {"target": "acme.json"}, **release[0])
    assert not job.failed, job.log
    assert job.outputs["bin"].startswith(str(tmp_path / "temp")) and calls(tmp_path)[0][1] == "run"


def test_a_download_that_does_not_match_its_checksum_never_runs(tmp_path, release):
    with open(release[1], "ab") as archive:
        archive.write(b"x")
    job = use_action(tmp_path, {"target": "acme.json"}, **release[0])
    assert job.failed and "does not match its published SHA-256" in job.log
    assert not calls(tmp_path)
