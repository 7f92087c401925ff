#include "server/nodes.h"

#include "server/links.h"
#include "server/stock.h"
#include "server/tokens.h"

#include <dirent.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <unistd.h>

enum { BUCKETS = 1 << 16 };
static Node *buckets[BUCKETS];

/* Linux reuses an inode's number at once, so the time of its birth is part of its identity. */
unsigned node_identify(const char *path, int flags, uint64_t identity[4])
{
    struct statx facts;
    if (statx(AT_FDCWD, path, flags, STATX_TYPE | STATX_INO | STATX_BTIME, &facts) != 0)
        return 0;
    identity[0] = facts.stx_ino;
    identity[1] = (uint64_t)facts.stx_dev_major << 32 | facts.stx_dev_minor;
    identity[2] = facts.stx_btime.tv_sec;
    identity[3] = facts.stx_btime.tv_nsec;
    return facts.stx_mode & S_IFMT;
}

static Node *find_or_add(const char *path)
{
    uint64_t identity[4];
    unsigned type = node_identify(path, 0, identity);
    if (type != S_IFREG && type != S_IFDIR)
        return NULL;
    Node **bucket = &buckets[identity[0] % BUCKETS], *node = *bucket;
    while (node && memcmp(node->identity, identity, 2 * sizeof *identity) != 0)
        node = node->next;
    if (!node) {
        node = allocate(sizeof *node);
        node->next = *bucket;
        *bucket = node;
    }
    if (memcmp(node->identity, identity, sizeof identity) != 0) {
        free(node->descriptor);
        free(node->place);
        *node = (Node){.next = node->next, .is_folder = type == S_IFDIR};
        memcpy(node->identity, identity, sizeof identity);
    }
    return node;
}

void node_place(const char *path, char *place, Node *base)
{
    Node *node = find_or_add(path);
    if (!node) {
        free(place);
        return;
    }
    free(node->place);
    node->place = place;
    node->base = base;
    if (base)
        base->had_streams = true;
}

const char *node_name(const char *path)
{
    const Node *node = find_or_add(path);
    return node && node->place ? node->place : path;
}

Heir node_heir(const Node *parent, bool is_folder)
{
    static Mapping mapping;
    mapping = mapping_of(&file_type);
    return (Heir){parent ? parent->descriptor : NULL, &mapping, is_folder};
}

Node *node_above(const char *path)
{
    char *resolved = realpath(path, NULL), *copy = strdup(resolved ? node_name(resolved) : path);
    free(resolved);
    Node *node = copy && strcmp(copy, "/") != 0 ? node_at(dirname(copy)) : NULL;
    free(copy);
    return node;
}

Node *node_at(const char *path)
{
    Node *node = find_or_add(path);
    if (!node || node->descriptor || node->base)
        return node && node->base ? node->base : node;
    /* A file without any name, such as one that backs a section, has no descriptor. */
    char *resolved = realpath(path, NULL);
    if (resolved && !(node->descriptor = stock_for_file(resolved))) {
        Heir heir = node_heir(node_above(resolved), node->is_folder);
        Parts above = descriptor_parts(heir.parent);
        node->descriptor =
            inherit_create(heir, NULL, (Parts){.owner = above.owner, .group = above.group});
    }
    free(resolved);
    return node->descriptor ? node : NULL;
}

const char *node_path_of(int descriptor)
{
    static char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    return path;
}

const char *node_path_of_object(struct object *object)
{
    if (object->ops->type != &file_type)
        return NULL;
    unsigned status = get_error();
    struct fd *fd = get_obj_fd(object);
    int descriptor = fd ? get_unix_fd(fd) : -1;
    if (fd)
        release_object(fd);
    set_error(status);
    if (descriptor < 0 || !node_at(node_path_of(descriptor)))
        return NULL;
    return node_path_of(descriptor);
}

static void replace(Node *node, Descriptor *descriptor)
{
    if (!node) {
        free(descriptor);
        return;
    }
    free(node->descriptor);
    node->descriptor = descriptor;
}

void node_created(const char *path, Descriptor *descriptor)
{
    replace(find_or_add(path), descriptor);
}

/* Calls `visit` for each file, folder and link in `folder`. */
static void each_child(const char *folder, void (*visit)(const char *path, const Node *parent))
{
    const Node *parent = node_at(folder);
    if (!parent || !parent->is_folder)
        return;
    char *resolved = realpath(folder, NULL), *path = allocate(PATH_MAX + NAME_MAX + 2);
    DIR *listing = resolved ? opendir(resolved) : NULL;
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        snprintf(path, PATH_MAX + NAME_MAX + 2, "%s/%s", resolved, entry->d_name);
        char *stand_in = entry->d_type == DT_LNK ? links_stand_in(path) : NULL;
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            visit(stand_in ? stand_in : path, parent);
        free(stand_in);
    }
    if (listing)
        closedir(listing);
    free(path);
    free(resolved);
}

static void settle(const char *path, const Node *parent)
{
    (void)parent;
    node_at(path);
}

void node_change(const char *path, Descriptor *descriptor)
{
    each_child(path, settle);
    replace(node_at(path), descriptor);
    node_touch(path);
}

void node_touch(const char *path)
{
    struct stat facts;
    if (stat(path, &facts) == 0)
        chmod(path, facts.st_mode);
}

static void refresh(const char *path, const Node *parent)
{
    const Node *node = node_at(path);
    if (!node || node->descriptor->control & DACL_PROTECTED)
        return;
    Heir heir = node_heir(parent, node->is_folder);
    if (!access_check(&token_effective()->subject, node->descriptor, heir.mapping,
                      READ_CONTROL | WRITE_DAC, 0))
        return;
    node_change(path, inherit_refresh(heir, node->descriptor));
    node_propagate(path);
}

void node_propagate(const char *path)
{
    each_child(path, refresh);
}
