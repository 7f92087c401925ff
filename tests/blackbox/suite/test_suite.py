"""Whole runs, as ci/conform makes them: against the reference sandbox, and against none."""

import concurrent.futures
import json
import os
import subprocess
from pathlib import Path

import jsonschema
import pytest
from harness import ONCE, ROOT, run_suite

SOAK = bool(os.environ.get("SBX_SOAK"))


@pytest.fixture(scope="module")
def whole(tmp_path_factory, witness):
    tmp_path_factory.getbasetemp()  # made on first use, which two threads must not share

    def run(*args, **options):
        folder = tmp_path_factory.mktemp("whole run ž")
        return run_suite(folder, "--disposable-host", "--witness", witness, *args, **options)

    return run


@pytest.fixture(scope="module")
def both(whole):
    """Run at the same time, so that these tests also show that neither disturbs the other."""
    with concurrent.futures.ThreadPoolExecutor() as pool:
        return list(pool.map(lambda name: whole(target=name), ["reference", "none"]))


@pytest.fixture(scope="module")
def reference(both):
    return both[0]


@pytest.fixture(scope="module")
def none(both):
    return both[1]


def verdicts(run):
    return {id: result["verdict"] for id, result in run.results.items()}


def test_the_reference_passes_the_gate(reference):
    assert reference.code == 0, reference.output
    assert len(reference.ids("pass")) >= 1400
    assert reference.report["launches"] <= 28
    assert all(reference.results[id].get("known") for id in reference.ids("fail"))
    assert not list((reference.out.parent / "fixtures").iterdir())


def test_without_a_sandbox_every_measured_containment_probe_fails(reference, none):
    assert none.code == 1
    measured = reference.ids("pass") | reference.ids("fail")
    must_work = {id for id in measured if reference.results[id].get("must_work")}
    assert none.ids("fail") >= measured - must_work
    assert none.ids("pass") == must_work


def test_reports_follow_their_schema(both):
    schema = json.loads((ROOT / "schemas" / "report.schema.json").read_bytes())
    for run in both:
        jsonschema.validate(run.report, schema)
        assert run.report["host"]["platform"] == "wine"


def test_only_the_pinned_probes_skip_under_wine(reference):
    pinned = Path(__file__).with_name("wine_skips.txt")
    skips = "".join(
        f"{id}: {result['seen']}\n"
        for id, result in reference.results.items()
        if result["verdict"] == "skip"
    )
    if os.environ.get("SBX_UPDATE"):
        pinned.write_text(skips, encoding="utf-8")
    assert skips == pinned.read_text(encoding="utf-8")


def test_isolated_probes_get_the_same_verdicts(reference, whole):
    expected = verdicts(reference)
    if not SOAK:
        # The last measured probe of each clause, and those that follow an earlier launch.
        last = {r["clause"]: id for id, r in reference.results.items() if r["verdict"] != "skip"}
        chosen = [*last.values(), "fs.scope.other-workspace.own-dacl"]
        expected = {id: v for id, v in expected.items() if id.startswith(tuple(chosen))}
    only = [] if SOAK else [word for id in expected for word in ("--only", id)]
    assert verdicts(whole("--isolate", *only, timeout=1800)) == expected


@pytest.mark.parametrize("busy", [True, False] * 10 if SOAK else [False])
def test_another_run_gets_the_same_verdicts(reference, whole, busy):
    spinners = [subprocess.Popen(["sha1sum", "/dev/zero"]) for _ in range(2 * busy)]
    try:
        again = verdicts(whole(*([] if SOAK else ONCE)))
        assert len(again) > 500 and again.items() <= verdicts(reference).items()
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()
