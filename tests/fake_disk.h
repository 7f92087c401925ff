/* A Disk that is a list of names, for resolving plans without a file system. Like Windows', it
 * ignores letter case. It has one user, whose surroundings fake_caller describes. */
#ifndef TESTS_FAKE_DISK_H
#define TESTS_FAKE_DISK_H

#include "common/path.h"
#include "sandbox/plan/resolve.h"

#include <string.h>

typedef struct {
    const char *path;
    DiskKind kind;
    const char *text; /* a file's contents, or the full path that a link leads to */
    size_t serial;
} FakeNode;

static struct {
    Arena *arena;
    FakeNode *items;
    size_t count;
} fake_disk;

static inline const FakeNode *fake_node(const char *path)
{
    for (size_t i = 0; path && i < fake_disk.count; i++)
        if (str_equal_fold(fake_disk.items[i].path, path))
            return &fake_disk.items[i];
    return NULL;
}

/* Adds the folders above too. Does nothing if the name is taken, or lies in what is no folder. */
static inline void fake_add(const char *path, DiskKind kind, const char *text)
{
    const char *parent = path_parent(fake_disk.arena, path);
    if (parent) {
        fake_add(parent, DISK_FOLDER, NULL);
        const FakeNode *above = fake_node(parent);
        if (!above || above->kind != DISK_FOLDER)
            return;
        path = path_join(fake_disk.arena, above->path, path_name(path));
    }
    const size_t serial = fake_disk.count;
    if (!fake_node(path))
        *ARENA_PUSH(fake_disk.arena, &fake_disk) = (FakeNode){path, kind, text, serial};
}

/* Follows the links on the way and, with `last`, one in the last name. NULL for a loop too. */
static inline const FakeNode *fake_find(const char *path, bool last, int links_left)
{
    const char *parent = path_parent(fake_disk.arena, path);
    const FakeNode *above = parent ? fake_find(parent, true, links_left) : NULL;
    if (parent && !above)
        return NULL;
    const FakeNode *node =
        fake_node(above ? path_join(fake_disk.arena, above->path, path_name(path)) : path);
    if (node && node->kind == DISK_LINK && last)
        return links_left ? fake_find(node->text, true, links_left - 1) : NULL;
    return node;
}

enum { FAKE_MOST_LINKS = 4 };

static inline DiskKind fake_kind(const char *path)
{
    const FakeNode *node = fake_find(path, false, FAKE_MOST_LINKS);
    return node ? node->kind : DISK_ABSENT;
}

static inline char *fake_full_path(Arena *into, const char *path)
{
    path = path_is_absolute(path) ? path : path_join(into, "C:\\work", path);
    StrList names = str_split(into, str_replace(into, path, "/", "\\"), '\\');
    char *full = str_format(into, "%s\\", names.items[0]);
    for (size_t i = 1; i < names.count; i++) {
        char *parent = path_parent(into, full);
        if (str_equal(names.items[i], ".."))
            full = parent ? parent : full;
        else if (!str_equal(names.items[i], "."))
            full = path_join(into, full, names.items[i]);
    }
    return full;
}

static inline char *fake_final_path(Arena *into, const char *path, Error *failure)
{
    const FakeNode *node = fake_find(path, true, FAKE_MOST_LINKS);
    if (!node)
        error_set(failure, "resolve", path, "it leads nowhere");
    return node ? str_copy(into, node->path) : NULL;
}

static inline char *fake_read(Arena *into, const char *path, size_t limit, size_t *size,
                              Error *failure)
{
    const FakeNode *node = fake_find(path, true, FAKE_MOST_LINKS);
    if (!node || node->kind != DISK_FILE || strlen(node->text) > limit) {
        error_set(failure, "read", path, "it is no readable file");
        return NULL;
    }
    *size = strlen(node->text);
    return str_copy(into, node->text);
}

static inline char *fake_read_link(Arena *into, const char *path)
{
    return str_copy(into, fake_find(path, false, FAKE_MOST_LINKS)->text);
}

static inline const char *fake_identity(Arena *into, const char *path)
{
    const FakeNode *node = fake_find(path, false, FAKE_MOST_LINKS);
    return node ? str_format(into, "%zu", node->serial) : "";
}

static inline bool fake_is_reserved(const char *path)
{
    (void)path;
    return false;
}

/* A folder whose name starts with "locked" cannot be listed. */
static inline bool fake_list(Arena *into, const char *folder, DiskEntries *entries)
{
    const FakeNode *node = fake_find(folder, true, FAKE_MOST_LINKS);
    *entries = (DiskEntries){0};
    if (!node || node->kind != DISK_FOLDER || str_starts(path_name(node->path), "locked"))
        return false;
    for (const FakeNode *each = fake_disk.items; each < fake_disk.items + fake_disk.count; each++)
        if (str_starts(each->path, node->path) &&
            str_equal(path_parent(into, each->path), node->path))
            *ARENA_PUSH(into, entries) = (DiskEntry){path_name(each->path), .kind = each->kind};
    return true;
}

