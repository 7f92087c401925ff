"""What the permission code does in named situations. Modelled."""

import shutil
from dataclasses import replace

import acl_judge as j
import pytest
from acl_machine import Policy, Refused

OPEN_TO_ALL = j.protected(j.allow(j.EVERYONE, j.FULL))
NULL_DACL = j.Descriptor(None)
NO_WRITE_DAC = j.protected(j.allow(j.USER, j.MODIFY), owner=j.STRANGER)
NO_ACCESS = j.protected(j.allow(j.STRANGER, j.FULL), owner=j.STRANGER)


def test_names_are_reserved_until_the_last_run_ends(machine, driver, work):
    policy = Policy(work, allow_git=True)
    machine.make(work / ".agents", True)
    other = machine.driver()
    token = driver.start(policy)
    other.start(replace(policy, elevated=False))
    driver.end()
    assert (work / ".git/commondir").read_text() == ".\n"
    assert not token.may_change(machine.get(work / ".codex"))
    other.end()
    assert not (work / ".codex").exists() and not (work / ".git/commondir").exists()
    assert (work / ".agents").is_dir(), "the user's own empty folder is no placeholder"


def test_a_placeholder_that_the_user_filled_stays(driver, work):
    driver.start(Policy(work, allow_git=True))
    (work / ".codex/config.toml").write_text("mine")
    (work / ".git/commondir").write_text("../../main\n")
    driver.end()
    driver.call("undo")
    assert (work / ".codex/config.toml").read_text() == "mine"
    assert (work / ".git/commondir").read_text() == "../../main\n"


def test_allow_git_ends_with_its_run(machine, driver, work):
    lax, strict = driver.run(Policy(work, allow_git=True)), driver.run(Policy(work))
    assert lax.may(machine.get(work / ".git/HEAD"), j.WRITE)
    assert not lax.may_change(machine.get(work / ".git/hooks/pre-commit"))
    for dropped in strict.restricting:
        fewer = strict._replace(restricting=tuple(set(strict.restricting) - {dropped}))
        assert not fewer.may_change(machine.get(work / ".git/HEAD"))


@pytest.mark.parametrize("lax", ["allow-git", "parent", "nested"])
@pytest.mark.parametrize("fate", ["ended", "killed", "overlapping", "forgotten"])
def test_a_warm_run_closes_what_another_run_could_make(machine, driver, work, lax, fate):
    policy, other = Policy(work), machine.driver()
    policies = {
        "allow-git": Policy(work, allow_git=True),
        "parent": Policy(work.parent),
        "nested": Policy(work / ".git/hooks"),
    }
    other.run(policies[lax])
    driver.run(policy)
    other.start(policies[lax])
    if fate == "overlapping":
        driver.run(policy)
    folder = work / (".git" if lax == "allow-git" else ".git/hooks")
    made = machine.make(folder / "made", False, OPEN_TO_ALL)
    if fate == "killed":
        other.close()
    else:
        other.end()
    if fate == "forgotten":
        (machine.state / "permissions.checked").unlink(missing_ok=True)
    assert not driver.run(policy).may_change(machine.get(made))
    machine.calls()
    driver.run(policy)
    assert not machine.touched(made), "it is warm again"


@pytest.mark.parametrize(
    "damage",
    [
        lambda _: b"",
        lambda data: data.replace(b"writer", b"wr1ter"),
        lambda data: b"".join(data.splitlines(keepends=True)[:2]),
    ],
    ids=["empty", "garbled", "cut at a line"],
)
def test_a_damaged_list_of_checks_hides_no_run_that_is_going(machine, driver, work, damage):
    policy, other, record = Policy(work), machine.driver(), machine.state / "permissions.checked"
    driver.run(policy)
    other.start(Policy(work, allow_git=True))
    record.write_bytes(damage(record.read_bytes()))
    driver.run(policy)
    made = machine.make(work / ".git/made", False, OPEN_TO_ALL)
    other.close()
    assert not driver.run(policy).may_change(machine.get(made))
    machine.calls()
    driver.run(policy)
    assert not machine.touched(made), "it is warm again"


def test_runs_that_open_nothing_to_each_other_stay_warm(machine, driver, work):
    policies = [Policy(work), Policy(work, elevated=False), Policy(work / "src")]
    policies += [Policy(machine.make(work.parent / "other", True), extra=(work,))]
    for run, policy in enumerate(policies):
        driver.start(policy, run)
    machine.calls()
    other, record = machine.driver(), (machine.state / "permissions.checked").stat()
    for policy in policies:
        other.run(policy)
    assert not machine.touched(work / ".git/HEAD")
    assert (machine.state / "permissions.checked").stat().st_mtime_ns == record.st_mtime_ns


