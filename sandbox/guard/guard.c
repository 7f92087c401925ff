#include "sandbox/guard/guard.h"

#include "common/json_fields.h"
#include "common/path.h"

#include <string.h>

enum { LARGEST_KEPT_TEXT = 1 << 16 };

static void add_closed(Arena *arena, const Plan *plan, Guard *guard)
{
    const PathMap openings = path_map_of(arena, plan->openings);
    PathMap closed = {0}, unreadable = path_map_of(arena, plan->deny_read);
    for (size_t i = 0; i < plan->secrets.count; i++)
        path_map_add(arena, &unreadable, plan->secrets.items[i], 0);
    for (size_t i = 0; i < plan->protected_paths.count; i++) {
        const PlanProtected *each = &plan->protected_paths.items[i];
        if (!plan_protects(plan, each) || path_map_closing(&closed, &openings, each->path))
            continue;
        size_t size = 0;
        const char *text =
            each->is_folder || each->is_link || path_map_over(&unreadable, each->path)
                ? NULL
                : plan->disk->read(arena, each->path, LARGEST_KEPT_TEXT, &size, error_ignored());
        path_map_add(arena, &closed, each->path, 0);
        strlist_add(arena, &guard->closed, each->path);
        if (each->kind == PROTECTED_GIT)
            strlist_add(arena, &guard->git_data, each->path);
        strlist_add(arena, &guard->identities, plan->disk->identity(arena, each->path));
        strlist_add(arena, &guard->texts, text && strlen(text) == size ? text : "");
    }
}

static void add_hidden(Arena *arena, const Plan *plan, Guard *guard)
{
    const PathMap roots = path_map_of(arena, guard->roots);
    /* In a root, what appears under a denied name may be the command's own. */
    for (size_t i = 0; i < plan->denials.count; i++)
        if (plan->denials.items[i].exists || !path_map_over(&roots, plan->denials.items[i].path))
            strlist_add(arena, &guard->hidden, plan->denials.items[i].path);
    for (size_t i = 0; i < plan->secrets.count; i++)
        if (path_map_over(&roots, plan->secrets.items[i]))
            strlist_add(arena, &guard->hidden, plan->secrets.items[i]);
    for (size_t i = 0; i < guard->hidden.count; i++)
        strlist_add(arena, &guard->hidden_identities,
                    plan->disk->identity(arena, guard->hidden.items[i]));
}

const char *guard_index(Arena *arena, const Disk *disk, const char *git_folder)
{
    return disk->identity(arena, path_join(arena, git_folder, "index"));
}

const char *guard_head(Arena *arena, const Disk *disk, const char *git_folder)
{
    return str_format(arena, "%s %s", disk->identity(arena, path_join(arena, git_folder, "HEAD")),
                      disk->identity(arena, path_join(arena, git_folder, "ORIG_HEAD")));
}

Guard guard_take(Arena *arena, const Plan *plan)
{
    Guard guard = {.state = plan->state,
                   .allowed = plan->allow_write,
                   .openings = plan->openings,
                   .unguarded = plan->unguarded,
                   .allow_git = plan->allow_git,
                   .git_folders = plan->git.folders,
                   .programs = plan->git.programs,
                   .global_programs = plan->git.global_programs,
                   .work_trees = plan->git.work_trees,
                   .tree_folders = plan->git.tree_folders};
    for (size_t i = 0; i < plan->roots.count; i++)
        if (plan->roots.items[i].kind <= ROOT_EXTRA)
            strlist_add(arena, &guard.roots, plan->roots.items[i].path);
    for (size_t i = 0; i < plan->swept.count; i++) {
        const PlanSwept *each = &plan->swept.items[i];
        strlist_add(arena, &guard.swept, each->path);
        strlist_add(arena, &guard.patterns, each->pattern ? each->pattern : "");
        strlist_add(arena, &guard.ranks, str_format(arena, "%d", each->rank));
    }
    for (size_t i = 0; i < guard.git_folders.count; i++) {
        const char *folder = guard.git_folders.items[i];
        strlist_add(arena, &guard.indexes, guard_index(arena, plan->disk, folder));
        strlist_add(arena, &guard.heads, guard_head(arena, plan->disk, folder));
    }
    for (size_t i = 0; i < plan->survey.count; i++)
        if (survey_is_git_folder(&plan->survey.items[i]))
            strlist_add(arena, &guard.evident, plan->survey.items[i].path);
    add_closed(arena, plan, &guard);
    add_hidden(arena, plan, &guard);
    return guard;
}

