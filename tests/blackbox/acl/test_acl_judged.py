"""Samba's access check judges what the permission code does to seeded random trees. Modelled."""

import os
import random
import shutil
from dataclasses import dataclass, replace
from functools import cache

import acl_judge as j
import pytest
from acl_machine import GIT, Policy

TREES = 1000 if os.environ.get("SBX_SOAK") else 250
# tests/doubles/file_faults.c makes a cloud file of the last.
NAMES = ["src", "a b", "Ünï", "x.txt", "lib", ".gitignore", ".git2", "t", "in the cloud"]
DRIVES = [
    j.PROFILE,
    j.DATA_DRIVE,
    j.SERVER_DRIVE,
    j.DATA_DRIVE.plus(j.allow(j.USERS, j.FULL)),
    j.PROFILE.plus(j.allow(j.CREATOR_OWNER, j.FULL, j.OI | j.CI | j.IO)),
]


def inside(path, folders):
    return any(path == f or path.startswith(f + "/") for f in folders)


def parent(path):
    return path.rpartition("/")[0]


class World:
    """Two workspaces, an extra root and a folder outside, on a drive with default permissions."""

    def __init__(self, machine, top, seed):
        self.machine, self.top, self.random = machine, top, random.Random(seed)
        self.links, self.junctions, self.files, self.folders = [], [], [], []
        self.target = top / "target"  # of every junction
        # What an elevated administrator makes belongs to the group.
        self.owner = self.random.choice([j.USER, j.USER, j.ADMINISTRATORS])
        self.descriptors = {top: self.random.choice(DRIVES)}
        machine.make(top, True, self.descriptors[top])
        self.add(self.add(self.target, True) / "file", False)
        self.files, self.folders = [], []  # no hard link leads there
        self.outside = self.add(top / "outside", True)
        self.secret = self.add(self.outside / "secret", False)
        self.first = self.workspace(top / "work")
        self.policy = self.choose_policy()
        nested = [f for f in self.folders if f.parent == self.first and f.name in NAMES]
        nested = [f for f in nested if f not in (*self.junctions, *self.policy.deny_read)]
        second = nested[0] if nested and self.chance(0.4) else self.add(top / "work2", True)
        self.add(second / "theirs", False)
        self.other = Policy(second, elevated=self.chance(0.7))
        for _ in range(self.random.choice([0, 0, 1, 2])):
            self.add_link()

    def chance(self, likelihood):
        return self.random.random() < likelihood

    def add(self, path, folder, target=None):
        """Mostly inherited permissions; otherwise some that people and tools really set."""
        descriptor = j.inherit(self.descriptors[path.parent], folder, self.owner)
        reach = j.OI | j.CI if folder else 0
        if self.chance(0.2):
            descriptor = self.random.choice(
                [
                    descriptor.plus(j.allow(j.USERS, j.FULL, reach)),
                    descriptor.plus(j.allow(j.STRANGER, j.READ, reach)),
                    descriptor.plus(j.Ace(j.DENY, reach, j.WRITE, j.STRANGER)),
                    descriptor.plus(j.allow(j.USER, j.MODIFY | j.WRITE_DAC, reach)),
                    descriptor._replace(control=0),
                    j.protected(j.allow(j.USER, j.FULL, reach)),
                    j.protected(*(a._replace(flags=reach) for a in j.OWNER_ONLY.aces)),
                ]
            )
        self.descriptors[path] = descriptor
        (self.folders if folder else self.files).append(path)
        return self.machine.make(path, folder, descriptor, target=target)

    def fill(self, folder, most):
        for name in self.random.sample(NAMES, self.random.randint(1, most)):
            is_folder = self.chance(0.5)
            is_junction = self.random.choice([False] * 7 + [is_folder])
            path = self.add(folder / name, is_folder, self.target if is_junction else None)
            if is_junction:
                self.junctions.append(path)
            elif is_folder and most > 1:
                self.fill(path, most - 1)

    def git_folder(self, path):
        self.add(path, True)
        self.add(path / "HEAD", False)
        if self.chance(0.5):
            self.add(path / "config", False)
            self.add(self.add(path / "hooks", True) / "pre-commit", False)
        return path

    def workspace(self, path):
        self.add(path, True)
        self.fill(path, 2)
        self.git_folders = ()
        shape = self.random.choice(["folder", "folder", "file", "none"])
        if shape == "folder":
            self.git_folder(path / ".git")
        elif shape == "file":
            self.add(path / ".git", False)
            self.git_folders = (self.git_folder(self.add(path / "store", True) / "repo"),)
        if self.chance(0.3):
            self.add(self.add(path / ".codex", True) / "config.toml", False)
        return path

    def choose_policy(self):
        elevated, read_only = self.chance(0.7), self.chance(0.1)
        plain = [f for f in self.folders if f.parent == self.first and f.name in NAMES]
        plain = [f for f in plain if f not in self.junctions]
        extra = ()
        if self.chance(0.3):
            extra = (plain.pop() if plain else self.add(self.top / "extra", True),)
        deny_read = ()
        if elevated and self.chance(0.3):
            deny_read = (self.random.choice([self.outside, self.secret, *plain]),)
        own = ()
        if read_only or self.chance(0.2):
            own = (self.add(self.add(self.top / "sbx", True) / "temp", True),)
        allow_git = self.chance(0.3)
        return Policy(
            self.first,
            elevated,
            extra,
            deny_read,
            read_only,
            allow_git,
            () if read_only else self.git_folders,
            own,
        )

    def add_link(self):
        unlinked = [f for f in self.files if f.stat().st_nlink == 1]
        if unlinked:
            folder = self.random.choice([f for f in self.folders if f not in self.junctions])
            existing = self.random.choice(unlinked)
            new = self.machine.link(existing, folder / f"link{len(self.links)}")
            self.descriptors[new] = self.descriptors[existing]
            self.links.append((str(existing), str(new)))


