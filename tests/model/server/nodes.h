/* The descriptors of files and folders. They are kept in the server's memory, by inode, so the
 * model leaves nothing on the real files and they last as long as the modelled machine. */
#pragma once

#include "server/wine.h"

#include "rules/inherit.h"

typedef struct Node {
    struct Node *next;
    uint64_t identity[4];
    bool is_folder, had_streams;
    Descriptor *descriptor;
    char *place; /* for the stand-in of a link, and for a stream, the path that Windows sees */
    struct Node *base; /* for a stream, the file whose descriptor it has */
} Node;

/* `flags` are those of statx. Gives the type of the file, or 0. */
unsigned node_identify(const char *path, int flags, uint64_t identity[4]);

/* Makes the file at `path` a stand-in, or with `base` a stream. It takes `place` over. */
void node_place(const char *path, char *place, Node *base);
/* The path that Windows sees for a resolved one. */
const char *node_name(const char *path);

/* NULL if the path names no file or folder. One that Windows' side did not make has the stock
 * permissions of its place, or else what it inherits when it is first seen. */
Node *node_at(const char *path);
/* Of the folder that holds `path`, which need not exist itself. NULL for the root. */
Node *node_above(const char *path);

/* A path that names what `descriptor` has open. It lasts until the next call. */
const char *node_path_of(int descriptor);
/* Likewise for an object, or NULL if that is no open file or folder. */
const char *node_path_of_object(struct object *object);

Heir node_heir(const Node *parent, bool is_folder);

/* Each of these takes the descriptor over. What a folder holds keeps the permissions it has. */
void node_created(const char *path, Descriptor *descriptor);
void node_change(const char *path, Descriptor *descriptor);

/* Moves the time of the last change, as a new descriptor or stream does on Windows. */
void node_touch(const char *path);

/* Hands a folder's entries down to all below it that the current request may change. */
void node_propagate(const char *path);
