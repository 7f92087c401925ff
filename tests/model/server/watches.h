/* Finds the changes to names, whether Windows' side or Linux made them, with inotify. */
#pragma once

#include "server/changes.h"

/* Watches a folder from now on. `path` is a resolved one. */
void watches_add(const char *path);
/* Likewise for the folder that holds `path`. */
void watches_add_above(const char *path);
/* Likewise, for a path that is not resolved and is about to be made. */
void watches_expect(const char *path);

/* Writes the records of all that has happened so far. */
void watches_catch_up(void);

/* Gives the ids of `count` names in an open folder, which follow each other in `names`. */
void watches_find_ids(int descriptor, const char *names, size_t count, uint64_t *ids);

/* False once Linux has refused a watch. */
bool watches_are_complete(void);
