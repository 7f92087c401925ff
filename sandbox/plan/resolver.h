/* What the steps that resolve a plan share. */
#ifndef SANDBOX_PLAN_RESOLVER_H
#define SANDBOX_PLAN_RESOLVER_H

#include "sandbox/plan/policy.h"
#include "sandbox/plan/reach.h"

typedef enum {
    SYSTEM_TOP,   /* the folder may be no root, though one in it may */
    SYSTEM_TREE,  /* nor may anything in it */
    SYSTEM_SPARE, /* but for what lies in such a folder as this */
} SystemScope;

typedef struct {
    const char *path;
    SystemScope scope;
} SystemFolder;

/* Where and as whom sbx runs. Paths are absolute, and need not be final. */
typedef struct {
    const Disk *disk;
    BackendKind backend;
    const char *folder; /* the current one */
    StrList profiles;   /* the user's profile and, under Wine, the Linux home folder */
    const char *state, *settings, *program_folder;
    struct {
        SystemFolder *items;
        size_t count;
    } system;
    StrList git_configs; /* the user's and the system's, whether or not they exist */
    StrList own_files;   /* each config.toml that was read, and sbx's programs */
    const char *run_id;  /* names this run's temp folder */
    StrList env;
    StrList host_env; /* under Wine, Linux's: Wine renames or drops some variables */
} Caller;

typedef struct {
    Arena *arena;
    const Disk *disk;
    const Policy *policy;
    const Caller *caller;
    Plan *plan;
    StrList profiles; /* final */
    StrList homes;    /* those, and the folder in HOME, where git and ssh look instead */
    StrList roots;    /* the user's, and not sbx's own */
    PathMap root_map;
    Error *error;
} Resolver;

/* For Resolver.disk: it asks the real one about each folder only once, since the same few lie on
 * the way to most paths. It lasts until the next call. */
const Disk *resolver_disk(Arena *arena, const Disk *real);

/* A path or a glob of the policy, with its start made full. */
typedef struct {
    const char *path;
    const char *pattern; /* what to match below `path`, or NULL */
    const char *given;
} PolicyPlace;

typedef struct {
    PolicyPlace *items;
    size_t count;
} PolicyPlaces;

/* Refuses a glob of the policy that resolver_places could not expand in full. */
bool resolver_check_globs(const Resolver *r);
/* "~" stands for each profile. A relative path starts at the current folder and, if it `closes`
 * something, at the workspace too; only then do braces and a leading set make a glob. */
PolicyPlaces resolver_places(const Resolver *r, StrList given, bool closes);
/* The place itself, or what matches its pattern now. */
StrList resolver_matches(const Resolver *r, PolicyPlace place);
/* Follows a full path. */
Reach resolver_follow(const Resolver *r, const char *path);

#endif