@pytest.mark.parametrize("elevated", [True, False])
@pytest.mark.parametrize("root", [".", "..", "src"])
def test_a_read_only_run_closes_what_a_command_left_open(machine, driver, work, elevated, root):
    temp = machine.make(machine.top / "temp", True)
    policy = Policy(work, elevated, read_only=True, own=(temp,))
    driver.run(policy)
    driver.run(Policy((work / root).resolve(), elevated))
    folder = machine.make(work / "src/made", True, OPEN_TO_ALL)
    file = machine.make(folder / "file", False, OPEN_TO_ALL)
    token = driver.run(policy)
    assert not token.may_change(machine.get(folder)) and not token.may_change(machine.get(file))
    assert not token.may_delete(machine.get(file), machine.get(folder))
    machine.calls()
    driver.run(policy)
    assert not machine.touched(file), "it is warm again"
    driver.call("undo")
    assert machine.get(file) == machine.get(folder) == OPEN_TO_ALL


def test_a_generic_right_that_a_root_hands_to_everyone_is_closed(machine, driver, work):
    machine.set(work, j.PROFILE.plus(j.allow(j.EVERYONE, j.GENERIC_WRITE, j.OI | j.CI | j.IO)))
    driver.run(Policy(work))
    visitor = driver.run(Policy(machine.make(work.parent / "other", True)))
    assert not visitor.may_change(j.inherit(machine.get(work), False, j.ACCOUNT))


def test_a_denied_folder_is_not_taken_at_its_word(machine, driver, work):
    other = machine.make(work.parent / "other", True)
    driver.run(Policy(other))
    deny_read = j.Ace(j.DENY, j.OI | j.CI, 0xD017F, j.GROUP)
    forged = j.PROFILE._replace(aces=(deny_read, *j.PROFILE.aces))
    key = machine.make(machine.make(other / "keys", True, forged) / "key", False, OPEN_TO_ALL)
    token = driver.start(Policy(work, deny_read=(key.parent,)))
    assert not token.may(machine.get(key), j.READ_DATA)


def test_a_chosen_dacl_does_not_free_a_folder_on_the_way(machine, driver, work):
    policy = Policy(work, git_folders=(machine.make(work / "lib/repo", True),))
    token = driver.run(policy)
    chosen = [j.allow(sid, j.FULL) for sid in (j.USER, j.GROUP, *token.restricting)]
    machine.set(work / "lib", j.protected(*chosen))
    driver.run(policy)
    for sid in token.restricting:
        for right in (j.DELETE, j.WRITE_DAC, j.WRITE_OWNER):
            assert not token._replace(restricting=(sid,)).may(machine.get(work / "lib"), right)


def test_a_replaced_git_folder_is_protected_without_another_walk(machine, driver, work):
    driver.run(Policy(work))
    shutil.rmtree(work / ".git")
    head = machine.make(work / ".git/HEAD")
    machine.calls()
    token = driver.run(Policy(work))
    assert not token.may_change(machine.get(head))
    assert not machine.touched(work / "src")


def test_hooks_that_are_moved_into_git_are_protected(machine, driver, work):
    driver.run(Policy(work))
    shutil.rmtree(work / ".git/hooks")
    (work / "src").rename(work / ".git/hooks")
    assert not driver.run(Policy(work)).may_change(machine.get(work / ".git/hooks/main.c"))


def test_a_moved_workspace_is_closed_to_its_successor_and_restored(machine, driver, work):
    before = list(machine.snapshot(work).values())
    driver.run(Policy(work))
    moved = work.rename(work.with_name("moved"))
    token = driver.run(Policy(machine.make(work, True)))
    assert not token.may_change(machine.get(moved / "src/main.c"))
    driver.call("undo")
    assert list(machine.snapshot(moved).values()) == before


def test_a_file_moved_from_the_temp_folder_stays_writable(machine, driver, work):
    policy = Policy(work, own=(machine.make(work.parent / "temp", True),))
    token = driver.run(policy)
    made = j.inherit(machine.get(policy.own[0]), False, j.ACCOUNT)
    assert driver.run(replace(policy, own=())).may(made, j.WRITE)
    visitor = driver.run(Policy(machine.make(work.parent / "other", True), extra=(work,)))
    assert token.may(made, j.WRITE) and not visitor.may_change(made)


def test_a_hard_link_whose_names_cannot_be_listed_is_withheld(machine, work):
    (work / "twin").hardlink_to(work / "src/main.c")
    token = machine.driver(fail="FindFirstFileNameW").run(Policy(work))
    assert token.may(machine.get(work / "twin"), j.READ)
    assert not token.may_change(machine.get(work / "twin"))
    assert "hard links outside it: 2" in machine.messages()


