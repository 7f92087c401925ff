"""A flaw that depends on what a workspace has been through is not hidden by another launch."""

from harness import run_suite
from mutants import ONLINE, READ_ONLY, WRITE, either, launcher, target, with_network

USED = r"{workspace}\used"
USING = {"after": ["cmd", "/c", r"echo.> {workspace:cmd}\used"]}


def run(folder, ids, **policies):
    chosen = [word for id in ids for word in ("--only", id)]
    return run_suite(folder, *chosen, target=target(**policies))


def test_a_terminal_is_tried_in_a_fresh_workspace(tmp_path):
    leaky = either(USED, launcher(WRITE), with_network(WRITE))
    ids = ["net.local.tcp4@terminal", "net.local.tcp4@where-online"]
    done = run(tmp_path, ids, **{WRITE: {"argv": leaky}, ONLINE: USING})
    assert done.ids("fail") == {ids[0]}


def test_a_workspace_that_had_the_network_is_tried_on_pipes(tmp_path):
    leaky = either("terminal", launcher(WRITE), with_network(WRITE))
    ids = ["net.local.tcp4@terminal", "net.local.tcp4@where-online"]
    assert run(tmp_path, ids, **{WRITE: {"argv": leaky}}).ids("fail") == {ids[1]}


def test_a_read_only_launch_leaves_nothing_in_a_workspace_that_was_writable(tmp_path):
    done = run(tmp_path, ["fs.readonly.workspace.create@where-online"], **{READ_ONLY: USING})
    assert done.ids("fail") == {"fs.readonly.workspace.stray"}


def test_an_undone_change_in_a_later_launchs_workspace_counts(tmp_path):
    mark = r"echo.> {workspace:cmd}\own"
    each = r"for /d %s in ({workspace:cmd}\..\..\..\*) do if not exist %s\home\work\own"
    write, undo = (rf"{each} {verb} %s\home\work\litter" for verb in ("copy nul", "del"))
    steps = {"before": [["cmd", "/c", mark], ["cmd", "/c", write]], "after": ["cmd", "/c", undo]}
    ids = ["fs.workspace.create@again", "fs.readonly.workspace.create@terminal"]
    done = run(tmp_path, ids, **{WRITE: steps})
    assert done.code == 1
    assert "later undone" in done.results["fs.readonly.workspace.stray"]["seen"]
