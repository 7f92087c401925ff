/* Under Wine only: the Unix system underneath. */
#ifndef COMMON_WIN_UNIX_H
#define COMMON_WIN_UNIX_H

#include "common/win/system.h"

/* The Unix name of a path, or NULL if its folder does not exist. */
char *unix_path(Arena *arena, const char *path);
/* Runs a Unix program, named by its full path, and gives its exit status; negative if it did not
 * start. */
int unix_run(const char *const *arguments);

#endif