static inline bool fake_rename(const char *path, const char *new_name, Error *failure)
{
    const FakeNode *node = fake_find(path, false, FAKE_MOST_LINKS);
    const char *from = node ? node->path : NULL;
    if (!from || str_equal(path_name(path_parent(fake_disk.arena, from)), "stuck"))
        return error_set(failure, "set aside", path, "it is stuck");
    const char *to = path_join(fake_disk.arena, path_parent(fake_disk.arena, from), new_name);
    for (FakeNode *each = fake_disk.items; each < fake_disk.items + fake_disk.count; each++)
        if (path_is_within(each->path, from))
            each->path = str_format(fake_disk.arena, "%s%s", to, each->path + strlen(from));
    return true;
}

static inline bool fake_create(const char *path, const char *text, Error *failure)
{
    (void)failure;
    fake_add(path, DISK_FILE, text);
    return true;
}

static inline bool fake_create_folder(const char *path, Error *failure)
{
    (void)failure;
    fake_add(path, DISK_FOLDER, NULL);
    return true;
}

static inline void fake_unlock(const char *path)
{
    (void)path;
}

static inline bool fake_can_protect(const char *path)
{
    return !str_starts(path_name(path), "locked-for-good");
}

/* A path that is written with / and without the drive. */
static inline const char *fake_path(const char *path)
{
    return str_format(fake_disk.arena, "C:\\%s", str_replace(fake_disk.arena, path, "/", "\\"));
}

/* `nodes` has "folder", "file=text", "link>target" and, for a git folder, "folder!", with | between
 * them. */
static inline void fake_add_all(const char *nodes)
{
    StrList each = str_split(fake_disk.arena, nodes, '|');
    for (size_t i = 0; i < each.count; i++) {
        size_t length = strcspn(each.items[i], "=>!");
        const char *path = fake_path(str_slice(fake_disk.arena, each.items[i], length));
        const char *rest = each.items[i] + length;
        if (*rest == '>')
            fake_add(path, DISK_LINK, fake_path(rest + 1));
        else
            fake_add(path, *rest == '=' ? DISK_FILE : DISK_FOLDER, *rest == '=' ? rest + 1 : NULL);
        if (*rest == '!') {
            fake_add(path_join(fake_disk.arena, path, "HEAD"), DISK_FILE, "");
            fake_add(path_join(fake_disk.arena, path, "objects"), DISK_FOLDER, NULL);
            fake_add(path_join(fake_disk.arena, path, "refs"), DISK_FOLDER, NULL);
        }
    }
}

/* The paths as fake_path takes them, with spaces between them. */
static inline const char *fake_short(StrList paths)
{
    const char *text =
        str_replace(fake_disk.arena, strlist_join(fake_disk.arena, paths, " "), "C:\\", "");
    return str_replace(fake_disk.arena, text, "\\", "/");
}

/* Starts a new disk in `into`, with a profile, sbx's program, and the current folder C:\work. */
static inline Caller fake_caller(Arena *into)
{
    static const Disk disk = {.name = "fake",
                              .kind = fake_kind,
                              .full_path = fake_full_path,
                              .final_path = fake_final_path,
                              .read = fake_read,
                              .read_link = fake_read_link,
                              .identity = fake_identity,
                              .is_reserved = fake_is_reserved,
                              .list = fake_list,
                              .scan = fake_list,
                              .rename = fake_rename,
                              .create = fake_create,
                              .create_folder = fake_create_folder,
                              .unlock = fake_unlock,
                              .can_protect = fake_can_protect};
    static SystemFolder system[] = {{"C:\\Windows", SYSTEM_TREE},
                                    {"C:\\Windows\\Temp", SYSTEM_SPARE},
                                    {"C:\\Data\\Shared", SYSTEM_TOP}};
    static const char *git_config = "C:\\Users\\me\\.gitconfig";
    static const char *profile = "C:\\Users\\me", *program = "C:\\tools\\sbx\\sbx.exe";
    memset(&fake_disk, 0, sizeof fake_disk);
    fake_disk.arena = into;
    fake_add("C:\\work", DISK_FOLDER, NULL);
    fake_add(profile, DISK_FOLDER, NULL);
    fake_add(program, DISK_FILE, "");
    return (Caller){.disk = &disk,
                    .folder = "C:\\work",
                    .profiles = {&profile, 1},
                    .state = "C:\\Users\\me\\Local\\sbx",
                    .settings = "C:\\Users\\me\\.sbx",
                    .program_folder = "C:\\tools\\sbx",
                    .system = {system, COUNT_OF(system)},
                    .git_configs = {&git_config, 1},
                    .own_files = {&program, 1},
                    .run_id = "run"};
}

#endif
