/* A folder's entries as bytes, for the files in which a disk remembers what it has scanned. */
#ifndef SANDBOX_PLAN_WIN_PACKED_ENTRIES_H
#define SANDBOX_PLAN_WIN_PACKED_ENTRIES_H

#include "sandbox/plan/disk.h"

void packed_entries_add(Buffer *packed, const DiskEntry *entry);
bool packed_entries_are_sound(const char *packed, size_t size);
/* Appends sound entries. Their names point into `packed`, and their folders lie on `volume`. */
void packed_entries_read(Arena *arena, const char *packed, size_t size, unsigned volume,
                         DiskEntries *entries);

#endif
