/* What a volume's folders held at one place in its change journal, by their ids. */
#ifndef SANDBOX_PLAN_WIN_KNOWN_FOLDERS_H
#define SANDBOX_PLAN_WIN_KNOWN_FOLDERS_H

#include "sandbox/plan/disk.h"
#include "sandbox/plan/win/usn.h"

/* Starts as {0}. */
typedef struct {
    struct KnownFolder *slots;
    size_t count, capacity;
    UsnPlace place;
} KnownFolders;

void known_folders_add(Arena *arena, KnownFolders *known, uint64_t id, const DiskEntries *entries);
bool known_folders_get(Arena *arena, KnownFolders *known, DiskId id, DiskEntries *entries);
void known_folders_forget(KnownFolders *known, uint64_t id);
void known_folders_forget_all(KnownFolders *known);

/* Keeps those that were added or got since loading. */
void known_folders_save(const KnownFolders *known, const char *path);
/* False if the file is absent or damaged, or was saved before Windows last started. Since then
 * another system may have changed the volume, and a loss of power may have torn the file. */
bool known_folders_load(Arena *arena, KnownFolders *known, const char *path);

#endif
