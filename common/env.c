#include "common/env.h"

#include <string.h>

static bool is_named(const char *entry, const char *name)
{
    return str_starts_fold(entry, name) && entry[strlen(name)] == '=';
}

char *env_name(Arena *arena, const char *entry)
{
    return str_slice(arena, entry, *entry ? 1 + strcspn(entry + 1, "=") : 0);
}

const char *env_get(StrList env, const char *name)
{
    for (size_t i = 0; i < env.count; i++)
        if (is_named(env.items[i], name))
            return env.items[i] + strlen(name) + 1;
    return NULL;
}

void env_set(Arena *arena, StrList *env, const char *name, const char *value)
{
    StrList kept = {0};
    for (size_t i = 0; i < env->count; i++)
        if (!is_named(env->items[i], name))
            strlist_add(arena, &kept, env->items[i]);
    if (value)
        strlist_add(arena, &kept, str_format(arena, "%s=%s", name, value));
    *env = kept;
}
