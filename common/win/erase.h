/* Removes a tree that a hostile program may have rearranged. */
#ifndef COMMON_WIN_ERASE_H
#define COMMON_WIN_ERASE_H

#include "common/error.h"

/* A link is removed, never followed, and a file with another name is not altered. A path that is
 * already gone is a success. */
bool erase(const char *path, Error *error);

/* The way that `erase` takes on Windows. Wine's own calls follow Unix links without showing them,
 * so there it has rm do the work. */
bool erase_by_handles(const char *path, Error *error);

#endif
