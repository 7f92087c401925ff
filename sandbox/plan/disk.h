/* What resolving a plan, and the sweep after a run, ask of a file system. Paths are full. */
#ifndef SANDBOX_PLAN_DISK_H
#define SANDBOX_PLAN_DISK_H

#include "common/error.h"

#define DISK_UNKNOWN "unknown"

typedef enum { DISK_ABSENT, DISK_FILE, DISK_FOLDER, DISK_LINK, DISK_DEVICE } DiskKind;

typedef struct {
    const char *name;
    DiskKind kind;
    uint64_t shared; /* a number for a file that has other names too, if the disk tells; else 0 */
} DiskEntry;

typedef struct {
    DiskEntry *items;
    size_t count;
    size_t others; /* the files that `scan` left out */
} DiskEntries;

typedef struct {
    const char *name; /* of its kind: only a disk of the same name understands its identities */

    /* None of these follows a link in the last component, but for `final_path` and `read`. */
    DiskKind (*kind)(const char *path);
    /* As their namesakes in common/win/file.h. */
    char *(*full_path)(Arena *arena, const char *path);
    char *(*final_path)(Arena *arena, const char *path, Error *error);
    char *(*read)(Arena *arena, const char *path, size_t limit, size_t *size, Error *error);
    /* The path that a link holds, which may be relative; or NULL. */
    char *(*read_link)(Arena *arena, const char *path);
    /* A text that no other file has had at this path, or "" if there is none. It is DISK_UNKNOWN
     * if the disk will not tell. */
    const char *(*identity)(Arena *arena, const char *path);
    /* Whether a back end made the path, to reserve its name. */
    bool (*is_reserved)(const char *path);

    /* `scan` may leave out a file with one name, unless disk_always_scans names it. */
    bool (*list)(Arena *arena, const char *folder, DiskEntries *entries);
    bool (*scan)(Arena *arena, const char *folder, DiskEntries *entries);
    /* Names the file in which `scan` remembers folders from run to run. May be NULL. */
    void (*recall)(const char *memory);

    /* Only the sweep changes anything, and it neither replaces nor removes. */
    bool (*rename)(const char *path, const char *new_name, Error *error);
    bool (*create)(const char *path, const char *text, Error *error);
    bool (*create_folder)(const char *path, Error *error);
    /* Gives the user back the rights that a command took from a file or a folder, if it can. */
    void (*unlock)(const char *path);

    /* Whether a back end could protect the path. NULL if that needs no right to it. */
    bool (*can_protect)(const char *path);
} Disk;

static inline bool disk_always_scans(const char *name)
{
    return name[0] == '.' || str_equal_fold(name, "HEAD") || str_equal_fold(name, "commondir") ||
           str_equal_fold(name, "objects") || str_equal_fold(name, "refs");
}

#endif
