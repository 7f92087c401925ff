"""The model's change journal: the facts about Windows, and the changes that Linux makes."""

import subprocess

import pytest
from harness import ROOT

CREATE, DELETE, OLD, NEW, LINK, CLOSE = 0x100, 0x200, 0x1000, 0x2000, 0x10000, 0x80000000
REPARSE_POINT = 0x100000
WRONG_ID, NOT_ACTIVE, ENTRY_DELETED = "error 87", "error 1179", "error 1181"

# `stopped` runs a command while the machine's server cannot look.
FUNCTIONS = r"""
journal() { wine "$0" "$@" | tr -d '\r'; }
stopped() { wineserver -k19; eval "$1"; wineserver -k18; }
mkdir -p a b
"""


@pytest.fixture
def run(judges, tmp_path):
    """Runs a script on a new machine, in a folder of Z:, and gives the lines that it prints."""

    def run(script, machine="--enforcing"):
        done = subprocess.run(
            [ROOT / "ci/isolated", machine, "bash", "-ec", FUNCTIONS + script]
            + [judges / "journal.exe"],
            cwd=tmp_path,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.splitlines()

    return run


def records_in(lines, **ids):
    """The records that name one of these folders, with each id given by its name."""
    names = {number: name for name, number in ids.items()}
    records = (line.split() for line in lines)
    return [(names.get(file), names[at], int(why)) for file, at, why in records if at in names]


@pytest.mark.parametrize(
    ("machine", "folder"),
    [("--enforcing", "."), ("--enforcing=plain", '"$WINEPREFIX"/drive_c/users/*/AppData')],
    ids=["administrator-on-z", "plain-on-c"],
)
def test_what_is_known_of_windows_holds(run, machine, folder):
    *facts, last = run(f"cd {folder}; journal", machine)
    assert last == "end"
    assert [fact for fact in facts if not fact.startswith("holds: ")] == []
    assert len(facts) > 35


def test_the_changes_of_linux_are_recorded(run):
    a, b, old, folder, new, *lines = run("""
        mkdir a/folder; touch a/old; journal id a b a/old a/folder
        mark=$(journal mark)
        stopped 'ln a/old b/second; rm a/old; mv a/folder b; touch b/folder/new'
        journal id b/folder/new
        mv b/folder/new b/second
        journal since $mark""")
    assert records_in(lines, a=a, b=b, old=old, folder=folder, new=new) == [
        ("old", "b", LINK),
        ("old", "b", LINK | CLOSE),
        ("old", "a", LINK | CLOSE),
        ("folder", "a", OLD),
        ("folder", "b", NEW),
        ("folder", "b", NEW | CLOSE),
        ("new", "folder", CREATE),
        ("new", "folder", CREATE | CLOSE),
        ("old", "b", DELETE | CLOSE),
        ("new", "folder", OLD),
        ("new", "b", NEW),
        ("new", "b", NEW | CLOSE),
    ]


def test_a_file_that_is_renamed_before_the_model_looks_has_a_record(run):
    a, index, *lines = run("""
        mark=$(journal mark a)
        stopped 'touch a/index.lock; mv a/index.lock a/index'
        journal id a a/index; journal since $mark""")
    assert ("index", "a", CREATE | CLOSE) in records_in(lines, a=a, index=index)


def test_a_link_that_linux_makes_is_a_reparse_point(run):
    a, link, *lines = run("""
        mark=$(journal mark a); ln -s ../b a/link; journal id a a/link; journal since $mark""")
    assert records_in(lines, a=a, link=link)[-1] == ("link", "a", CREATE | REPARSE_POINT | CLOSE)


def test_a_move_from_or_to_a_folder_that_is_not_watched_is_recorded(run):
    a, leaving, coming, *lines = run("""
        touch a/leaving b/coming; journal id a a/leaving
        mark=$(journal mark); mv a/leaving b; mv b/coming a
        journal id a/coming; journal since $mark""")
    assert records_in(lines, a=a, leaving=leaving, coming=coming) == [
        ("leaving", "a", OLD),
        ("coming", "a", NEW),
        ("coming", "a", NEW | CLOSE),
    ]


def test_a_journal_can_be_purged_deleted_and_created(run):
    first, purged, second, *deleted, third, stale = run("""
        mark=$(journal mark); echo $mark
        wine machine journal purge .; journal since $mark; journal mark
        wine machine journal delete .; journal mark; journal since $mark
        wine machine journal create .; journal mark; journal since $mark""")
    assert (purged, deleted, stale) == (ENTRY_DELETED, [NOT_ACTIVE] * 2, WRONG_ID)
    assert first.split()[0] == second.split()[0] != third.split()[0]


def test_a_full_journal_loses_its_oldest_records(run):
    lines = run("""
        touch a/0; mark=$(journal mark a)
        for _ in $(seq 30); do
            python3 -c 'import os
for n in range(4000): os.rename(f"a/{n % 2}", f"a/{1 - n % 2}")'
            journal mark >/dev/null
        done
        journal since $mark""")
    assert lines == [ENTRY_DELETED]


def test_a_model_that_loses_track_has_a_new_journal(run):
    lost, a, last, *lines = run("""
        mark=$(journal mark a)
        stopped '(cd a; seq 0 $(</proc/sys/fs/inotify/max_queued_events) | xargs touch; touch last)'
        journal since $mark; journal id a a/last
        mark=$(journal mark); rm a/last; journal since $mark""")
    assert lost == WRONG_ID
    assert records_in(lines, a=a, last=last) == [("last", "a", DELETE | CLOSE)]


def test_a_model_that_cannot_watch_a_folder_keeps_no_journal(run):
    """The limit is that of the machine's own user namespace."""
    lines = run("""
        mark=$(journal mark); echo 0 >/proc/sys/user/max_inotify_watches
        later=$(journal mark a); journal since $mark; journal since $later""")
    assert lines == [WRONG_ID] * 2


def test_each_machine_and_each_volume_has_its_own_journal(run):
    script = 'journal mark; cd "$WINEPREFIX/drive_c"; journal mark'
    assert len({line.split()[0] for line in run(script) + run(script)}) == 4
