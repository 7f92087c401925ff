#include "sandbox/plan/win/own_folders.h"

#include "common/path.h"
#include "common/win/erase.h"
#include "common/win/file.h"

#define LOCK_SUFFIX ".lock"

/* NULL while another run holds it. It goes when its holder ends, however that happens. */
static HANDLE take_lock(Arena *arena, const char *temp)
{
    const char *path = str_format(arena, "%s" LOCK_SUFFIX, temp);
    HANDLE lock = CreateFileW(file_wide_path(arena, path), DELETE, 0, NULL, OPEN_ALWAYS,
                              FILE_FLAG_DELETE_ON_CLOSE | FILE_FLAG_OPEN_REPARSE_POINT, NULL);
    return lock == INVALID_HANDLE_VALUE ? NULL : lock;
}

/* What cannot be removed now is left to a later run. */
static void leave(Arena *arena, const char *temp, HANDLE lock)
{
    if (file_exists(temp) && !RemoveDirectoryW(file_wide_path(arena, temp)))
        erase(temp, error_ignored());
    system_close(&lock);
}

static bool sweep(Arena *arena, const char *folder, Error *error)
{
    StrList names;
    if (!file_list(arena, folder, &names, error))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        const char *temp = path_join(arena, folder, names.items[i]);
        HANDLE lock = str_ends(temp, LOCK_SUFFIX) ? NULL : take_lock(arena, temp);
        if (lock)
            leave(arena, temp, lock);
    }
    return true;
}

bool own_folders_make(Arena *arena, const Plan *plan, HANDLE *held, Error *error)
{
    const char *folder = path_parent(arena, plan->temp);
    if (!file_make_folders(path_join(arena, plan->state, PLAN_MEMORY), error) ||
        (plan->cache && !file_make_folders(plan->cache, error)))
        return false;
    for (size_t i = 0; i < plan->openings.count; i++)
        if (!plan->disk->kind(plan->openings.items[i]) &&
            !file_make_folders(plan->openings.items[i], error))
            return false;
    if (!file_make_folders(folder, error) || !sweep(arena, folder, error))
        return false;
    *held = take_lock(arena, plan->temp);
    return *held ? file_make_folders(plan->temp, error) : system_error(error, "lock", plan->temp);
}

void own_folders_leave(Arena *arena, const Plan *plan, HANDLE held)
{
    leave(arena, plan->temp, held);
}

bool own_folders_remove(Arena *arena, const char *state, Error *error)
{
    bool removed = erase(path_join(arena, state, PLAN_WORKSPACES), error);
    /* It stays if another back end still has something in it. */
    RemoveDirectoryW(file_wide_path(arena, state));
    return removed;
}
