#include "server/opens.h"

#include "server/nodes.h"
#include "server/tokens.h"

#include <fcntl.h>
#include <search.h>

typedef struct {
    const void *fd;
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

static Open *find(const void *fd)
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
    Open *open = object->ops == operations_of_fd && object->refcount == 1 ? find(object) : NULL;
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

static void reply_with_id(uint64_t id)
{
    if (get_reply_max_size() >= sizeof id)
        set_reply_data(&id, sizeof id);
}

void call_file_id(const void *input)
{
    const Open *open = open_of(*(const obj_handle_t *)input);
    if (open)
        reply_with_id(open->file->id);
}

void call_link_id(const void *input)
{
    reply_with_id(changes_kept_id(*(const uint64_t *)input));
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
