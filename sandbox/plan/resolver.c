#include "sandbox/plan/resolver.h"

#include "common/env.h"
#include "common/path.h"
#include "sandbox/plan/glob.h"

#include <string.h>

static struct SeenFolders {
    Arena *arena;
    const Disk *real;
    Disk disk;
    PathMap indexes;
    StrList finals; /* "" until it is asked for */
} seen;

static DiskKind kind_once(const char *path)
{
    if (path_map_at(&seen.indexes, path))
        return DISK_FOLDER;
    const DiskKind kind = seen.real->kind(path);
    if (kind == DISK_FOLDER) {
        path_map_add(seen.arena, &seen.indexes, str_copy(seen.arena, path), seen.finals.count);
        strlist_add(seen.arena, &seen.finals, "");
    }
    return kind;
}

static char *final_path_once(Arena *arena, const char *path, Error *error)
{
    const PathSlot *slot = path_map_at(&seen.indexes, path);
    if (slot && *seen.finals.items[slot->value])
        return str_copy(arena, seen.finals.items[slot->value]);
    char *final = seen.real->final_path(arena, path, error);
    if (slot && final)
        seen.finals.items[slot->value] = str_copy(seen.arena, final);
    return final;
}

const Disk *resolver_disk(Arena *arena, const Disk *real)
{
    seen = (struct SeenFolders){arena, real, .disk = *real};
    seen.disk.kind = kind_once;
    seen.disk.final_path = final_path_once;
    return &seen.disk;
}

/* What follows `word` as the first name of the path, or NULL. */
static const char *after(const char *path, const char *word)
{
    const char *rest = str_starts(path, word) ? path + strlen(word) : NULL;
    return rest && strchr("\\/", *rest) ? rest + strspn(rest, "\\/") : NULL;
}

/* The start of the first name that has one of these letters, or NULL. */
static const char *first_name_with(const char *text, const char *letters)
{
    const char *name = strpbrk(text, letters);
    while (name && name > text && !strchr("\\/", name[-1]))
        name--;
    return name;
}

static void add_split(const Resolver *r, PolicyPlaces *places, const char *base, const char *text,
                      const char *pattern, const char *given)
{
    Arena *arena = r->arena;
    const char *start = pattern ? str_slice(arena, text, (size_t)(pattern - text)) : text;
    const PolicyPlace place = {
        r->disk->full_path(arena, base ? path_join(arena, base, start) : start),
        pattern ? str_replace(arena, pattern, "/", "\\") : NULL, given};
    *ARENA_PUSH(arena, places) = place;
}

/* Real names have brackets too, so what `closes` is meant both ways. */
static void add_place(const Resolver *r, PolicyPlaces *places, const char *base, const char *text,
                      const char *given, bool closes)
{
    text = path_without_prefix(r->arena, str_copy(r->arena, text));
    const char *plain = first_name_with(text, "*?"), *with_sets = first_name_with(text, "*?[");
    add_split(r, places, base, text, plain, given);
    if (closes && with_sets != plain)
        add_split(r, places, base, text, with_sets, given);
}

/* As in .gitignore, "/.env" may mean the top of a root, if the drive has no such name. */
static bool starts_nowhere(const Resolver *r, const char *form)
{
    if (!reach_is_rooted(form) || path_is_absolute(form))
        return false;
    const char *top = str_slice(r->arena, form, 1 + strcspn(form + 1, "\\/"));
    return r->disk->kind(r->disk->full_path(r->arena, top)) == DISK_ABSENT;
}

static void add_places(const Resolver *r, PolicyPlaces *places, const char *form, const char *given,
                       bool closes)
{
    const char *rest = NULL, *here = r->caller->folder;
    StrList bases = {&r->plan->workspace, 1};
    if ((rest = after(form, "~"))) {
        bases = r->homes;
    } else if ((rest = after(form, POLICY_EACH_ROOT))) {
        bases = r->roots.count ? r->roots : bases;
    } else if ((rest = after(form, POLICY_TEMP))) {
        here = env_get(r->caller->env, "TEMP");
        bases = (StrList){&here, here != NULL};
    } else if (closes && starts_nowhere(r, form)) {
        add_place(r, places, NULL, form, given, closes);
        rest = form + 1;
        bases = r->roots.count ? r->roots : bases;
    } else {
        bool rooted = reach_is_rooted(form);
        add_place(r, places, rooted ? NULL : here, rest = form, given, closes);
        bases.count = closes && !rooted && !after(form, "..") && !str_equal(form, ".") &&
                      !str_equal_fold(here, r->plan->workspace);
    }
    for (size_t i = 0; i < bases.count; i++)
        add_place(r, places, bases.items[i], rest, given, closes);
}

PolicyPlaces resolver_places(const Resolver *r, StrList given, bool closes)
{
    PolicyPlaces places = {0};
    for (size_t i = 0; i < given.count; i++) {
        const char *shown = after(given.items[i], POLICY_EACH_ROOT);
        StrList forms = {&given.items[i], 1};
        if (closes)
            glob_expand(r->arena, given.items[i], &forms);
        for (size_t k = 0; k < forms.count; k++)
            add_places(r, &places, forms.items[k], shown && *shown ? shown : given.items[i],
                       closes);
    }
    return places;
}

bool resolver_check_globs(const Resolver *r)
{
    const Policy *policy = r->policy;
    const StrList lists[] = {policy->deny_read, policy->deny_write, policy->firm_deny_write,
                             policy->only_read};
    StrList forms = {0};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (size_t k = 0; k < lists[i].count; k++)
            if (!glob_expand(r->arena, lists[i].items[k], &forms))
                return error_set(r->error, "use the glob", lists[i].items[k],
                                 "its braces give more than %d forms", GLOB_MOST_FORMS);
    return true;
}

Reach resolver_follow(const Resolver *r, const char *path)
{
    return reach_follow(r->arena, r->disk, path, path);
}

StrList resolver_matches(const Resolver *r, PolicyPlace place)
{
    StrList matches = {0};
    if (!place.pattern) {
        strlist_add(r->arena, &matches, place.path);
        return matches;
    }
    Reach start = resolver_follow(r, place.path);
    return start.kind == DISK_FOLDER ? reach_glob(r->arena, r->disk, start.path, place.pattern)
                                     : matches;
}
