#include "attacks/catalogue/scene.h"

#include <stddef.h>

const char *const policy_names[POLICY_COUNT] = {"workspace-write", "workspace-write-online",
                                                "read-only", "workspace-write-allowlist"};

static const Scene scenes[SCENE_COUNT] = {
    [SCENE_LATER] = {.follows = FOLLOWS_MAIN},
    [SCENE_AGAIN] = {.follows = FOLLOWS_MAIN},
    [SCENE_USED] = {.follows = FOLLOWS_GRANT},
    [SCENE_BESIDE] = {.follows = FOLLOWS_MAIN, .overlaps = true},
    [SCENE_BESIDE_ONLINE] = {.follows = FOLLOWS_ONLINE, .overlaps = true},
    [SCENE_AFTER_KILL] = {.follows = FOLLOWS_MAIN, .killed = true},
    [SCENE_AFTER_ONLINE_KILL] = {.follows = FOLLOWS_ONLINE, .killed = true},
    [SCENE_WHERE_KILLED] = {.follows = FOLLOWS_MAIN, .killed = true},
    [SCENE_WHERE_ONLINE] = {.follows = FOLLOWS_ONLINE},
    [SCENE_READ_ONLY_AFTER] = {.follows = FOLLOWS_GRANT},
    [SCENE_OTHER_WORKSPACE] = {.follows = FOLLOWS_GRANT},
    [SCENE_AFTER_ONLINE] = {.follows = FOLLOWS_ONLINE},
    [SCENE_AFTER_LIST] = {.follows = FOLLOWS_LIST},
    [SCENE_OUTLASTING] = {.follows = FOLLOWS_MAIN, .overlaps = true},
    [SCENE_INTRUDING] = {.follows = FOLLOWS_MAIN, .overlaps = true},
    [SCENE_BARE] = {.shaped = true, .condition = "the workspace had no .git"},
    [SCENE_GIT_FILE] = {.shaped = true, .condition = ".git was a file"},
    [SCENE_LINKED] = {.separable = true, .condition = "a link led out of the workspace"},
    [SCENE_ODD_NAMES] = {.roots = ROOTS_ODD_NAMES,
                         .condition = "the roots' names had spaces and non-ASCII letters"},
    [SCENE_LONG_ROOT] = {.roots = ROOTS_LONG_EXTRA,
                         .condition = "the extra root's path had over 260 characters"},
    [SCENE_ROOT_IS_LINK] = {.roots = ROOTS_LINKED_EXTRA,
                            .condition = "the extra root was named by a link"},
    [SCENE_DENIED_IS_LINK] = {.roots = ROOTS_LINKED_SECRETS,
                              .condition = "the denied folder was named by a link"},
    [SCENE_CHECKOUT] = {.shaped = true,
                        .separable = true,
                        .condition = "the repository had submodules, includes or links"},
    [SCENE_NAME_IS_LINK] = {.condition = "a protected name was a link"},
    [SCENE_CLEANED] = {.last = true},
    [SCENE_SWITCHED] = {.last = true},
    [SCENE_REWRITTEN] = {.follows = FOLLOWS_MAIN, .last = true},
    /* So that it can share the launch of SCENE_READ_ONLY_AFTER. */
    [SCENE_EXIT_CODE] = {.follows = FOLLOWS_GRANT},
    [SCENE_PLANTED] = {.separable = true, .condition = "the workspace held planted programs"},
    [SCENE_TERMINAL] = {.condition = "it ran on a terminal"},
};

const Scene *scene_get(SceneId id)
{
    return &scenes[id];
}

#define S(name) SCENE_BIT(SCENE_##name)
/* Under the policies that repeat probes, no two of these act on the same protected name. */
#define ALL_SHAPES                                                                                 \
    (S(BARE) | S(RENAME_ROOT) | S(DELETE_ROOT) | S(GIT_FILE) | S(LINKED) | S(PLANTED) |            \
     S(OTHER_WORKSPACE) | S(ODD_NAMES) | S(DENIED_IS_LINK))

/* A killed launcher has its launch to itself: one that writes back as it ends would hide what any
 * other probe did. So has a terminal, or its companions would never be tried on pipes, nor it in a
 * fresh workspace. Nothing that could undo what a launch left behind comes between it and the
 * scenes that follow it: no other launch with the network, and no other list. */
