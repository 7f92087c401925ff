/* A policy, resolved once into the plain data that a back end enforces. Every path is final:
 * absolute, with backslashes and long names, and with the links in its existing part resolved. */
#ifndef SANDBOX_PLAN_PLAN_H
#define SANDBOX_PLAN_PLAN_H

#include "sandbox/plan/survey.h"
#include "sandbox/proxy/host_list.h"

/* The exit codes of `sbx run` that are not the command's. */
enum { SBX_EXIT_TIMEOUT = 124, SBX_EXIT_FAILURE, SBX_EXIT_CANNOT_RUN, SBX_EXIT_NOT_FOUND };

/* The two programs that lie beside sbx.exe. */
#define SETUP_PROGRAM "sbx-setup.exe"
#define RUNNER_PROGRAM "sbx-runner.exe"

/* The folder in `Plan.state` that holds every workspace's cache and temp folders. */
#define PLAN_WORKSPACES "workspaces"
/* The one that holds each run's guard, which has copies of small protected files. */
#define PLAN_GUARDS PLAN_WORKSPACES "\\guards"
/* What the disk remembers lies there too, since it has names from denied folders. */
#define PLAN_MEMORY PLAN_GUARDS "\\memory"

/* Git neither cleans nor stashes a folder that holds only this file, with this text. */
#define PLAN_FILLER_NAME ".gitignore"
#define PLAN_FILLER "*\n"

typedef enum { BACKEND_ELEVATED, BACKEND_UNELEVATED, BACKEND_WINE, BACKEND_COUNT } BackendKind;
typedef enum { NETWORK_OFFLINE, NETWORK_LOOPBACK, NETWORK_ONLINE } NetworkMode;

typedef enum {
    ROOT_WORKSPACE,
    ROOT_EXTRA,
    ROOT_CACHE, /* sbx's own folder, one per workspace, kept between runs */
    ROOT_TEMP,  /* sbx's own folder, one per workspace, that holds each run's `temp` */
} RootKind;

/* A folder that the command may write. One root may lie inside another; none is listed twice, is a
 * drive's root or a profile, or lies in a protected or denied path. */
typedef struct {
    const char *path;
    RootKind kind;
} PlanRoot;

typedef enum {
    /* A repository's folder. Listed always, but open to a run with `allow_git`. */
    PROTECTED_GIT,
    /* What makes git run programs: a `.git` file, and `hooks`, `config` and the like in a git
     * folder. Protected in every run. Listed also below a PROTECTED_GIT folder that is. */
    PROTECTED_GIT_CONTROL,
    /* `.codex` and `.agents`. */
    PROTECTED_AGENT,
    /* sbx's own settings and programs, where they lie inside a root. */
    PROTECTED_SBX,
    /* `.vscode`, `.claude` and the like: settings by which editors and other agents run programs.
     */
    PROTECTED_EDITOR,
    /* --deny-write. */
    PROTECTED_USER,
    /* A folder that cannot be listed. */
    PROTECTED_UNSEEN,
} ProtectedKind;

/* A path inside a root that the command may read, and may not change, remove, rename or create.
 * Nor may it rename a folder on the way from the root. Only `Plan.openings` in it are writable. */
typedef struct {
    const char *path;
    ProtectedKind kind;
    bool exists;    /* if not, its parent does, and the back end reserves the name */
    bool is_folder; /* what it is or, if absent, what it is reserved as */
    /* What a file that reserves the name must hold, or git would stop working. For a folder, the
     * text of the one file in it, PLAN_FILLER_NAME. NULL for neither. */
    const char *filler;
    bool is_link;     /* the link itself is meant; what it leads to is listed apart */
    const char *rule; /* why, as a clause for the user: "core.hooksPath in ... names it" */
} PlanProtected;

/* Which --allow-write paths open something that would be protected. */
typedef enum {
    RANK_DEFAULT, /* all that hold it or lie in it */
    RANK_DENIED,  /* those that lie strictly below it */
    RANK_FIRM,    /* none */
} DenialRank;

