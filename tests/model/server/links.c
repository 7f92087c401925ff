#include "server/links.h"

#include "link.h"
#include "server/stock.h"
#include "server/tokens.h"

#include <errno.h>
#include <glob.h>
#include <libgen.h>

static char *hidden_path(const uint64_t identity[4], const char *name)
{
    char *path = NULL;
    mkdirat(config_dir_fd, "model", S_IRWXU);
    if (asprintf(&path, "%s/model/%lx-%lx-%lx-%lx:%s", node_path_of(config_dir_fd), identity[0],
                 identity[1], identity[2], identity[3], name) < 0)
        abort();
    return path;
}

char *links_stream(const Node *base, const char *name)
{
    char *path = hidden_path(base->identity, name);
    for (char *letter = strrchr(path, ':'); *letter; letter++)
        *letter = (char)(*letter >= 'A' && *letter <= 'Z' ? *letter - 'A' + 'a' : *letter);
    return path;
}

/* Resolves all but the last name. The caller frees the result. */
static char *place_of(const char *path)
{
    char *copy = strdup(path), *folder = copy ? realpath(dirname(copy), NULL) : NULL, *place = NULL;
    if (folder && asprintf(&place, "%s/%s", folder[1] ? folder : "", strrchr(path, '/') + 1) < 0)
        abort();
    free(folder);
    free(copy);
    return place;
}

char *links_stand_in(const char *path)
{
    Link link;
    uint64_t identity[4];
    if (!link_read(AT_FDCWD, path, &link) || !node_identify(path, AT_SYMLINK_NOFOLLOW, identity))
        return NULL;
    char *stand_in = hidden_path(identity, "");
    if ((link.is_folder ? mkdir(stand_in, 0) : mknod(stand_in, S_IFREG, 0)) == 0)
        chmod(stand_in, STAND_IN_MODE);
    node_place(stand_in, place_of(path), NULL);
    return stand_in;
}

/* What Wine does to a stand-in's name happens to its link. */
static const char *link_behind(const char *path)
{
    struct stat facts;
    const Node *node = lstat(path, &facts) == 0 && (facts.st_mode & ALLPERMS) == STAND_IN_MODE
                           ? node_at(path)
                           : NULL;
    return node ? node->place : NULL;
}

WRAP(unlink);
int __wrap_unlink(const char *path)
{
    const char *link = link_behind(path);
    return link && __real_unlink(link) != 0 ? -1 : __real_unlink(path);
}

WRAP(rmdir);
int __wrap_rmdir(const char *path)
{
    const char *link = link_behind(path);
    return link && __real_unlink(link) != 0 ? -1 : __real_rmdir(path);
}

WRAP(rename);
int __wrap_rename(const char *from, const char *to)
{
    const char *link = link_behind(from);
    int result = __real_rename(link ? link : from, to);
    if (link && result == 0)
        free(links_stand_in(to));
    return result;
}

/* The resolved path of what a handle has open, or NULL with the status set. The caller frees it. */
static char *path_of_handle(obj_handle_t handle, unsigned access)
{
    struct object *object = get_handle_obj(current->process, handle, access, NULL);
    if (!object)
        return NULL;
    const char *open = node_path_of_object(object);
    char *path = open ? realpath(open, NULL) : NULL;
    release_object(object);
    if (!path)
        set_error(STATUS_OBJECT_TYPE_MISMATCH);
    return path;
}

/* A hosted runner has Developer Mode on, with which anyone may make a symbolic link. */
static bool may_link(const NewLink *asked, const char *path)
{
    struct stat facts;
    if (!(get_handle_access(current->process, asked->handle) &
          (FILE_WRITE_DATA | FILE_WRITE_ATTRIBUTES)))
        return refuse(STATUS_ACCESS_DENIED);
    if (!asked->is_junction && stock_is_plain() && !(token_effective()->held & PRIVILEGE(MAY_LINK)))
        return refuse(STATUS_PRIVILEGE_NOT_HELD);
    if (stat(path, &facts) != 0 || (asked->is_junction && !S_ISDIR(facts.st_mode)))
        return refuse(STATUS_NOT_A_DIRECTORY);
    return S_ISDIR(facts.st_mode) || !facts.st_size || refuse(STATUS_IO_REPARSE_DATA_INVALID);
}

/* By [MS-FSA] 2.1.5.10.37. The link takes the place and the descriptor of what was open. */
void call_make_link(const void *input)
{
    const NewLink *asked = input;
    char *open = path_of_handle(asked->handle, 0), *text = NULL;
    if (!open || !may_link(asked, open)) {
        free(open);
        return;
    }
    const Node *node = node_at(open);
    char *path = strdup(node->place ? node->place : open);
    Descriptor *descriptor = descriptor_join(descriptor_parts(node->descriptor));
    if (!path || asprintf(&text, "%.*s%s", (int)sizeof asked->target, asked->target,
                          asked->is_junction ? JUNCTION_ENDING
                          : node->is_folder  ? FOLDER_LINK_ENDING
                                             : "") < 0)
        abort();
    if ((node->is_folder ? __wrap_rmdir(open) : __wrap_unlink(open)) != 0 ||
        symlink(text, path) != 0) {
        file_set_error();
        free(descriptor);
    } else {
        char *stand_in = links_stand_in(path);
        node_created(stand_in, descriptor);
        free(stand_in);
    }
    free(text);
    free(path);
    free(open);
}

void call_file_path(const void *input)
{
    char *open = path_of_handle(*(const obj_handle_t *)input, 0);
    if (!open)
        return;
    const char *path = node_name(open);
    if (strlen(path) < get_reply_max_size())
        set_reply_data(path, strlen(path) + 1);
    else
        set_error(STATUS_NAME_TOO_LONG);
    free(open);
}

void call_unlink(const void *input)
{
    char *path = path_of_handle(*(const obj_handle_t *)input, DELETE);
    if (path && (node_at(path)->is_folder ? __wrap_rmdir(path) : __wrap_unlink(path)) != 0 &&
        errno != ENOTDIR)
        file_set_error();
    free(path);
}

void call_list_streams(const void *input)
{
    static Streams streams;
    char *path = path_of_handle(*(const obj_handle_t *)input, 0);
    if (!path)
        return;
    const Node *node = node_at(path);
    char *pattern = node->had_streams ? hidden_path(node->identity, "?*") : NULL;
    glob_t found = {0};
    struct stat facts;
    streams.count = 0;
    if (pattern && glob(pattern, GLOB_PERIOD, NULL, &found) == 0)
        for (char **one = found.gl_pathv; *one && streams.count < ARRAY_SIZE(streams.items);
             one++) {
            snprintf(streams.items[streams.count].name, sizeof streams.items[0].name, "%s",
                     strrchr(*one, ':') + 1);
            streams.items[streams.count++].size = stat(*one, &facts) == 0 ? facts.st_size : 0;
        }
    set_reply_data(&streams, offsetof(Streams, items) + streams.count * sizeof *streams.items);
    globfree(&found);
    free(pattern);
    free(path);
}