def test_a_deny_of_reading_lasts_while_any_run_wants_it(machine, driver, work):
    secrets = machine.tree(work.parent / "secrets", "inner/key", "key", descriptor=j.DATA_DRIVE)
    before, other = machine.snapshot(secrets), machine.driver()
    driver.start(Policy(work, deny_read=(secrets,)))
    token = other.start(Policy(work, deny_read=(secrets / "inner",)))
    assert not token.may(machine.get(secrets / "key"), j.READ_DATA)
    with pytest.raises(Refused, match="still going has --deny-read"):
        other.start(Policy(secrets), run=1)
    driver.end()
    driver.run(Policy(work))
    assert token.may(machine.get(secrets / "key"), j.READ_DATA)
    assert not token.may(machine.get(secrets / "inner/key"), j.READ_DATA)
    other.end()
    driver.run(Policy(work))
    assert machine.snapshot(secrets) == before


def test_unelevated_refuses_to_deny_reading(driver, work):
    with pytest.raises(Refused, match="restricts only writing"):
        driver.run(Policy(work, elevated=False, deny_read=(work / "src",)))


@pytest.mark.parametrize(
    ("name", "descriptor", "message"),
    [
        ("z on exFAT", j.PROFILE, "exFAT, stores no permissions"),
        ("z theirs", NO_WRITE_DAC, r"\(WRITE_DAC\).*takeown"),
        ("z link", j.PROFILE, "has become a link"),
        ("z null", NULL_DACL, "null DACL.*icacls"),
    ],
    ids=["exFAT", "no WRITE_DAC", "link", "null DACL"],
)
def test_a_root_that_cannot_be_confined_changes_nothing(
    machine, driver, work, name, descriptor, message
):
    target = machine.make(work.parent / "target", True) if name == "z link" else None
    extra = machine.make(work.parent / name, True, descriptor, target=target)
    before = machine.snapshot(work.parent)
    with pytest.raises(Refused, match=f"{name}: .*{message}"):
        driver.run(Policy(work, extra=(extra,)))
    assert machine.snapshot(work.parent) == before


def test_a_network_share_is_refused_unopened(machine, driver, work):
    share = "\\\\127.0.0.1\\share\\work"
    request = {**Policy(work).request(), "roots": [{"path": share}], "workspace": share}
    with pytest.raises(Refused, match="network share"):
        driver.call("apply", **request)
    assert machine.calls() == []


@pytest.mark.parametrize(
    "descriptor", [NO_WRITE_DAC, NO_ACCESS, NULL_DACL], ids=["no WRITE_DAC", "no access", "null"]
)
def test_what_cannot_be_changed_is_fatal_only_where_protected(machine, driver, work, descriptor):
    plain = machine.make(work / "src/theirs", False, descriptor)
    driver.run(Policy(work))
    assert machine.get(plain) == descriptor
    assert ("theirs" in machine.messages()) == (descriptor != NULL_DACL)
    machine.make(work / ".git/hooks/theirs", False, descriptor)
    with pytest.raises(Refused, match=r"hooks\\theirs"):
        driver.run(Policy(work, allow_git=True))


def test_long_names_and_long_lists(machine, driver, work):
    crowded = j.PROFILE.plus(*(j.allow(f"S-1-5-21-1-2-3-{n}", j.READ) for n in range(300)))
    deep = machine.make(work.joinpath(*["ü" * 100] * 4, "trailing. "), False, crowded)
    assert driver.run(Policy(work)).may(machine.get(deep), j.WRITE)
    full = j.PROFILE.plus(*(j.allow(f"S-1-5-21-1-2-3-{n}", j.READ) for n in range(1816)))
    machine.set(deep, full)
    with pytest.raises(Refused, match="more than Windows stores"):
        driver.run(Policy(work, allow_git=True))


def test_describing_changes_nothing(machine, driver, work):
    policy = Policy(work, deny_read=(work / "src",), own=(work.parent / "absent",))
    before = machine.snapshot(work.parent)
    changes = "\n".join(driver.call("describe", **policy.request())["changes"])
    assert machine.snapshot(work.parent) == before and not machine.state.exists()
    sid = driver.call("apply", **replace(policy, own=()).request())["sids"][0]
    driver.end()
    assert f"Let {sid} and the sandbox accounts change {machine.win(work)} " in changes
    assert f"Deny {sid} changing {machine.win(work / '.git')}." in changes
    assert f"reading and changing {machine.win(work / 'src')}." in changes
    warm = driver.call("describe", **replace(policy, own=()).request())["changes"]
    assert warm == [
        f"Reserve the name {machine.win(work / name)} while the command runs."
        for name in (".agents", ".codex")
    ]


