/* One look at every folder below some tops, without following a link. */
#ifndef SANDBOX_PLAN_SURVEY_H
#define SANDBOX_PLAN_SURVEY_H

#include "sandbox/plan/disk.h"
#include "sandbox/plan/path_map.h"

typedef struct {
    const char *path;
    size_t parent;                   /* its own index for a top */
    size_t first_child, child_count; /* the folders in it */
    DiskEntries entries;             /* as Disk.scan gives them */
    bool listed;                     /* if not, nothing is known of what it holds */
    bool in_packages;                /* it is, or lies in, a folder of installed packages */
} SurveyFolder;

/* A folder comes before those in it. */
typedef struct {
    SurveyFolder *items;
    size_t count;
} Survey;

/* `tops` are final. One that lies in another is met only once. With `unlock`, a folder that cannot
 * be listed is unlocked and tried again, unless it is in `spared`. */
Survey survey_take(Arena *arena, const Disk *disk, StrList tops, bool unlock,
                   const PathMap *spared);

/* The entry of that name in any letter case, or NULL. */
const DiskEntry *survey_entry(const SurveyFolder *folder, const char *name);
/* Quicker than path_join, which matters once for each folder in every run. */
char *survey_path(Arena *arena, const SurveyFolder *folder, const char *name);

/* Whether a folder of that name holds installed packages. */
bool survey_is_for_packages(const char *name);
/* Whether git would take it for a repository's folder, or would after a `git init` above it. */
bool survey_is_git_folder(const SurveyFolder *folder);

#endif
