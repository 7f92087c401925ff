/* Lets a survey list only the folders that the change journal names as changed. A folder's times
 * would not do, because on Windows a command can set them. Whenever the journal cannot vouch for a
 * volume, every folder there is listed. */
#ifndef SANDBOX_PLAN_WIN_WINDOWS_MEMORY_H
#define SANDBOX_PLAN_WIN_WINDOWS_MEMORY_H

#include "sandbox/plan/disk.h"

/* As in Disk. */
void windows_memory_recall(const char *state, const char *file);
bool windows_memory_scan(Arena *arena, const char *folder, const DiskId *listed,
                         DiskEntries *entries);
void windows_memory_keep_up(void);

#endif