void guard_doubt(Arena *arena, Guard *guard, const Guard *other)
{
    const PathMap roots = path_map_of(arena, other->roots),
                  closed = path_map_of(arena, other->closed),
                  openings = path_map_of(arena, other->openings),
                  allowed = path_map_of(arena, other->allowed),
                  known = path_map_of(arena, other->git_folders);
    for (size_t i = 0; i < guard->git_folders.count; i++) {
        const char *path = guard->git_folders.items[i];
        const bool open = path_map_over(&roots, path) && !path_map_over(&allowed, path) &&
                          !path_map_closing(&closed, &openings, path);
        if ((open && !path_map_at(&known, path)) || strlist_has(other->doubted, path))
            strlist_add_once(arena, &guard->doubted, path);
    }
    for (size_t i = 0; i < guard->closed.count; i++) {
        const char *path = guard->closed.items[i];
        const PathSlot *over = path_map_closing(&closed, &openings, path);
        const bool same = over && (path[over->length] || str_equal(other->texts.items[over->value],
                                                                   guard->texts.items[i]));
        if (!same && path_map_over(&roots, path) && !path_map_over(&allowed, path))
            guard->texts.items[i] = "";
    }
}

const char *guard_find_lapse(const Guard *guard, const Disk *disk, size_t *next, size_t most)
{
    Arena scratch = {0};
    const char *lapsed = NULL;
    size_t count = guard->closed.count + guard->hidden.count;
    for (size_t i = 0; i < count && i < most && !lapsed; i++) {
        size_t at = (*next)++ % count;
        bool closed = at < guard->closed.count;
        at -= closed ? 0 : guard->closed.count;
        const char *path = (closed ? guard->closed : guard->hidden).items[at];
        const char *before = (closed ? guard->identities : guard->hidden_identities).items[at];
        lapsed = str_equal(disk->identity(&scratch, path), before) ? NULL : path;
    }
    arena_free(&scratch);
    return lapsed;
}

static const Field fields[] = {
    {FIELD(Guard, state, FIELD_TEXT), .required = true},
    {FIELD(Guard, roots, FIELD_TEXTS)},
    {FIELD(Guard, allowed, FIELD_TEXTS)},
    {FIELD(Guard, openings, FIELD_TEXTS)},
    {FIELD(Guard, unguarded, FIELD_TEXTS)},
    {FIELD(Guard, allow_git, FIELD_FLAG)},
    {FIELD(Guard, closed, FIELD_TEXTS)},
    {FIELD(Guard, identities, FIELD_TEXTS)},
    {FIELD(Guard, texts, FIELD_TEXTS)},
    {FIELD(Guard, git_data, FIELD_TEXTS)},
    {FIELD(Guard, swept, FIELD_TEXTS)},
    {FIELD(Guard, patterns, FIELD_TEXTS)},
    {FIELD(Guard, ranks, FIELD_TEXTS)},
    {FIELD(Guard, git_folders, FIELD_TEXTS)},
    {FIELD(Guard, indexes, FIELD_TEXTS)},
    {FIELD(Guard, heads, FIELD_TEXTS)},
    {FIELD(Guard, evident, FIELD_TEXTS)},
    {FIELD(Guard, doubted, FIELD_TEXTS)},
    {FIELD(Guard, programs, FIELD_TEXTS)},
    {FIELD(Guard, global_programs, FIELD_TEXTS)},
    {FIELD(Guard, work_trees, FIELD_TEXTS)},
    {FIELD(Guard, tree_folders, FIELD_TEXTS)},
    {0},
};

char *guard_print(Arena *arena, const Guard *guard)
{
    return json_finish(
        arena, json_add_fields(cJSON_CreateObject(), fields, guard, cJSON_CreateString), false);
}

static void copy_texts(Arena *arena, Guard *guard)
{
    guard->state = str_copy(arena, guard->state);
    for (const Field *field = fields; field->key; field++) {
        StrList *list = field->kind == FIELD_TEXTS ? (void *)((char *)guard + field->offset) : NULL;
        for (size_t i = 0; list && i < list->count; i++)
            list->items[i] = str_copy(arena, list->items[i]);
    }
}

bool guard_parse(Arena *arena, const char *file, const char *text, Guard *guard, Error *error)
{
    /* cJSON itself, which takes any bytes: a Linux path need not be UTF-8. */
    cJSON *root = cJSON_Parse(text);
    const Json json = {.arena = arena, .error = error, .file = file, .root = root};
    *guard = (Guard){0};
    bool whole = cJSON_IsObject(root) && json_read_fields(&json, root, fields, guard) &&
                 guard->state && guard->closed.count == guard->identities.count &&
                 guard->closed.count == guard->texts.count &&
                 guard->swept.count == guard->patterns.count &&
                 guard->swept.count == guard->ranks.count &&
                 guard->git_folders.count == guard->indexes.count &&
                 guard->git_folders.count == guard->heads.count &&
                 guard->work_trees.count == guard->tree_folders.count;
    if (whole)
        copy_texts(arena, guard);
    cJSON_Delete(root);
    return whole || error_set(error, "read", file, "it is damaged");
}
