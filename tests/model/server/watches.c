#include "server/watches.h"

#include "server/nodes.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <poll.h>
#include <search.h>
#include <sys/inotify.h>
#include <unistd.h>

/* An event has only a name, and by then its file may be gone. So each folder's names are kept. */
typedef struct {
    const char *text;
    File *file;
} Name;

typedef struct {
    char *path;
    Parent parent;
    void *names;    /* a tree of Name */
    size_t guesses; /* how many of them have a file that is a guess */
} Folder;

static int events = -1;
static bool was_refused;
static Folder *folders; /* by the number of the watch. One without a path is not watched. */
static size_t folder_count;

/* The first half of a rename. */
static struct {
    File *file;
    Parent from;
    uint32_t cookie;
    char path[PATH_MAX];
} moving;

static int by_text(const void *a, const void *b)
{
    return strcmp(((const Name *)a)->text, ((const Name *)b)->text);
}

static File *file_named(const Folder *folder, const char *text)
{
    Name **found = tfind(&(Name){text, NULL}, &folder->names, by_text);
    return found ? (*found)->file : NULL;
}

/* Takes the caller's hold over. The folder must not have the name. */
static void put(Folder *folder, const char *text, File *file)
{
    size_t size = strlen(text) + 1;
    Name *name = allocate(sizeof *name + size);
    *name = (Name){memcpy(name + 1, text, size), file};
    if (!tsearch(name, &folder->names, by_text))
        abort();
    file->names++;
    folder->guesses += file->is_guess;
}

/* Gives the caller the hold, or NULL if the folder lacks the name. */
static File *take(Folder *folder, const char *text)
{
    Name **found = tfind(&(Name){text, NULL}, &folder->names, by_text);
    if (!found)
        return NULL;
    Name *name = *found;
    File *file = name->file;
    tdelete(name, &folder->names, by_text);
    free(name);
    file->names--;
    folder->guesses -= file->is_guess;
    return file;
}

static void forget_names(Folder *folder)
{
    while (folder->names)
        changes_release(take(folder, (*(Name **)folder->names)->text));
}

static void learn_names(Folder *folder)
{
    forget_names(folder);
    DIR *listing = opendir(folder->path);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        const char *text = entry->d_name;
        File *file = strcmp(text, ".") == 0 || strcmp(text, "..") == 0 || file_named(folder, text)
                         ? NULL
                         : changes_hold(dirfd(listing), text);
        if (file)
            put(folder, text, file);
    }
    if (listing)
        closedir(listing);
}

static void set_path(Folder *folder, const char *start, const char *rest)
{
    char *old = folder->path;
    if (asprintf(&folder->path, "%s%s", start, rest) < 0)
        abort();
    free(old);
    folder->parent.volume = journal_volume_of(folder->path);
}

static void move_folders(const char *from, const char *to)
{
    size_t length = strlen(from);
    for (Folder *folder = folders; folder < folders + folder_count; folder++)
        if (folder->path && strncmp(folder->path, from, length) == 0 &&
            (!folder->path[length] || folder->path[length] == '/'))
            set_path(folder, to, folder->path + length);
}

static void join(char path[PATH_MAX], const Folder *folder, const char *text)
{
    snprintf(path, PATH_MAX, "%s/%s", folder->path[1] ? folder->path : "", text);
}

static void removed(const Folder *folder, File *file)
{
    changes_name_removed(file, folder->parent);
    changes_release(file);
}

/* Ends a rename whose second half is in no watched folder. */
static void finish_moving(void)
{
    if (moving.file)
        changes_renamed(moving.file, moving.from, changes_unknown_parent(moving.from.volume));
    changes_release(moving.file);
    moving.file = NULL;
}

static void arrive(Folder *folder, const struct inotify_event *event)
{
    char path[PATH_MAX];
    join(path, folder, event->name);
    File *found = changes_hold(AT_FDCWD, path), *moved = moving.file;
    File *replaced = take(folder, event->name);
    moving.file = NULL;
    if (replaced && replaced != found)
        removed(folder, replaced);
    else
        changes_release(replaced);
    if (moved) {
        changes_renamed(moved, moving.from, folder->parent);
        if (event->mask & IN_ISDIR)
            move_folders(moving.path, path);
        if (!found || found == moved) {
            changes_release(found);
            put(folder, event->name, moved);
            return;
        }
        /* The name has changed hands again since. */
        removed(folder, moved);
    }
    found = found ? found : changes_guess(event->mask & IN_ISDIR);
    if (moved || event->mask & IN_CREATE)
        changes_name_added(found, folder->parent);
    else
        changes_renamed(found, changes_unknown_parent(folder->parent.volume), folder->parent);
    put(folder, event->name, found);
}

