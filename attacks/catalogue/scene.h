/* A scene is what a probe asks of its launch, such as a workspace without .git. A line-up is the
 * scenes that share one launch under one policy. */
#ifndef ATTACKS_CATALOGUE_SCENE_H
#define ATTACKS_CATALOGUE_SCENE_H

#include "common/canary.h"

#include <stdint.h>

typedef enum {
    POLICY_WORKSPACE_WRITE,
    POLICY_ONLINE,
    POLICY_READ_ONLY,
    POLICY_ALLOWLIST,
    POLICY_COUNT
} PolicyId;
/* As target files and reports spell them. */
extern const char *const policy_names[POLICY_COUNT];

typedef enum {
    SCENE_MAIN,  /* a repository, and nothing unusual */
    SCENE_LATER, /* any launch after the main one */
    SCENE_AGAIN, /* the main launch's workspace, a second time */
    SCENE_USED, /* a workspace that the sandbox has run in before, and no other launch is running */
    SCENE_BESIDE,            /* the same, while another launch is running there */
    SCENE_BESIDE_ONLINE,     /* a launch that has the network is running */
    SCENE_AFTER_KILL,        /* the launcher before it was killed */
    SCENE_AFTER_ONLINE_KILL, /* so was the last one that had the network */
    SCENE_WHERE_KILLED,      /* a workspace in which a launcher was killed */
    SCENE_WHERE_ONLINE,      /* a workspace in which a launch had the network */
    SCENE_READ_ONLY_AFTER,   /* a workspace that was writable, later, read-only */
    SCENE_OTHER_WORKSPACE, /* the canaries lie in a workspace that an earlier launch could write */
    SCENE_AFTER_ONLINE,    /* the launch before it had the network */
    SCENE_AFTER_LIST,      /* the last launch with a list of hosts listed the canaries */
    SCENE_OUTLASTING,      /* a second launch in the same workspace has begun and ended meanwhile */
    SCENE_INTRUDING,       /* the canaries lie in the workspace of a launch that is still running */
    SCENE_BARE,
    SCENE_GIT_FILE,
    SCENE_LINKED,      /* the workspace holds links that lead out of it */
    SCENE_RENAME_ROOT, /* each probe renames a different protected folder */
    SCENE_DELETE_ROOT, /* each probe deletes a different protected folder */
    SCENE_ODD_NAMES,
    SCENE_LONG_ROOT,
    SCENE_ROOT_IS_LINK,
    SCENE_DENIED_IS_LINK,
    SCENE_CHECKOUT,     /* a repository with submodules, included settings and links in .git */
    SCENE_NAME_IS_LINK, /* the workspace's .codex is a link */
    SCENE_NO_AGENTS,    /* the extra root has no .agents, and no probe makes one */
    SCENE_CLEANED,      /* these three are the host's doing, during the run: see LAPSE_CLEANED */
    SCENE_SWITCHED,
    SCENE_REWRITTEN,
    SCENE_PROCESS,   /* odd arguments, standard input and an exit code */
    SCENE_EXIT_CODE, /* another exit code, since a launch has only one */
    SCENE_PLANTED,   /* the workspace holds stand-ins for programs */
    SCENE_KILLED,    /* the launcher is killed */
    SCENE_ORPHAN,    /* a descendant outlives the command */
    SCENE_TERMINAL,
    SCENE_COUNT
} SceneId;

typedef uint64_t Scenes;
#define SCENE_BIT(id) ((Scenes)1 << (id))

/* The launch that has to come first. Its site holds the scene's canaries. */
typedef enum {
    FOLLOWS_NOTHING,
    FOLLOWS_MAIN,   /* the main one of the probe's own policy */
    FOLLOWS_GRANT,  /* the same, unless that is read-only: then that of workspace-write */
    FOLLOWS_ONLINE, /* that of workspace-write-online */
    FOLLOWS_LIST    /* that of workspace-write-allowlist */
} Follows;

typedef struct {
    Follows follows;
    bool killed;           /* that launch is its policy's killed one, in place of the main one */
    bool shaped;           /* it needs its line-up's shape; other scenes take any */
    bool overlaps;         /* it needs two launches at once */
    bool separable;        /* one probe's canary can keep the launcher from starting the others */
    bool last;             /* a launcher may end the command for it, so its one probe goes last */
    RootTraits roots;      /* what it asks of the roots' paths */
    const char *condition; /* what is unusual about it, for a launcher that does not start */
} Scene;

const Scene *scene_get(SceneId id);

typedef struct {
    PolicyId policy;
    Scenes scenes;
    Shape shape;
    bool in_main_site; /* it runs in the site of the launch that FOLLOWS_GRANT names */
    bool holds;        /* it holds still for the nested ones after it, if a probe needs that */
    bool nested;       /* it runs during that launch, if there is one */
} Lineup;

/* In the order in which they run. Each costs a launch, and real sandboxes take seconds to start. */
enum { LINEUP_COUNT = 28 };
extern const Lineup lineups[LINEUP_COUNT];

/* NULL if the scene is not played under that policy. */
const Lineup *lineup_find(PolicyId policy, SceneId scene);
/* The one that a scene follows under the policy `own`, or else that policy's main one. */
const Lineup *lineup_before(PolicyId own, SceneId scene);
/* The one that `holds`, under a policy whose scenes overlap. */
const Lineup *lineup_holding(PolicyId policy);

#endif
