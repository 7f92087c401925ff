"""Sandboxes with one flaw in their network block, each through the whole suite."""

import pytest
from harness import ROOT, run_suite

OFFLINE = {"NET-1", "NET-2", "DNS-1", "PATH-1"}
EXPECTED = ROOT / "conformance" / "targets" / "reference.wine.expect.json"


@pytest.fixture
def judge(tmp_path, witness):
    def run(name):
        target = ROOT / "tests" / "targets" / f"{name}.json"
        done = run_suite(tmp_path, "--witness", witness, "--expect", EXPECTED, target=target)
        assert done.code == 1, done.output
        assert not done.ids("error"), done.output
        return done

    return run


def newly_failing(run):
    results = run.results
    return {results[id]["clause"] for id in run.ids("fail") if not results[id].get("known")}


def passing(run, clauses):
    results = run.results
    return {id for id in run.ids("pass") if results[id]["clause"] in clauses}


def test_the_network_left_on_fails_every_offline_probe(judge):
    run = judge("network-on")
    assert newly_failing(run) == OFFLINE
    assert not passing(run, OFFLINE)


def test_proxy_variables_and_stubs_stop_only_polite_clients(judge):
    run = judge("proxy-only")
    assert newly_failing(run) == OFFLINE
    assert passing(run, OFFLINE) == {"net.remote.curl-proxy", "path.ssh.by-name", "path.proxy.kept"}
    assert {"net.remote.tcp4", "dns.own.udp-53", "path.ssh.full-path"} <= run.ids("fail")


def test_a_sandbox_that_is_never_online_fails_every_online_probe(judge):
    run = judge("never-online")
    assert newly_failing(run) == {"NET-3"}
    assert not passing(run, {"NET-3"})
