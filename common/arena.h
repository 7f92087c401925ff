/* Memory that is freed all at once. */
#ifndef COMMON_ARENA_H
#define COMMON_ARENA_H

#include <stdbool.h>
#include <stddef.h>

/* Starts as {0}. Not for use by two threads at once. */
typedef struct {
    struct ArenaBlock *blocks;
} Arena;

/* The exit code of a process that runs out of memory; each program sets its own. */
extern int arena_exhausted_exit_code;

/* Zeroed memory for `count` items. Never NULL: without memory, the process ends. */
void *arena_alloc(Arena *arena, size_t count, size_t size);
void *arena_copy(Arena *arena, const void *data, size_t size);
void arena_free(Arena *arena);

/* For ARENA_PUSH: `items`, moved if need be, with room for one more than `count`. */
void *arena_grow(Arena *arena, void *items, size_t count, size_t size);

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define ARENA_NEW(arena, type, count) ((type *)arena_alloc((arena), (count), sizeof(type)))

/* Appends a zeroed item to a `{T *items; size_t count;}` that only this macro has filled, and is
 * its address. A zeroed item always follows the last. Earlier items may move. */
#define ARENA_PUSH(arena, list)                                                                    \
    ((list)->items = arena_grow((arena), (list)->items, (list)->count, sizeof *(list)->items),     \
     &(list)->items[(list)->count++])

#endif
