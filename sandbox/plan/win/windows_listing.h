/* Opens and lists a folder by its exact name. */
#ifndef SANDBOX_PLAN_WIN_WINDOWS_LISTING_H
#define SANDBOX_PLAN_WIN_WINDOWS_LISTING_H

#include "common/win/system.h"
#include "sandbox/plan/disk.h"

/* The path with the \\?\ prefix. Without it Windows drops a name's last dot or space, and a command
 * could hide in such a folder. */
const char *windows_exact_path(Arena *arena, const char *path);

/* NULL if it may not be listed. */
HANDLE windows_listing_open(const char *folder);

/* As Disk.list if `all`, and else as Disk.scan. Unless `volume` is 0, each entry gets its id. */
bool windows_listing_read(Arena *arena, HANDLE folder, bool all, unsigned volume,
                          DiskEntries *entries);

#endif
