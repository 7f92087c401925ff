#include "sandbox/acl/win/reads.h"

#include "common/path.h"
#include "common/win/file.h"
#include "sandbox/acl/plan_rules.h"
#include "sandbox/acl/win/apply.h"
#include "sandbox/acl/win/undo.h"
#include "sandbox/journal/win/journal_file.h"

/* What is gone, a link, private, or not ours to change is left as it is. */
static bool is_grantable(Arena *arena, const Rule *rule, bool *grantable, Error *error)
{
    Node node;
    Descriptor descriptor;
    bool read = node_open(rule->top, &node, error) && node_read(arena, &node, &descriptor, error);
    *grantable = read && !node.link && !rules_skip(rule, rule->top, &descriptor);
    node_close(&node);
    return read || node_is_gone(error) || node_is_refused(error) || node_is_elsewhere(error);
}

/* A folder that holds a credential store gets an entry that is not inherited, and its children are
 * taken one by one. So a store that is made later inherits nothing either. */
static bool allow_reads(AclStore *store, Rule rule, const char *path, Error *error)
{
    if (rules_within_any(path, rule.left_out))
        return true;
    bool grantable, by_child = rules_leads_to_any(path, rule.left_out) && file_is_folder(path);
    rule.kind = by_child ? RULE_LIST : RULE_READ;
    rule.top = path;
    if (!is_grantable(&store->arena, &rule, &grantable, error))
        return false;
    if (!grantable)
        return true;
    StrList names = {0};
    bool done = apply_path(store, &rule, path, error) &&
                (!by_child || file_list(&store->arena, path, &names, error));
    rule.spares_private = true;
    /* Files first: they are the tools' settings, and a folder can take minutes. */
    for (int folders = 0; folders < 2; folders++) {
        for (size_t i = 0; done && i < names.count; i++) {
            const char *child = path_join(&store->arena, path, names.items[i]);
            done = file_is_folder(child) != folders || allow_reads(store, rule, child, error);
        }
    }
    return done || node_is_gone(error) || node_is_refused(error);
}

bool reads_allow(AclStore *store, Rule rule, Error *error)
{
    return allow_reads(store, rule, rule.top, error);
}

bool reads_allow_profile(const char *state, const char *user, const char *group,
                         const char *profile, StrList shared, Error *error)
{
    AclStore store = {0};
    Arena *arena = &store.arena;
    Rule rule = {.user = user, .group = group};
    bool done = store_open(&store, state, LOCK_SHARED, error);
    for (size_t i = 0; done && i < shared.count; i++) {
        const char *path = file_final_path(arena, shared.items[i], error);
        done = !path || allow_reads(&store, rule, path, error);
    }
    const char *final = done ? file_final_path(arena, profile, error) : NULL;
    if (final) {
        rule.left_out = plan_rules_left_out(arena, final, store.folder);
        strlist_add(arena, &rule.inside, final);
    }
    done = final && allow_reads(&store, rule, final, error);
    store_close(&store);
    if (done)
        error_free(error);
    return done;
}

static bool is_exposed(Arena *arena, const Plan *plan, const char *group, const char *path)
{
    for (size_t i = 0; i < plan->roots.count; i++)
        if (path_is_within(path, plan->roots.items[i].path))
            return true;
    Node node;
    Descriptor descriptor;
    /* What the user cannot examine is no more open to the user's accounts. */
    bool exposed = node_open(path, &node, error_ignored()) &&
                   node_read(arena, &node, &descriptor, error_ignored()) &&
                   rules_is_readable(arena, &descriptor, group);
    node_close(&node);
    return exposed;
}

StrList reads_to_deny(Arena *arena, const Plan *plan, const char *group)
{
    StrList paths = {0};
    strlist_extend(arena, &paths, plan->deny_read);
    for (size_t i = 0; i < plan->secrets.count; i++)
        if (is_exposed(arena, plan, group, plan->secrets.items[i]))
            strlist_add_once(arena, &paths, plan->secrets.items[i]);
    return paths;
}

/* These lie in folders whose entry is not inherited, and are saved by being replaced. A tool that
 * finds its settings and cannot read them stops. */
static const char *const settings[] = {".gitconfig",
                                       ".gitignore_global",
                                       ".config\\git\\config",
                                       ".config\\git\\ignore",
                                       ".config\\git\\attributes",
                                       ".cargo\\config.toml",
                                       ".condarc",
                                       ".yarnrc",
                                       ".bashrc"};

bool reads_for_run(AclStore *store, const Plan *plan, const char *user, const char *group,
                   const char *account, Error *error)
{
    Arena *arena = &store->arena;
    Rule rule = {
        .user = user, .group = group, .deny_read = plan->deny_read, .spares_private = true};
    bool done = allow_reads(store, rule, path_join(arena, store->folder, READS_STAND_INS), error);
    rule.left_out = plan->secrets;
    for (size_t i = 0; done && plan->profile && i < COUNT_OF(settings); i++)
        done = allow_reads(store, rule, path_join(arena, plan->profile, settings[i]), error);
    rule = (Rule){.kind = RULE_READ, .user = user, .group = account, .for_one_run = true};
    /* Other runs' guards have copies of files that this run may be denied. */
    strlist_add(arena, &rule.left_out, path_join(arena, store->folder, PLAN_GUARDS));
    for (size_t i = 0; done && i < plan->allow_read.count; i++) {
        rule.top = plan->allow_read.items[i];
        done =
            rules_within_any(rule.top, rule.left_out) || apply_path(store, &rule, rule.top, error);
    }
    return done;
}

bool reads_take_back(AclStore *store, const char *account, Error *error)
{
    bool changed = false;
    for (size_t i = 0; i < store->journal.count; i++) {
        JournalRecord record = store->journal.items[i];
        StoredRule entry = store_entry(&store->arena, record);
        Rule rule = {.kind = RULE_UNDO_READ, .user = entry.user, .group = account};
        if (!entry.for_one_run || !str_equal(entry.group, account))
            continue;
        if (!undo_entry(store, &entry, rule, error) ||
            !journal_file_remove(store->journal_path, record, error))
            return false;
        changed = true;
    }
    return !changed || store_reload(store, error);
}
