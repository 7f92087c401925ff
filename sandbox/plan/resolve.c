#include "sandbox/plan/resolve.h"

#include "common/env.h"
#include "common/hash.h"
#include "common/path.h"
#include "sandbox/plan/environment.h"
#include "sandbox/plan/hide.h"
#include "sandbox/plan/protect.h"

#include <inttypes.h>

/* The final path of something that may not exist yet. */
static char *future_path(const Resolver *r, const char *path)
{
    const char *parent = path_parent(r->arena, path);
    if (!parent || r->disk->kind(path) != DISK_ABSENT)
        return r->disk->final_path(r->arena, path, r->error);
    parent = future_path(r, parent);
    return parent ? path_join(r->arena, parent, path_name(path)) : NULL;
}

static char *existing_path(const Resolver *r, const char *step, const char *given)
{
    const char *full = r->disk->full_path(r->arena, given);
    if (r->disk->kind(full) == DISK_ABSENT) {
        error_set(r->error, step, full, "it does not exist");
        return NULL;
    }
    char *final = r->disk->final_path(r->arena, full, r->error);
    if (final && r->disk->kind(final) != DISK_FOLDER) {
        error_set(r->error, step, full, "it is not a folder");
        return NULL;
    }
    return final;
}

/* The innermost entry decides. Letter case is ignored, as the system's variables are careless. */
static bool is_system_folder(const Resolver *r, const char *root)
{
    const SystemFolder *innermost = NULL;
    for (size_t i = 0; i < r->caller->system.count; i++) {
        const SystemFolder *each = &r->caller->system.items[i];
        if (path_is_within(each->path, root))
            return true;
        if (path_is_within(root, each->path) &&
            (!innermost || path_is_within(each->path, innermost->path)))
            innermost = each;
    }
    return innermost && innermost->scope == SYSTEM_TREE;
}

/* Why nothing may make this folder writable, or NULL. */
static const char *too_wide(const Resolver *r, const char *settings, const char *root)
{
    const char *parent = path_parent(r->arena, root);
    if (!parent)
        return "it is the root of a drive";
    for (size_t i = 0; i < r->profiles.count; i++) {
        const char *profile = r->profiles.items[i], *users = path_parent(r->arena, profile);
        bool sibling = str_equal_fold(parent, users) && str_equal_fold(path_name(parent), "Users");
        if (sibling || str_equal_fold(root, profile))
            return "it is a user's profile";
        if (path_is_within(profile, root))
            return "it holds a user's profile";
    }
    if (path_is_within(r->plan->state, root) || path_is_within(root, r->plan->state))
        return str_format(r->arena, "sbx keeps its own state in %s", r->plan->state);
    if (path_is_within(settings, root))
        return str_format(r->arena, "sbx keeps its settings in %s", settings);
    return is_system_folder(r, root) ? "it is a folder of the system" : NULL;
}

static bool add_root(Resolver *r, const char *settings, const char *path, RootKind kind)
{
    const char *reason = too_wide(r, settings, path);
    if (reason) {
        error_set(r->error, "allow writing in", path, "%s", reason);
        return error_remedy(r->error, "Choose a project's folder, or use --read-only.");
    }
    if (path_map_add(r->arena, &r->root_map, path, r->roots.count)) {
        strlist_add(r->arena, &r->roots, path);
        *ARENA_PUSH(r->arena, &r->plan->roots) = (PlanRoot){path, kind};
    }
    return true;
}

/* Outside the roots, the only way to allow writing in a folder is to make it one. */
static bool add_allowed(Resolver *r, const char *settings, StrList *spellings)
{
    PolicyPlaces places = resolver_places(r, r->policy->allow_write, false);
    for (size_t i = 0; i < places.count; i++) {
        const PolicyPlace place = places.items[i];
        Reach reach = resolver_follow(r, place.path);
        if (place.pattern)
            return error_set(r->error, "allow writing in", place.given, "a glob cannot be allowed");
        /* A link in a root may be a command's, so it is opened itself, and not followed. */
        const char *folder = path_parent(r->arena, place.path);
        if (folder && r->disk->kind(place.path) == DISK_LINK && reach.links.count &&
            path_map_over(&r->root_map, reach.links.items[0])) {
            strlist_add(r->arena, spellings, folder);
            reach = (Reach){.path = reach.links.items[0], .kind = DISK_LINK};
        } else {
            strlist_add(r->arena, spellings, place.path);
        }
        if (reach.path && path_map_over(&r->root_map, reach.path)) {
            strlist_add_once(r->arena, &r->plan->allow_write, reach_whole(r->arena, reach));
        } else if (reach.kind == DISK_FOLDER) {
            if (!add_root(r, settings, reach.path, ROOT_EXTRA))
                return false;
        } else if (reach.kind != DISK_ABSENT) {
            error_set(r->error, "allow writing in", place.path, "it is a file outside the roots");
            return error_remedy(r->error, "Name its folder.");
        }
    }
    return true;
}

/* An earlier command may have made a link in a root, to choose the next run's roots. */
static bool check_spellings(const Resolver *r, StrList spellings)
{
    for (size_t i = 0; i < spellings.count; i++) {
        StrList links = path_map_at(&r->root_map, spellings.items[i])
                            ? (StrList){0}
                            : resolver_follow(r, spellings.items[i]).links;
        for (size_t k = 0; k < links.count; k++) {
            if (!path_map_over(&r->root_map, links.items[k]))
                continue;
            error_set(r->error, "rely on", links.items[k],
                      "it is a link in a writable folder, which a command could point elsewhere");
            return error_remedy(r->error, "Use the folder itself in place of the link.");
        }
    }
    return true;
}

