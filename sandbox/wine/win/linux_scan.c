#include "sandbox/wine/win/linux_scan.h"

#include "common/hash.h"
#include "common/win/file.h"
#include "sandbox/wine/win/linux.h"
#include "sandbox/wine/win/linux_paths.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    MEMORY_VERSION = 2,
    MOST_MEMORY_BYTES = 1 << 28,
    /* A folder may change again within one tick of its file system's clock. */
    QUIET_SECONDS = 2,
    /* Above this, a folder whose files have the names and inodes that they had is not examined
     * again. Reserved names change a root in every run. */
    MANY_FILES = 1000,
    /* An entry is its kind, DiskEntry.shared, and its name with a NUL. */
    ENTRY_HEAD = 1 + sizeof(uint64_t),
};

/* What is remembered of a folder. In the file, its entries follow it. */
typedef struct {
    uint64_t device, inode;
    LinuxTime changed;
    uint64_t digest, others;         /* of its files' names and inodes; as in DiskEntries */
    uint32_t rest_bytes, file_bytes; /* the entries that always count, then other shared files */
} FolderRecord;

typedef struct {
    FolderRecord record;
    const char *entries;
    size_t index; /* in `memory.known` */
} Folder;

/* struct linux_dirent64 */
typedef struct {
    uint64_t inode, offset;
    uint16_t size;
    uint8_t type;
    char name[];
} Dirent;

static struct {
    Arena arena;
    const char *file, *data;
    size_t size;
    struct {
        Folder *items;
        size_t count;
    } known;        /* in the order of the last run's scans */
    Folder *sorted; /* the same by identity, once a scan has left that order */
    size_t next;    /* the index in `known` of the likeliest folder to be scanned next */
    int64_t began;  /* when the scans began: under Wine each `time` costs two system calls */
    Buffer learned;
} memory = {.learned = {.arena = &memory.arena}};

static DiskKind kind_of_mode(unsigned mode)
{
    switch (mode & LINUX_S_IFMT) {
    case 0:
        return DISK_ABSENT;
    case LINUX_S_IFREG:
        return DISK_FILE;
    case LINUX_S_IFDIR:
        return DISK_FOLDER;
    case LINUX_S_IFLNK:
        return DISK_LINK;
    default:
        return DISK_DEVICE;
    }
}

DiskKind linux_scan_kind(const LinuxStat *stat)
{
    return kind_of_mode(stat->mode);
}

static uint64_t device_of(const LinuxStat *stat)
{
    return (uint64_t)stat->device_major << 32 | stat->device_minor;
}

uint64_t linux_scan_number(const LinuxStat *stat)
{
    const uint64_t device = device_of(stat);
    return stat->links > 1 ? (stat->inode ^ hash_more(0, &device, sizeof device)) | 1ULL << 63 : 0;
}

bool linux_scan_next(int fd, LinuxListing *listing)
{
    enum { TYPE_TO_MODE = 12 };
    do {
        if (listing->at >= listing->size) {
            listing->at = 0;
            listing->size = LINUX(NR_GETDENTS64, fd, listing->block, sizeof listing->block);
        }
        if (listing->size <= 0)
            return false;
        const Dirent *entry = (const void *)((const char *)listing->block + listing->at);
        listing->at += entry->size;
        listing->name = entry->name;
        listing->inode = entry->inode;
        listing->kind = kind_of_mode((unsigned)entry->type << TYPE_TO_MODE);
    } while (listing->name[0] == '.' && (!listing->name[1] || str_equal(listing->name, "..")));
    LinuxStat stat;
    if (!listing->kind && !linux_stat(fd, listing->name, &stat))
        listing->kind = linux_scan_kind(&stat);
    return true;
}

/* Negative if the folder cannot be both read and entered. */
static int open_folder(const char *path)
{
    LinuxStat stat;
    int fd = path ? LINUX(NR_OPEN, path, LINUX_O_DIRECTORY | LINUX_O_CLOEXEC) : -1;
    if (fd >= 0 && linux_stat(fd, ".", &stat) < 0)
        linux_close(&fd);
    return fd;
}