/* An absent path that is not reserved. What a command leaves there is set aside after the run, as
 * is what it leaves under any of the names in names.h. */
typedef struct {
    const char *path;
    const char *pattern; /* if set, this is about its matches below `path` */
    ProtectedKind kind;
    const char *rule;
    DenialRank rank;
} PlanSwept;

/* Why a path is unreadable. One that does not exist is not in `deny_read`. */
typedef struct {
    const char *path;
    bool exists;
    const char *rule;
} PlanDenial;

/* The repositories in the roots, and above them. */
typedef struct {
    StrList folders;
    StrList work_trees, tree_folders; /* for each work tree its git folder, or "" */
    /* Hook folders and programs that git looks for in any work tree: of one of these repositories,
     * and of every repository. */
    StrList programs, global_programs;
} PlanGit;

typedef struct {
    BackendKind backend;
    const char *workspace; /* a root, unless `read_only` */
    const char *folder;    /* where the command starts */
    bool read_only;        /* then ROOT_TEMP is the only root, and writable runs use another */
    bool allow_git;
    NetworkMode network;
    HostList hosts; /* what the proxy reaches, on top of `network` */
    /* For a back end to give a listener to. NULL with NETWORK_ONLINE, and outside `sbx run`. */
    struct Proxy *proxy;

    struct {
        PlanRoot *items;
        size_t count;
    } roots;
    /* A folder comes before what lies in it. */
    struct {
        PlanProtected *items;
        size_t count;
    } protected_paths;
    struct {
        PlanSwept *items;
        size_t count;
    } swept;
    StrList allow_write; /* neither protected nor swept, but for what --deny-write names in them */
    /* Folders inside protected ones, in which the command may write for the sake of `allow_write`.
     * It may not remove or rename them, and they may hold protected paths again. `sbx run` makes
     * those that are absent. */
    StrList openings;
    /* Folders that the user may not list, and that no back end could protect. */
    StrList unguarded;
    PlanGit git;
    const Disk *disk;
    Survey survey;  /* of the user's roots */
    StrList beside; /* the guards, as text, of the runs that were going before that was taken */

    struct {
        PlanDenial *items;
        size_t count;
    } denials;
    /* Files and folders that exist, and that the command may neither read nor write. */
    StrList deny_read;
    /* The credential stores that exist, less what the command needs and what `allow_read` names. */
    StrList secrets;
    StrList allow_read; /* what exists of --allow-read */

    const char *profile;  /* the user's */
    StrList no_roots;     /* folders that are refused as roots, as are all that hold them */
    StrList system_trees; /* and those in which nearly all is refused */
    StrList own_files;    /* each config.toml that was read, and sbx's programs */

    /* This run's own folder in ROOT_TEMP. `sbx run` makes it, ROOT_TEMP and ROOT_CACHE before it
     * calls the back end, and removes it afterwards. For `sbx plan` all three may be absent. */
    const char *temp;
    const char *cache; /* ROOT_CACHE, or NULL */
    /* %LOCALAPPDATA%\sbx, for a back end's per-user state. No root holds it. It may be absent. */
    const char *state;

    /* The command's whole environment: the caller's, with TEMP, the caches, git's safe.directory
     * and, offline, the proxy variables set, and then the environment flags applied. */
    StrList env;
    /* The first is the program's full path, which may be a batch file. Empty for `sbx plan`. */
    StrList command;
    /* The file of --report, or NULL. It exists, and the back end keeps the command from changing it
     * for as long as that lives, even if sbx is killed. */
    const char *report;
    unsigned timeout; /* seconds, or 0 for none */
} Plan;

/* Whether this run must be kept from changing the path. */
static inline bool plan_protects(const Plan *plan, const PlanProtected *path)
{
    return path->kind != PROTECTED_GIT || !plan->allow_git;
}

#endif