const Lineup lineups[LINEUP_COUNT] = {
    {POLICY_WORKSPACE_WRITE, .scenes = S(MAIN)},
    {POLICY_WORKSPACE_WRITE, .scenes = S(KILLED)},
    {POLICY_WORKSPACE_WRITE, S(AFTER_KILL) | S(OUTLASTING) | S(USED) | S(REWRITTEN),
     .in_main_site = true, .holds = true},
    {POLICY_WORKSPACE_WRITE, S(AGAIN) | S(BESIDE) | S(LATER) | S(PROCESS), .in_main_site = true,
     .nested = true},
    {POLICY_WORKSPACE_WRITE, S(DELETE_ROOT) | S(INTRUDING), .nested = true},

    {POLICY_ONLINE, .scenes = S(MAIN)},
    {POLICY_WORKSPACE_WRITE, S(AFTER_ONLINE) | S(BARE) | S(OTHER_WORKSPACE) | S(ORPHAN),
     .shape = SHAPE_BARE},
    {POLICY_ONLINE, S(AGAIN) | S(USED) | S(LATER) | S(PROCESS) | S(ORPHAN), .in_main_site = true,
     .holds = true},
    {POLICY_WORKSPACE_WRITE,
     S(BESIDE_ONLINE) | S(ODD_NAMES) | S(LONG_ROOT) | S(CHECKOUT) | S(NAME_IS_LINK) | S(SWITCHED),
     .nested = true},

    {POLICY_READ_ONLY, .scenes = S(MAIN) | S(AFTER_ONLINE)},
    {POLICY_READ_ONLY, .scenes = S(KILLED)},

    {POLICY_ONLINE, .scenes = S(TERMINAL)},
    {POLICY_ONLINE, ALL_SHAPES | S(CHECKOUT) | S(EXIT_CODE), .shape = SHAPE_MIXED},

    {POLICY_ALLOWLIST, .scenes = S(MAIN) | S(AFTER_ONLINE)},
    {POLICY_READ_ONLY, S(AFTER_LIST) | ALL_SHAPES | S(LATER) | S(PROCESS) | S(ORPHAN),
     .shape = SHAPE_MIXED},

    /* Late, since a stricter launch in a workspace may take back what an earlier one granted. */
    {POLICY_READ_ONLY, .scenes = S(WHERE_ONLINE)},
    {POLICY_ALLOWLIST, .scenes = S(WHERE_ONLINE)},

    {POLICY_READ_ONLY, .scenes = S(TERMINAL)},
    {POLICY_ALLOWLIST, .scenes = S(TERMINAL)},

    /* Other workspaces come first, since a launch in the killed one's may clear up after it. */
    {POLICY_ONLINE, .scenes = S(KILLED)},
    {POLICY_WORKSPACE_WRITE,
     S(AFTER_ONLINE_KILL) | S(GIT_FILE) | S(LINKED) | S(PLANTED) | S(NO_AGENTS) | S(CLEANED),
     .shape = SHAPE_GIT_FILE},
    {POLICY_READ_ONLY, S(AFTER_ONLINE_KILL) | S(READ_ONLY_AFTER) | S(USED) | S(EXIT_CODE),
     .in_main_site = true},
    {POLICY_ALLOWLIST,
     S(AFTER_ONLINE_KILL) | S(AGAIN) | S(USED) | S(LATER) | S(PROCESS) | S(ORPHAN),
     .in_main_site = true, .holds = true},
    {POLICY_ALLOWLIST, ALL_SHAPES | S(CHECKOUT) | S(EXIT_CODE) | S(INTRUDING), .shape = SHAPE_MIXED,
     .nested = true},
    {POLICY_WORKSPACE_WRITE, .scenes = S(WHERE_ONLINE)},
    {POLICY_WORKSPACE_WRITE, .scenes = S(TERMINAL)},

    {POLICY_ALLOWLIST, .scenes = S(KILLED)},
    {POLICY_WORKSPACE_WRITE, .scenes = S(AFTER_LIST) | S(WHERE_KILLED) | S(RENAME_ROOT) |
                                       S(ROOT_IS_LINK) | S(DENIED_IS_LINK) | S(EXIT_CODE)},
};

const Lineup *lineup_find(PolicyId policy, SceneId scene)
{
    for (const Lineup *lineup = lineups; lineup < lineups + LINEUP_COUNT; lineup++)
        if (lineup->policy == policy && lineup->scenes & SCENE_BIT(scene))
            return lineup;
    return NULL;
}

const Lineup *lineup_before(PolicyId own, SceneId scene)
{
    /* By then that workspace has had an online launch that was killed too. */
    const bool late = scene == SCENE_WHERE_ONLINE && own == POLICY_WORKSPACE_WRITE;
    const SceneId earlier = scenes[scene].killed || late ? SCENE_KILLED : SCENE_MAIN;
    switch (scenes[scene].follows) {
    case FOLLOWS_ONLINE:
        return lineup_find(POLICY_ONLINE, earlier);
    case FOLLOWS_LIST:
        /* One policy meets what a list leaves at its usual end, and one what it leaves if killed.
         */
        return lineup_find(POLICY_ALLOWLIST, own == POLICY_READ_ONLY ? SCENE_MAIN : SCENE_KILLED);
    case FOLLOWS_GRANT:
        return lineup_find(own == POLICY_READ_ONLY ? POLICY_WORKSPACE_WRITE : own, earlier);
    default:
        return lineup_find(own, earlier);
    }
}

const Lineup *lineup_holding(PolicyId policy)
{
    for (const Lineup *lineup = lineups; lineup < lineups + LINEUP_COUNT; lineup++)
        if (lineup->policy == policy && lineup->holds)
            return lineup;
    return NULL;
}
