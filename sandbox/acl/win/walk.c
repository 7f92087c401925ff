#include "sandbox/acl/win/walk.h"

#include "common/path.h"
#include "common/win/file.h"

/* Deeper than any real tree, and well within the stack. */
enum { DEEPEST = 1024 };

static bool visit_node(const Node *node, const Visit *parent, const Visitor *visitor, Error *error);

static bool can_miss(const Visitor *visitor, const char *path)
{
    return !visitor->can_miss || visitor->can_miss(visitor->context, path);
}

/* Whether the walk goes on after the failure in `error`. */
static bool tolerate(const Visitor *visitor, const char *path, Error *error)
{
    if (!node_is_gone(error) && !(node_is_refused(error) && can_miss(visitor, path)))
        return false;
    error_free(error);
    return true;
}

static bool visit_child(const Visit *folder, const FILE_FULL_DIR_INFO *entry,
                        const Visitor *visitor, Error *error)
{
    size_t length = entry->FileNameLength / sizeof(wchar_t);
    if (folder->skips_files && !(entry->FileAttributes & FILE_ATTRIBUTE_DIRECTORY))
        return true;
    Arena scratch = {0};
    Node child;
    const char *path =
        path_join(&scratch, folder->node->path, wide_slice_to(&scratch, entry->FileName, length));
    bool going =
        node_open_child(folder->node, entry->FileName, entry->FileNameLength, path, &child, error)
            ? visit_node(&child, folder, visitor, error)
            : tolerate(visitor, path, error);
    node_close(&child);
    arena_free(&scratch);
    return going;
}

static bool visit_contents(Visit *folder, const Visitor *visitor, Error *error)
{
    const char *path = folder->node->path;
    if (folder->depth == DEEPEST)
        return can_miss(visitor, path) ||
               error_set(error, "list", path, "it lies %d folders deep", DEEPEST);
    HANDLE listing = node_open_listing(folder->node, error);
    if (!listing)
        return tolerate(visitor, path, error);
    FileListing *at = ARENA_NEW(&folder->arena, FileListing, 1);
    bool going = true;
    while (going && file_list_next(listing, at))
        going = visit_child(folder, at->entry, visitor, error);
    if (going && GetLastError() != ERROR_NO_MORE_FILES) {
        system_error(error, "list", path);
        going = tolerate(visitor, path, error);
    }
    system_close(&listing);
    return going;
}

static bool visit_node(const Node *node, const Visit *parent, const Visitor *visitor, Error *error)
{
    Visit visit = {.node = node, .parent = parent, .depth = parent ? parent->depth + 1 : 0};
    bool going = visitor->enter(visitor->context, &visit, error);
    if (going && node->folder && !node->link && !visit.skips_contents)
        going = visit_contents(&visit, visitor, error);
    if (going && visitor->leave)
        going = visitor->leave(visitor->context, &visit, error);
    arena_free(&visit.arena);
    return going;
}

bool walk_tree(const Node *start, const Visitor *visitor, Error *error)
{
    return visit_node(start, NULL, visitor, error);
}