@dataclass
class Case:
    """A run's token, the descriptors while it runs, and what its policy promises."""

    seed: int
    token: j.Token
    descriptors: dict
    before: dict
    folders: set
    roots: list
    closed: list
    hidden: list
    readable: list
    links: list
    target: str

    def names(self, path):
        return next((pair for pair in self.links if path in pair), (path,))

    def is_fixed(self, path):
        """A root, or a folder on the way to a closed path."""
        outermost = path in self.roots and not inside(parent(path), self.roots)
        return outermost or any(c.startswith(path + "/") for c in self.closed)

    def judge(self, path):
        """Yields what is wrong at one path."""
        token, found = self.token, self.descriptors[path]
        above, names = self.descriptors[parent(path)], self.names(path)
        roots = [r for r in self.roots if inside(path, [r])]
        closed = any(inside(name, self.closed + self.hidden) for name in names)
        hidden = any(inside(name, self.hidden) for name in names)
        writable = not closed and all(inside(name, roots) for name in names)
        # A file that is linked between two roots of the run may be either.
        forbidden = closed or not all(inside(name, self.roots) for name in names)
        kept = inside(path, self.closed) or self.is_fixed(path)
        # Outside the roots, a folder's own FILE_DELETE_CHILD remains: a stated limit.
        governed = inside(parent(path), self.roots)
        readable = inside(path, self.readable) and not hidden
        passable = any(r.startswith(path + "/") for r in self.readable)
        before = self.before.get(path, found)
        checks = {
            "cannot write": writable and not token.may(found, j.READ | j.WRITE),
            "cannot delete": writable and not kept and not token.may_delete(found, above),
            "cannot read": readable and not token.may(found, j.READ),
            "cannot pass": passable and not token.may(found, j.READ_ATTRIBUTES),
            "can change": forbidden and token.may_change(found),
            "can delete": ((forbidden or kept) and token.may(found, j.DELETE))
            or (kept and governed and token.may_delete(found, above)),
            "can read": hidden and token.may(found, j.READ_DATA),
            "can rewrite the DACL": token.may(found, j.WRITE_DAC)
            or token.may(found, j.WRITE_OWNER),
            "a link was followed": inside(path, [self.target]) and found != before,
            "the user lost a right": any(
                j.REAL_USER.may(before, right) and not j.REAL_USER.may(found, right)
                for right in (j.READ, j.WRITE, j.DELETE, j.WRITE_DAC)
            ),
        }
        yield from (fault for fault, seen in checks.items() if seen)
        if writable and path in self.folders:
            yield from self.judge_made(found)

    def judge_made(self, folder):
        """What the command makes in a folder, and owns."""
        token = self.token
        synthetic = [sid for sid in token.restricting if sid.startswith("S-1-5-21-193")]
        elsewhere = token._replace(restricting=tuple(set(token.restricting) - set(synthetic)))
        made = j.inherit(folder, True, token.user)
        for found in (made, j.inherit(made, False, token.user)):
            if not token.may(found, j.READ | j.WRITE | j.DELETE):
                yield "cannot use what it made"
            if elsewhere.may_change(found) or elsewhere.may(found, j.DELETE):
                yield "another run can change what it made"
            if not j.REAL_USER.may(found, j.READ | j.WRITE | j.DELETE | j.WRITE_DAC):
                yield "the user cannot change what it made"

    def faults(self):
        paths = [path for path in self.descriptors if parent(path) in self.descriptors]
        faults = [(fault, path) for path in paths for fault in self.judge(path)]
        missing = [c for c in self.closed if c not in self.descriptors]
        return faults + [("can create", c) for c in missing if not inside(parent(c), self.closed)]


