#include "sandbox/plan/win/known_folders.h"

#include "common/hash.h"
#include "common/win/file.h"
#include "sandbox/plan/win/packed_entries.h"

#include <string.h>

enum { FILE_VERSION = 1, MOST_FILE_BYTES = 1 << 28, FIRST_CAPACITY = 64 };

/* The file has a Header, and then each folder's Record and packed entries. */
typedef struct {
    uint64_t version, size, count;
    int64_t boot;
    UsnPlace place;
} Header;

typedef struct {
    uint64_t id; /* 0 in a free slot */
    uint32_t others, size;
} Record;

typedef struct KnownFolder {
    Record record;
    const char *packed; /* NULL once it is forgotten */
    bool used;
} KnownFolder;

/* The id's slot, or the free one where it would go. */
static KnownFolder *find(const KnownFolders *known, uint64_t id)
{
    for (size_t at = (size_t)(hash_more(0, &id, sizeof id) >> 32);; at++) {
        KnownFolder *slot = &known->slots[at & (known->capacity - 1)];
        if (!slot->record.id || slot->record.id == id)
            return slot;
    }
}

static void make_room(Arena *arena, KnownFolders *known, size_t count)
{
    const KnownFolders old = *known;
    if (2 * count < old.capacity)
        return;
    for (known->capacity = FIRST_CAPACITY; known->capacity <= 2 * count;)
        known->capacity *= 2;
    known->slots = ARENA_NEW(arena, KnownFolder, known->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].record.id)
            *find(known, old.slots[i].record.id) = old.slots[i];
}

static void put(Arena *arena, KnownFolders *known, KnownFolder folder)
{
    make_room(arena, known, known->count + 1);
    KnownFolder *slot = find(known, folder.record.id);
    known->count += !slot->record.id;
    if (folder.record.id)
        *slot = folder;
}

void known_folders_add(Arena *arena, KnownFolders *known, uint64_t id, const DiskEntries *entries)
{
    Buffer packed = {.arena = arena};
    for (size_t i = 0; i < entries->count; i++)
        packed_entries_add(&packed, &entries->items[i]);
    const Record record = {id, (uint32_t)entries->others, (uint32_t)packed.length};
    put(arena, known, (KnownFolder){record, buffer_text(&packed), .used = true});
}

bool known_folders_get(Arena *arena, KnownFolders *known, DiskId id, DiskEntries *entries)
{
    KnownFolder *folder = known->count ? find(known, id.number) : NULL;
    if (!folder || !folder->packed)
        return false;
    folder->used = true;
    *entries = (DiskEntries){.others = folder->record.others};
    packed_entries_read(arena, folder->packed, folder->record.size, id.volume, entries);
    return true;
}

void known_folders_forget(KnownFolders *known, uint64_t id)
{
    if (known->count)
        find(known, id)->packed = NULL;
}

void known_folders_forget_all(KnownFolders *known)
{
    if (known->count)
        memset(known->slots, 0, known->capacity * sizeof *known->slots);
    known->count = 0;
}

void known_folders_save(const KnownFolders *known, const char *path)
{
    Arena scratch = {0};
    Buffer out = {.arena = &scratch};
    Header header = {FILE_VERSION, .boot = system_boot_time(), .place = known->place};
    buffer_bytes(&out, &header, sizeof header);
    for (size_t i = 0; i < known->capacity; i++) {
        const KnownFolder *folder = &known->slots[i];
        if (!folder->packed || !folder->used)
            continue;
        buffer_bytes(&out, &folder->record, sizeof folder->record);
        buffer_bytes(&out, folder->packed, folder->record.size);
        header.count++;
    }
    header.size = out.length;
    memcpy(out.data, &header, sizeof header);
    file_replace_unflushed(path, out.data, out.length, error_ignored());
    arena_free(&scratch);
}

static bool read_folders(Arena *arena, KnownFolders *known, const char *at, const char *end)
{
    for (KnownFolder folder = {0}; at < end; at = folder.packed + folder.record.size) {
        if ((size_t)(end - at) < sizeof(Record))
            return false;
        memcpy(&folder.record, at, sizeof(Record));
        folder.packed = at + sizeof(Record);
        if (folder.record.size > end - folder.packed ||
            !packed_entries_are_sound(folder.packed, folder.record.size))
            return false;
        put(arena, known, folder);
    }
    return true;
}

bool known_folders_load(Arena *arena, KnownFolders *known, const char *path)
{
    Header header;
    KnownFolders read = {0};
    size_t size = 0;
    const char *data = file_read(arena, path, MOST_FILE_BYTES, &size, error_ignored());
    if (!data || size < sizeof header)
        return false;
    memcpy(&header, data, sizeof header);
    if (header.version != FILE_VERSION || header.size != size ||
        header.count > size / sizeof(Record) || !system_is_this_boot(header.boot))
        return false;
    make_room(arena, &read, header.count);
    if (!read_folders(arena, &read, data + sizeof header, data + size))
        return false;
    *known = read;
    known->place = header.place;
    return true;
}