static LinuxListing *fresh_listing(void)
{
    static LinuxListing listing;
    listing.at = listing.size = 0;
    return &listing;
}

bool linux_scan_list(Arena *arena, const char *folder, DiskEntries *entries)
{
    LinuxListing *listing = fresh_listing();
    int fd = open_folder(linux_paths_from(arena, folder, error_ignored()));
    bool opened = fd >= 0;
    *entries = (DiskEntries){0};
    while (opened && linux_scan_next(fd, listing))
        *ARENA_PUSH(arena, entries) = (DiskEntry){
            linux_paths_escape(arena, str_copy(arena, listing->name)), listing->kind, 0};
    linux_close(&fd);
    return opened && !listing->size;
}

static int by_identity(const void *left, const void *right)
{
    const FolderRecord *a = left, *b = right;
    if (a->inode != b->inode)
        return a->inode < b->inode ? -1 : 1;
    return (a->device > b->device) - (a->device < b->device);
}

static bool are_entries(const char *at, size_t size)
{
    for (const char *end = at + size; at < end; at++)
        if (end - at <= ENTRY_HEAD + 1 || (unsigned char)*at > DISK_DEVICE ||
            !(at = memchr(at + ENTRY_HEAD, '\0', (size_t)(end - at - ENTRY_HEAD))))
            return false;
    return true;
}

/* The file ends with its version, so one that is cut short, damaged or another's is not used. */
void linux_scan_recall(const char *memory_file)
{
    memory.began = time(NULL);
    memory.file = str_copy(&memory.arena, memory_file);
    memory.data =
        file_read(&memory.arena, memory.file, MOST_MEMORY_BYTES, &memory.size, error_ignored());
    const char *data = memory.data;
    if (!data || !memory.size || data[memory.size - 1] != MEMORY_VERSION)
        return;
    size_t size = memory.size - 1;
    for (Folder folder; size >= sizeof(FolderRecord);) {
        memcpy(&folder.record, data, sizeof(FolderRecord));
        folder.entries = data + sizeof(FolderRecord);
        folder.index = memory.known.count;
        size_t whole = sizeof(FolderRecord) + folder.record.rest_bytes + folder.record.file_bytes;
        if (whole > size || !are_entries(folder.entries, folder.record.rest_bytes) ||
            !are_entries(folder.entries + folder.record.rest_bytes, folder.record.file_bytes))
            break;
        *ARENA_PUSH(&memory.arena, &memory.known) = folder;
        data += whole;
        size -= whole;
    }
    memory.known.count = size ? 0 : memory.known.count;
}

static const Folder *find_known(const Folder *folder)
{
    const size_t count = memory.known.count;
    if (!count)
        return NULL;
    const Folder *found = &memory.known.items[memory.next % count];
    if (by_identity(folder, found) != 0) {
        if (!memory.sorted) {
            memory.sorted = arena_copy(&memory.arena, memory.known.items, count * sizeof *found);
            qsort(memory.sorted, count, sizeof *found, by_identity);
        }
        found = bsearch(folder, memory.sorted, count, sizeof *found, by_identity);
    }
    memory.next = found ? found->index + 1 : memory.next;
    return found;
}

void linux_scan_remember(void)
{
    Buffer *learned = &memory.learned;
    buffer_char(learned, MEMORY_VERSION);
    /* Not by file_replace, whose flush would cost more than the scan. */
    const char *draft =
        str_format(&memory.arena, "%s.%s", memory.file, system_random_hex(&memory.arena, 4));
    if ((!memory.data || memory.size != learned->length ||
         memcmp(memory.data, learned->data, memory.size) != 0) &&
        !(file_write(draft, learned->data, learned->length, error_ignored()) &&
          MoveFileExW(file_wide_path(&memory.arena, draft),
                      file_wide_path(&memory.arena, memory.file), MOVEFILE_REPLACE_EXISTING)))
        DeleteFileW(file_wide_path(&memory.arena, draft));
    memory.file = NULL;
}