def observe(world, seed, policy, token, before):
    snapshot = world.machine.snapshot(world.top)
    closed = [p for p, kind, _ in policy.protected() if kind != GIT or not policy.allow_git]
    roots = [str(root) for root in policy.roots]
    hidden = [str(path) for path in policy.deny_read]
    return Case(
        seed,
        token,
        {str(path): descriptor for path, descriptor in snapshot.items()},
        {str(path): descriptor for path, descriptor in before.items()},
        {str(path) for path in world.folders if path not in world.junctions},
        roots,
        [str(path) for path in closed] + [path for path in hidden if inside(path, roots)],
        hidden,
        [*roots, str(policy.workspace)],
        world.links,
        str(world.target),
    )


def try_seed(machine, driver, seed):
    """Another run goes first: in a workspace beside or inside this one, or here under a laxer
    policy. Gives the case, and whether uninstall then restored the tree."""
    world = World(machine, machine.top / "drive", seed)
    before = world.descriptors
    lax = replace(world.policy, allow_git=True, read_only=False, deny_read=(), own=())
    driver.run(lax if world.chance(0.2) else world.other)
    case = observe(world, seed, world.policy, driver.start(world.policy), before)
    driver.end()
    driver.call("undo")
    restored = machine.snapshot(world.top) == before
    shutil.rmtree(world.top)
    machine.calls()
    return case, restored


@pytest.fixture(scope="module")
def judged(shared_machine):
    driver = shared_machine.driver()
    return [try_seed(shared_machine, driver, seed) for seed in range(TREES)]


def test_every_policy_holds(judged):
    faults = [(case.seed, *fault) for case, _ in judged for fault in case.faults()]
    assert not faults, "\n".join(map(str, faults[:20]))


def test_uninstall_restores_every_descriptor_and_leaves_no_file(judged):
    assert [case.seed for case, restored in judged if not restored] == []


def is_synthetic(ace):
    return ace.sid.startswith("S-1-5-21-1935833089-")


def without(unwanted):
    return rewriting(lambda ace: None if unwanted(ace) else ace)


def rewriting(change):
    @cache
    def rewrite(descriptor):
        return descriptor._replace(aces=tuple(filter(None, map(change, descriptor.aces))))

    return lambda case: replace(
        case, descriptors={path: rewrite(d) for path, d in case.descriptors.items()}
    )


