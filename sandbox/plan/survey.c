#include "sandbox/plan/survey.h"

#include "common/path.h"

#include <string.h>

enum { LONGEST_PATH = 3500 };

const DiskEntry *survey_entry(const SurveyFolder *folder, const char *name)
{
    const DiskEntry *found = NULL;
    for (size_t i = 0; i < folder->entries.count; i++) {
        const DiskEntry *entry = &folder->entries.items[i];
        if ((entry->name[0] | ' ') == (name[0] | ' ') && str_equal_fold(entry->name, name) &&
            (!found || str_equal(entry->name, name)))
            found = entry;
    }
    return found;
}

char *survey_path(Arena *arena, const SurveyFolder *folder, const char *name)
{
    size_t length = strlen(folder->path), rest = strlen(name) + 1;
    char *path = arena_alloc(arena, length + 1 + rest, 1);
    memcpy(path, folder->path, length + 1);
    length -= path[length - 1] == '\\';
    path[length] = '\\';
    memcpy(path + length + 1, name, rest);
    return path;
}

bool survey_is_git_folder(const SurveyFolder *folder)
{
    return str_equal_fold(path_name(folder->path), ".git") ||
           (survey_entry(folder, "HEAD") &&
            (survey_entry(folder, "commondir") ||
             (survey_entry(folder, "objects") && survey_entry(folder, "refs"))));
}

bool survey_is_for_packages(const char *name)
{
    return str_equal_fold(name, "node_modules") || str_equal_fold(name, "site-packages");
}

static void look(Arena *arena, const Disk *disk, SurveyFolder *folder, bool unlock,
                 const PathMap *spared)
{
    if (strlen(folder->path) > LONGEST_PATH)
        return;
    folder->listed = disk->scan(arena, folder->path, &folder->entries);
    if (!folder->listed && unlock && !path_map_over(spared, folder->path)) {
        disk->unlock(folder->path);
        folder->listed = disk->scan(arena, folder->path, &folder->entries);
    }
    if (!folder->listed) {
        folder->entries = (DiskEntries){0};
        folder->listed = disk->identity(arena, folder->path)[0] == '\0'; /* it has just gone */
    }
}

Survey survey_take(Arena *arena, const Disk *disk, StrList tops, bool unlock, const PathMap *spared)
{
    Survey survey = {0};
    const PathMap all = path_map_of(arena, tops);
    for (size_t i = 0; i < tops.count; i++) {
        const char *above = path_parent(arena, tops.items[i]);
        const SurveyFolder top = {.path = tops.items[i], .parent = survey.count};
        if (!above || !path_map_over(&all, above))
            *ARENA_PUSH(arena, &survey) = top;
    }
    for (size_t i = 0; i < survey.count; i++) {
        look(arena, disk, &survey.items[i], unlock, spared);
        const SurveyFolder folder = survey.items[i];
        size_t first = survey.count;
        for (size_t k = 0; k < folder.entries.count; k++) {
            const DiskEntry *entry = &folder.entries.items[k];
            if (entry->kind != DISK_FOLDER)
                continue;
            SurveyFolder child = {.path = survey_path(arena, &folder, entry->name), .parent = i};
            child.in_packages = (folder.in_packages || survey_is_for_packages(entry->name)) &&
                                !path_map_at(&all, child.path);
            *ARENA_PUSH(arena, &survey) = child;
        }
        survey.items[i].first_child = first;
        survey.items[i].child_count = survey.count - first;
    }
    return survey;
}