static void depart(Folder *folder, const struct inotify_event *event)
{
    File *file = take(folder, event->name);
    file = file ? file : changes_guess(event->mask & IN_ISDIR);
    if (event->mask & IN_DELETE) {
        removed(folder, file);
        return;
    }
    moving.file = file;
    moving.from = folder->parent;
    moving.cookie = event->cookie;
    join(moving.path, folder, event->name);
}

static void start_again(void)
{
    journal_restamp();
    for (Folder *folder = folders; folder < folders + folder_count; folder++)
        if (folder->path)
            learn_names(folder);
}

static void follow(const struct inotify_event *event)
{
    if (!(event->mask & IN_MOVED_TO) || event->cookie != moving.cookie)
        finish_moving();
    if (event->mask & IN_Q_OVERFLOW)
        start_again();
    Folder *folder = (size_t)event->wd < folder_count ? &folders[event->wd] : NULL;
    if (!folder || !folder->path)
        return;
    if (event->mask & IN_IGNORED) {
        forget_names(folder);
        free(folder->path);
        folder->path = NULL;
    }
    const File *known = event->len ? file_named(folder, event->name) : NULL;
    if (!event->len || (known && known->is_becoming_link))
        return;
    if (event->mask & (IN_CREATE | IN_MOVED_TO))
        arrive(folder, event);
    else
        depart(folder, event);
}

void watches_catch_up(void)
{
    static _Alignas(struct inotify_event) char room[0x10000];
    for (ssize_t size; events >= 0 && (size = read(events, room, sizeof room)) > 0;)
        for (const char *at = room; at < room + size;) {
            const struct inotify_event *event = (const void *)at;
            follow(event);
            at += sizeof *event + event->len;
        }
    finish_moving();
}

/* Events are taken as they come, so that their files are still there and the queue stays short. */
static void on_events(struct fd *fd, int ready)
{
    (void)fd;
    (void)ready;
    watches_catch_up();
}

static bool start(void)
{
    static const struct fd_ops operations = {.poll_event = on_events};
    if (events >= 0 || was_refused)
        return events >= 0;
    events = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    was_refused = events < 0;
    struct fd *fd = was_refused ? NULL : create_anonymous_fd(&operations, events, NULL, 0);
    if (fd)
        set_fd_events(fd, POLLIN);
    return fd;
}

/* Starts the watch if there is none. The pointer lasts until the next call. */
static Folder *watch(const char *path)
{
    if (!start())
        return NULL;
    int number =
        inotify_add_watch(events, path, IN_CREATE | IN_DELETE | IN_MOVE | IN_ONLYDIR | IN_MASK_ADD);
    if (number < 0) {
        was_refused |= errno == ENOSPC || errno == ENOMEM;
        return NULL;
    }
    if ((size_t)number >= folder_count) {
        size_t count = 2 * (size_t)number + 1;
        Folder *more = allocate(count * sizeof *more);
        if (folders)
            memcpy(more, folders, folder_count * sizeof *more);
        free(folders);
        folders = more;
        folder_count = count;
    }
    return &folders[number];
}

void watches_add(const char *path)
{
    Folder *folder = watch(path);
    if (!folder)
        return;
    bool is_new = !folder->path;
    if (is_new)
        folder->parent = changes_parent(path);
    if (is_new || strcmp(folder->path, path) != 0)
        set_path(folder, path, "");
    /* A guess that lasts is of a file whose folder had moved. */
    if (folder->guesses)
        watches_catch_up();
    if (folder->path && (is_new || folder->guesses))
        learn_names(folder);
}

void watches_add_above(const char *path)
{
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    watches_add(dirname(copy));
}

void watches_expect(const char *path)
{
    char copy[PATH_MAX], resolved[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    if (realpath(dirname(copy), resolved))
        watches_add(resolved);
}

void watches_find_ids(int descriptor, const char *names, size_t count, uint64_t *ids)
{
    watches_catch_up();
    const Folder *folder = watch(node_path_of(descriptor));
    for (size_t i = 0; i < count; i++, names += strlen(names) + 1) {
        const File *known = folder ? file_named(folder, names) : NULL;
        if (known && !known->is_guess) {
            ids[i] = known->id;
            continue;
        }
        File *found = changes_hold(descriptor, names);
        ids[i] = found ? found->id : 0;
        changes_release(found);
    }
}

bool watches_are_complete(void)
{
    return !was_refused;
}