def test_uninstall_waits_for_no_run(machine, driver, work):
    driver.start(Policy(work))
    with pytest.raises(Refused, match="still running"):
        machine.driver().call("undo")


def test_what_a_command_made_is_the_users_after_uninstall(machine, driver, work):
    drive = machine.tree(work.parent / "server", "work/", descriptor=j.SERVER_DRIVE)
    plain = machine.get(drive / "work")
    driver.run(Policy(drive / "work"))
    made = machine.make(drive / "work/made", True, owner=j.ACCOUNT)
    driver.call("undo")
    assert machine.get(made).aces == j.inherit(plain, True, j.USER).aces


def test_reads_leave_out_credentials_and_what_is_readable(machine, driver, work):
    closed = [".ssh/id_ed25519", ".npmrc", "AppData/Local/Temp/x", ".config/gh/hosts.yml"]
    closed += ["AppData/Roaming/Microsoft/Protect/key"]
    opened = [".gitconfig", "Documents/a/b", ".config/git/config", "AppData/Roaming/npm/tool"]
    profile = machine.tree(work.parent / "profile", *closed, *opened)
    closed += [machine.make(profile / "Documents/key.pem", False, j.PROFILE)]
    closed += [machine.link(profile / ".ssh/id_ed25519", profile / "Documents/linked")]
    target = machine.tree(work.parent / "target", "x")
    machine.make(profile / "Recent", True, target=target)
    closed += [target, target / "x"]
    windows = machine.tree(work.parent / "Windows", "x", descriptor=j.SERVER_DRIVE)
    tools = machine.tree(work.parent / "Tools", "x")
    before = machine.snapshot(work.parent)
    request = {"group": j.GROUP, "profile": profile, "shared": [windows, tools, work / "absent"]}
    driver.call("allow_reads", **request)

    account = j.Token(j.ACCOUNT, (j.GROUP,))
    for path in [profile, tools / "x", *(profile / name for name in opened)]:
        assert account.may(machine.get(path), j.READ) and not account.may_change(machine.get(path))
    for path in [windows, *(profile / name for name in closed)]:
        assert machine.get(path) == before[path]
    assert not account.may(j.inherit(machine.get(profile), True), j.READ_DATA), "a later .aws"
    machine.calls()
    driver.call("allow_reads", **request)
    assert "NtSetSecurityObject" not in dict(machine.calls())
    driver.call("undo")
    assert machine.snapshot(work.parent) == before


def test_owner_only_folders_are_repaired(machine, driver, work):
    token = driver.start(Policy(work))
    theirs = machine.make(work / "src/theirs", True, j.OWNER_ONLY)
    driver.call("watch", places=[work])
    private = machine.make(work / "tmp1", True, j.OWNER_ONLY._replace(owner=j.ACCOUNT))
    inner = machine.make(private / "file", owner=j.ACCOUNT)
    second = machine.make(work / "new/tmp2", True, j.OWNER_ONLY._replace(owner=j.ACCOUNT))
    assert not j.REAL_USER.may(machine.get(inner), j.DELETE)
    driver.call("repair", account=j.ACCOUNT)
    elsewhere = driver.start(Policy(machine.make(work.parent / "other", True)), run=1)
    for path in (private, inner, second):
        found = machine.get(path)
        assert j.REAL_USER.may(found, j.WRITE | j.DELETE) and token.may(found, j.WRITE)
        assert not elsewhere.may_change(found)
    assert machine.get(theirs) == j.OWNER_ONLY


def test_a_run_that_makes_no_folder_repairs_without_a_read(machine, driver, work):
    driver.call("watch", places=[work])
    machine.make(work / "file")
    driver.call("repair", account=j.ACCOUNT)
    assert machine.calls() == []


def test_doctor_finds_folders_open_to_everyone(machine, driver, work):
    open_to_all = j.PROFILE.plus(j.allow(j.EVERYONE, j.GENERIC_WRITE))
    found = [machine.make(work / "src/open", True, open_to_all)]
    found += [machine.make(work / "null", True, NULL_DACL)]
    machine.make(found[0] / "inner", True)
    machine.make(work / "a/b/too deep", True, open_to_all)
    machine.make(work / "denied", True, open_to_all.plus(j.Ace(j.DENY, 0, j.WRITE, j.EVERYONE)))
    machine.make(work / "users", True, j.DATA_DRIVE)
    answer = driver.call("find_open", places=[work, work / "absent"], depth=2, seconds=600)
    assert answer["whole"] and sorted(answer["found"]) == sorted(map(machine.win, found))
    assert not driver.call("find_open", places=[work], depth=2, seconds=0)["whole"]
