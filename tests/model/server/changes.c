#include "server/changes.h"

#include "link.h"

#include <search.h>

typedef struct {
    uint64_t id, kept;
} KeptId;

/* Two trees, of File and of KeptId, each of which begins with its key. */
static void *files, *kept_ids;

static int by_id(const void *a, const void *b)
{
    uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

static void *find_or_add(void **tree, uint64_t id, size_t size)
{
    void **found = tsearch(&id, tree, by_id);
    if (!found)
        abort();
    if (*found == &id)
        *found = memcpy(allocate(size), &id, sizeof id);
    return *found;
}

/* Follows no link. */
static uint64_t file_id(int folder, const char *path, uint64_t inode)
{
    union {
        struct file_handle head;
        unsigned char room[sizeof(struct file_handle) + MAX_HANDLE_SZ];
    } handle = {.head.handle_bytes = MAX_HANDLE_SZ};
    const uint64_t mixer = 0x9E3779B97F4A7C15;
    uint64_t use = 0;
    struct statx facts;
    /* A handle holds the inode's generation. The time of birth is coarser, but more widely kept. */
    if (name_to_handle_at(folder, path, &handle.head, &(int){0}, 0) == 0)
        for (size_t i = 0; i < handle.head.handle_bytes; i++)
            use = (use + handle.room[sizeof handle.head + i]) * mixer;
    else if (statx(folder, path, AT_SYMLINK_NOFOLLOW, STATX_BTIME, &facts) == 0)
        use = ((uint64_t)facts.stx_btime.tv_sec << 32 | facts.stx_btime.tv_nsec) * mixer;
    return inode ^ (use >> INODE_BITS << INODE_BITS);
}

static uint64_t id_at(const char *path)
{
    struct stat facts;
    return lstat(path, &facts) == 0 ? file_id(AT_FDCWD, path, facts.st_ino) : 0;
}

static uint64_t unused_id(void)
{
    static uint64_t last = (uint64_t)1 << (INODE_BITS - 1);
    return ++last;
}

void changes_keep_id(const char *link, uint64_t id)
{
    ((KeptId *)find_or_add(&kept_ids, id_at(link), sizeof(KeptId)))->kept = id;
}

static uint64_t kept_id(uint64_t id)
{
    KeptId **found = tfind(&id, &kept_ids, by_id);
    return found ? (*found)->kept : id;
}

static File *hold(uint64_t id, bool is_folder)
{
    File *file = find_or_add(&files, id, sizeof *file);
    file->attributes = is_folder ? FILE_ATTRIBUTE_DIRECTORY : FILE_ATTRIBUTE_ARCHIVE;
    file->holds++;
    return file;
}

File *changes_hold(int folder, const char *path)
{
    struct stat facts;
    Link link;
    if (fstatat(folder, path, &facts, AT_SYMLINK_NOFOLLOW) != 0)
        return NULL;
    bool is_link = S_ISLNK(facts.st_mode) && link_read(folder, path, &link);
    uint64_t id = file_id(folder, path, facts.st_ino);
    File *file = is_link ? hold(kept_id(id), link.is_folder) : hold(id, S_ISDIR(facts.st_mode));
    file->attributes |= is_link ? FILE_ATTRIBUTE_REPARSE_POINT : 0;
    file->links = S_ISDIR(facts.st_mode) ? 1 : facts.st_nlink;
    return file;
}

File *changes_guess(bool is_folder)
{
    File *file = hold(unused_id(), is_folder);
    file->is_guess = true;
    return file;
}

void changes_release(File *file)
{
    if (file && !--file->holds) {
        tdelete(file, &files, by_id);
        free(file);
    }
}

Parent changes_parent(const char *path)
{
    return (Parent){id_at(path), journal_volume_of(path)};
}

Parent changes_parent_above(const char *path)
{
    char folder[PATH_MAX];
    const char *slash = strrchr(path, '/');
    snprintf(folder, sizeof folder, "%.*s", slash > path ? (int)(slash - path) : 1, path);
    return changes_parent(folder);
}

Parent changes_unknown_parent(Volume volume)
{
    return (Parent){unused_id(), volume};
}

static void record(File *file, Parent parent, uint32_t reasons)
{
    file->parent = parent;
    journal_write(file->id, parent, reasons, file->attributes);
}

void changes_finish(File *file)
{
    if (file->reasons && !file->opens) {
        record(file, file->parent, file->reasons | REASON_CLOSE);
        file->reasons = 0;
    }
}

void changes_note(File *file, Parent parent, uint32_t reason)
{
    if (!(file->reasons & reason))
        record(file, parent, file->reasons |= reason);
    changes_finish(file);
}

void changes_name_added(File *file, Parent parent)
{
    /* Linux makes a link in one step, and Windows in two. */
    uint32_t also = file->attributes & FILE_ATTRIBUTE_REPARSE_POINT ? REASON_REPARSE_POINT : 0;
    changes_note(file, parent,
                 file->names || file->links > 1 ? REASON_HARD_LINK : REASON_CREATE | also);
}

void changes_name_removed(File *file, Parent parent)
{
    file->links -= file->links > 0;
    uint32_t reason = file->names || file->links ? REASON_HARD_LINK : REASON_DELETE;
    /* A name that goes as its file is closed has only the closing record. */
    if (!file->opens) {
        file->reasons |= reason;
        file->parent = parent;
    }
    changes_note(file, parent, reason);
}

/* The old name's reason is the one that does not accumulate. */
void changes_renamed(File *file, Parent from, Parent to)
{
    file->reasons &= ~REASON_NEW_NAME;
    record(file, from, file->reasons | REASON_OLD_NAME);
    changes_note(file, to, REASON_NEW_NAME);
}