static bool add_user_roots(Resolver *r)
{
    const Policy *policy = r->policy;
    const char *settings = future_path(r, r->caller->settings);
    if (!settings || !add_root(r, settings, r->plan->workspace, ROOT_WORKSPACE))
        return false;
    StrList given = {0}, spellings = {0};
    for (size_t i = 0; i < policy->optional_roots.count; i++)
        if (r->disk->kind(r->disk->full_path(r->arena, policy->optional_roots.items[i])))
            strlist_add(r->arena, &given, policy->optional_roots.items[i]);
    strlist_extend(r->arena, &given, policy->writable_roots);
    for (size_t i = 0; i < given.count; i++) {
        const char *path = existing_path(r, "allow writing in", given.items[i]);
        if (!path || !add_root(r, settings, path, ROOT_EXTRA))
            return false;
        strlist_add(r->arena, &spellings, r->disk->full_path(r->arena, given.items[i]));
    }
    if (policy->workspace)
        strlist_add(r->arena, &spellings, r->disk->full_path(r->arena, policy->workspace));
    return add_allowed(r, settings, &spellings) && check_spellings(r, spellings);
}

static void add_own_roots(const Resolver *r, const char *run_id)
{
    Plan *plan = r->plan;
    const char *name = str_format(r->arena, "%016" PRIx64, hash_text(plan->workspace));
    const char *home = str_format(r->arena, "%s\\" PLAN_WORKSPACES "\\%s", plan->state, name);
    if (r->disk->recall)
        r->disk->recall(str_format(r->arena, "%s\\" PLAN_MEMORY "\\%s%s", plan->state, name,
                                   plan->read_only ? "-read-only" : ""));
    if (!plan->read_only) {
        plan->cache = path_join(r->arena, home, "cache");
        *ARENA_PUSH(r->arena, &plan->roots) = (PlanRoot){plan->cache, ROOT_CACHE};
    }
    const char *temp = path_join(r->arena, home, plan->read_only ? "temp-read-only" : "temp");
    *ARENA_PUSH(r->arena, &plan->roots) = (PlanRoot){temp, ROOT_TEMP};
    plan->temp = path_join(r->arena, temp, run_id);
}

static bool find_places(Resolver *r, const Policy *policy, const Caller *caller)
{
    Plan *plan = r->plan;
    for (size_t i = 0; i < caller->profiles.count; i++) {
        const char *profile = future_path(r, caller->profiles.items[i]);
        if (!profile)
            return false;
        strlist_add(r->arena, &r->profiles, profile);
        plan->profile = i ? plan->profile : profile;
    }
    strlist_extend(r->arena, &r->homes, r->profiles);
    const char *home = env_get(caller->env, "HOME");
    const Reach moved = home && reach_is_rooted(home) ? resolver_follow(r, home) : (Reach){0};
    if (moved.kind == DISK_FOLDER)
        strlist_add_once(r->arena, &r->homes, moved.path);
    strlist_extend(r->arena, &plan->no_roots, r->profiles);
    strlist_add(r->arena, &plan->no_roots, caller->state);
    strlist_add(r->arena, &plan->no_roots, caller->settings);
    for (size_t i = 0; i < caller->system.count; i++) {
        strlist_add(r->arena, &plan->no_roots, caller->system.items[i].path);
        if (caller->system.items[i].scope == SYSTEM_TREE)
            strlist_add(r->arena, &plan->system_trees, caller->system.items[i].path);
    }
    if (!(plan->state = future_path(r, caller->state)) ||
        !(plan->folder = plan->workspace = existing_path(r, "work in", caller->folder)))
        return false;
    if (policy->workspace && !(plan->workspace = existing_path(r, "work in", policy->workspace)))
        return false;
    if (!path_is_within(plan->folder, plan->workspace))
        plan->folder = plan->workspace;
    return true;
}

bool resolve_plan(Arena *arena, const Policy *policy, const Caller *caller, Plan *plan,
                  Error *error)
{
    *plan = (Plan){
        .backend = caller->backend,
        .read_only = policy->read_only,
        .allow_git = policy->allow_git,
        .network = policy->network          ? NETWORK_ONLINE
                   : policy->allow_loopback ? NETWORK_LOOPBACK
                                            : NETWORK_OFFLINE,
        .own_files = caller->own_files,
        .timeout = policy->timeout,
    };
    plan->disk = caller->disk;
    Resolver r = {arena, resolver_disk(arena, caller->disk), policy, caller, plan, .error = error};
    if (!resolver_check_globs(&r) ||
        !host_list_parse(arena, policy->allow_hosts, policy->deny_hosts, &plan->hosts, error))
        return false;
    if (!find_places(&r, policy, caller) || (!plan->read_only && !add_user_roots(&r)))
        return false;
    add_own_roots(&r, caller->run_id);
    /* A DLL planted beside sbx.exe would run unconfined, so its whole folder is protected. */
    StrList own_paths = {0}, links = {0};
    strlist_extend(arena, &own_paths, caller->own_files);
    strlist_add(arena, &own_paths, caller->program_folder);
    if (!hide_paths(&r, &links) || !protect_roots(&r, own_paths, links))
        return false;
    plan->env = environment_for(arena, plan, policy, caller->env);
    return true;
}
