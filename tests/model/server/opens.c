#include "server/opens.h"

#include "server/nodes.h"
#include "server/tokens.h"

#include <fcntl.h>
#include <search.h>

typedef struct {
    struct fd *fd;
    File *file;
    Volume volume;
} Open;

static void *opens; /* a tree of Open */
static const struct object_ops *operations_of_fd;

static int by_fd(const void *a, const void *b)
{
    uintptr_t left = (uintptr_t)((const Open *)a)->fd, right = (uintptr_t)((const Open *)b)->fd;
    return (left > right) - (left < right);
}

static Open *find(struct fd *fd)
{
    Open **found = tfind(&(Open){.fd = fd}, &opens, by_fd);
    return found ? *found : NULL;
}

void opens_add(struct fd *fd)
{
    char path[PATH_MAX];
    File *file = fd && node_locate(node_path_of(get_unix_fd(fd)), path)
                     ? changes_hold(AT_FDCWD, path)
                     : NULL;
    if (!file)
        return;
    Open *open = allocate(sizeof *open);
    *open = (Open){fd, file, journal_volume_of(path)};
    if (!tsearch(open, &opens, by_fd))
        abort();
    operations_of_fd = ((struct object *)fd)->ops;
    file->opens++;
    watches_add_above(path);
    if (file->attributes == FILE_ATTRIBUTE_DIRECTORY)
        watches_add(path);
    watches_catch_up();
}

/* Wine deletes a file as it releases the last of these. */
WRAP(release_object);
void __wrap_release_object(void *released)
{
    const struct object *object = released;
    Open *open = object->ops == operations_of_fd && object->refcount == 1 ? find(released) : NULL;
    if (!open) {
        __real_release_object(released);
        return;
    }
    watches_catch_up();
    tdelete(open, &opens, by_fd);
    open->file->opens--;
    __real_release_object(released);
    watches_catch_up();
    changes_finish(open->file);
    changes_release(open->file);
    free(open);
}

/* NULL, with the status set, if the handle is not to a file or folder that was opened by name. */
static const Open *open_of(obj_handle_t handle)
{
    struct object *object = get_handle_obj(current->process, handle, 0, NULL);
    if (!object)
        return NULL;
    struct fd *fd = get_obj_fd(object);
    const Open *open = find(fd);
    if (fd)
        release_object(fd);
    release_object(object);
    if (!open)
        set_error(STATUS_INVALID_DEVICE_REQUEST);
    return open;
}

void opens_became_link(obj_handle_t handle, const char *path)
{
    const Open *open = open_of(handle);
    clear_error();
    if (!open)
        return;
    changes_keep_id(path, open->file->id);
    open->file->is_becoming_link = true;
    watches_catch_up();
    open->file->is_becoming_link = false;
    open->file->attributes |= FILE_ATTRIBUTE_REPARSE_POINT;
    changes_note(open->file, changes_parent_above(path), REASON_REPARSE_POINT);
}

void call_file_id(const void *input)
{
    const Open *open = open_of(*(const obj_handle_t *)input);
    if (open && get_reply_max_size() >= sizeof open->file->id)
        set_reply_data(&open->file->id, sizeof open->file->id);
}

void call_listed_ids(const void *input)
{
    const Listed *asked = input;
    const char *names = (const char *)(asked + 1), *end = (const char *)input + get_req_data_size();
    size_t count = 0;
    for (const char *at = names; at < end; at++)
        count += !*at;
    if (count != asked->count || count > get_reply_max_size() / sizeof(uint64_t)) {
        set_error(STATUS_INVALID_PARAMETER);
        return;
    }
    const Open *open = open_of(asked->handle);
    uint64_t *ids = open && count ? set_reply_data_size(count * sizeof *ids) : NULL;
    if (ids)
        watches_find_ids(get_unix_fd(open->fd), names, count, ids);
}

void call_journal(const void *input)
{
    const JournalCall *asked = input;
    const Open *open = open_of(asked->handle);
    if (!open)
        return;
    watches_catch_up();
    if (!watches_are_complete())
        journal_restamp();
    if (!(open->file->attributes & FILE_ATTRIBUTE_DIRECTORY))
        set_error(STATUS_NOT_SUPPORTED);
    else if (asked->action == JOURNAL_QUERY)
        journal_query(open->volume);
    else if (asked->action == JOURNAL_READ)
        journal_read(open->volume, &asked->read);
    else if (token_effective()->wines_own)
        journal_control(open->volume, asked->action);
    else
        set_error(STATUS_ACCESS_DENIED);
}
