#include "sandbox/plan/win/packed_entries.h"

#include <string.h>

/* An entry is its kind, a folder's id or another's DiskEntry.shared, and its name with a NUL. */
enum { HEAD = 1 + sizeof(uint64_t) };

void packed_entries_add(Buffer *packed, const DiskEntry *entry)
{
    buffer_char(packed, (char)entry->kind);
    buffer_bytes(packed, entry->kind == DISK_FOLDER ? &entry->id.number : &entry->shared,
                 sizeof(uint64_t));
    buffer_bytes(packed, entry->name, strlen(entry->name) + 1);
}

bool packed_entries_are_sound(const char *packed, size_t size)
{
    for (const char *at = packed, *end = at + size; at < end; at++)
        if (end - at <= HEAD + 1 || (unsigned char)*at > DISK_DEVICE ||
            !(at = memchr(at + HEAD, '\0', (size_t)(end - at - HEAD))))
            return false;
    return true;
}

void packed_entries_read(Arena *arena, const char *packed, size_t size, unsigned volume,
                         DiskEntries *entries)
{
    for (const char *at = packed; at < packed + size; at += HEAD + strlen(at + HEAD) + 1) {
        DiskEntry *entry = ARENA_PUSH(arena, entries);
        *entry = (DiskEntry){at + HEAD, (DiskKind)*at, .id.volume = volume};
        memcpy(entry->kind == DISK_FOLDER ? &entry->id.number : &entry->shared, at + 1,
               sizeof(uint64_t));
    }
}
