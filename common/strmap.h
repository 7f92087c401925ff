/* A map from strings to pointers, in an arena. */
#ifndef COMMON_STRMAP_H
#define COMMON_STRMAP_H

#include "common/arena.h"

/* Starts as {0}. */
typedef struct {
    struct StrMapNode *root;
} StrMap;

/* Where the value for `key` is kept; it holds NULL for a new key. Keeps the pointer, not a copy. */
void **strmap_slot(Arena *arena, StrMap *map, const char *key);

#endif