static void add_entry(Buffer *entries, const char *name, DiskKind kind, uint64_t shared)
{
    buffer_char(entries, (char)kind);
    buffer_bytes(entries, &shared, sizeof shared);
    name = linux_paths_escape(entries->arena, name);
    buffer_bytes(entries, name, strlen(name) + 1);
}

static bool add_files(int fd, Buffer names, Buffer *entries, uint64_t *others)
{
    for (size_t at = 0; at < names.length; at += strlen(names.data + at) + 1) {
        LinuxStat stat;
        const char *name = names.data + at;
        int result = linux_stat(fd, name, &stat);
        if (result < 0 && result != -LINUX_ENOENT)
            return false;
        if (stat.links > 1)
            add_entry(entries, name, DISK_FILE, linux_scan_number(&stat));
        else
            ++*others;
    }
    return true;
}

static bool examine(Arena *arena, const char *path, const Folder *before, Folder *folder)
{
    Arena scratch = {0};
    Buffer entries = {.arena = arena}, files = {.arena = &scratch};
    FolderRecord *record = &folder->record;
    LinuxListing *listing = fresh_listing();
    size_t count = 0;
    int fd = open_folder(path);
    while (fd >= 0 && linux_scan_next(fd, listing)) {
        /* These are never taken from the memory: a command could forge the digest. */
        if (listing->kind != DISK_FILE || disk_always_scans(listing->name)) {
            LinuxStat stat = {0};
            if (listing->kind == DISK_FILE)
                linux_stat(fd, listing->name, &stat);
            add_entry(&entries, listing->name, listing->kind, linux_scan_number(&stat));
            continue;
        }
        buffer_bytes(&files, listing->name, strlen(listing->name) + 1);
        record->digest += hash_text(listing->name) * (2 * listing->inode + 1);
        count++;
    }
    record->rest_bytes = (uint32_t)entries.length;
    bool same = count > MANY_FILES && before && before->record.digest == record->digest;
    if (same) {
        buffer_bytes(&entries, before->entries + before->record.rest_bytes,
                     before->record.file_bytes);
        record->others = before->record.others;
    }
    bool whole =
        fd >= 0 && !listing->size && (same || add_files(fd, files, &entries, &record->others));
    linux_close(&fd);
    arena_free(&scratch);
    record->file_bytes = (uint32_t)entries.length - record->rest_bytes;
    folder->entries = buffer_text(&entries);
    return whole;
}

bool linux_scan(Arena *arena, const char *folder, DiskEntries *entries)
{
    LinuxStat stat;
    const char *path = linux_paths_from(arena, folder, error_ignored());
    *entries = (DiskEntries){0};
    if (!path || linux_stat(LINUX_AT_FDCWD, path, &stat) || linux_scan_kind(&stat) != DISK_FOLDER)
        return false;
    Folder now = {
        .record = {.device = device_of(&stat), .inode = stat.inode, .changed = stat.changed}};
    const Folder *before = find_known(&now);
    if (before && !memcmp(&before->record.changed, &stat.changed, sizeof stat.changed))
        now = *before;
    else if (!examine(arena, path, before, &now))
        return false;
    size_t size = (size_t)now.record.rest_bytes + now.record.file_bytes;
    if (memory.file) {
        if (stat.changed.seconds + QUIET_SECONDS >= memory.began)
            now.record.changed = (LinuxTime){0};
        buffer_bytes(&memory.learned, &now.record, sizeof now.record);
        buffer_bytes(&memory.learned, now.entries, size);
    }
    entries->others = now.record.others;
    for (const char *at = now.entries; at < now.entries + size; at += strlen(at) + 1) {
        DiskEntry *entry = ARENA_PUSH(arena, entries);
        entry->kind = (DiskKind)*at;
        memcpy(&entry->shared, at + 1, sizeof entry->shared);
        entry->name = at += ENTRY_HEAD;
    }
    return true;
}