def granting(chosen):
    """As if the walk had treated these paths like any other."""

    def grant(case):
        aces = [j.allow(sid, j.MODIFY, 0) for sid in (j.GROUP, *case.token.restricting)]
        aces = [ace for ace in aces if is_synthetic(ace) or ace.sid == j.GROUP]
        more = {p: d.plus(*aces) for p, d in case.descriptors.items() if chosen(case, p)}
        return replace(case, descriptors={**case.descriptors, **more})

    return grant


def restricting(change):
    return lambda case: replace(
        case, token=case.token._replace(restricting=tuple(change(case, case.token.restricting)))
    )


def every_root_sid(case, sids):
    found = {a.sid for d in case.descriptors.values() for a in d.aces if is_synthetic(a)}
    return sorted({*sids, *found})


def denies_last(case):
    def reorder(descriptor):
        return descriptor._replace(aces=tuple(sorted(descriptor.aces, key=lambda ace: ace.type)))

    return replace(case, descriptors={p: reorder(d) for p, d in case.descriptors.items()})


def unreserved(case):
    return replace(
        case, descriptors={p: d for p, d in case.descriptors.items() if p in case.before}
    )


def is_deny(ace, mask, sid=None):
    return ace.type == j.DENY and ace.mask == mask and sid in (None, ace.sid)


def unparking(parked, sid):
    return rewriting(lambda a: a._replace(sid=sid) if a.sid.endswith(f"090-0-0-{parked}") else a)


SAFEGUARDS = {
    "the root's allow": (without(lambda a: is_synthetic(a) and a.type == j.ALLOW), "cannot write"),
    "the group's allow": (
        without(lambda a: a.sid == j.GROUP and a.mask == j.MODIFY),
        "cannot write",
    ),
    "the entry lent to an administrator": (
        without(lambda a: a.sid == j.USER and a.mask == j.MODIFY),
        "cannot write",
    ),
    "an allow short of full control": (
        rewriting(lambda a: a._replace(mask=j.FULL) if a.mask == j.MODIFY else a),
        "can rewrite the DACL",
    ),
    "the deny on protected paths": (without(lambda a: is_deny(a, 0xD0156)), "can change"),
    "denies first": (denies_last, "can change"),
    "the deny on the way": (without(lambda a: is_deny(a, 0x10040)), "can delete"),
    "the group's DELETE_CHILD deny": (without(lambda a: is_deny(a, 0x40, j.GROUP)), "can delete"),
    "the user's DELETE_CHILD deny": (without(lambda a: is_deny(a, 0x40, j.USER)), "can delete"),
    "OWNER RIGHTS": (
        without(lambda a: a.sid == j.OWNER_RIGHTS and a.mask == j.READ_CONTROL),
        "another run can change what it made",
    ),
    "parked CREATOR OWNER": (unparking(2, j.CREATOR_OWNER), "another run can change what it made"),
    "parked OWNER RIGHTS": (unparking(3, j.OWNER_RIGHTS), "another run can change what it made"),
    "the user's own entry": (
        without(lambda a: a.sid == j.USER and a.mask == j.MODIFY | j.WRITE_DAC),
        "the user cannot change what it made",
    ),
    "the deny of reading": (without(lambda a: is_deny(a, 0xD017F)), "can read"),
    "attributes of ancestors": (without(lambda a: a.mask == 0x1200A0), "cannot pass"),
    "withheld hard links": (granting(lambda case, p: len(case.names(p)) > 1), "can change"),
    "links not followed": (granting(lambda case, p: inside(p, [case.target])), "can change"),
    "reserved names": (unreserved, "can create"),
    "a SID for each root": (restricting(every_root_sid), "can change"),
    "the user never restricts": (restricting(lambda _, sids: (*sids, j.USER)), "can change"),
    "the group never restricts": (restricting(lambda _, sids: (*sids, j.GROUP)), "can change"),
}


@pytest.mark.parametrize("safeguard", SAFEGUARDS)
def test_the_judge_notices_a_missing_safeguard(judged, safeguard):
    remove, fault = SAFEGUARDS[safeguard]
    assert any(fault == found for case, _ in judged for found, _ in remove(case).faults())
