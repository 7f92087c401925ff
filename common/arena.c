#include "common/arena.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_BLOCK = 2048, LARGEST_BLOCK = 256 * 1024, FIRST_CAPACITY = 4 };

struct ArenaBlock {
    struct ArenaBlock *next;
    size_t used, size;
    max_align_t data[];
};

int arena_exhausted_exit_code = 3;

static _Noreturn void exhausted(void)
{
    fputs("out of memory\n", stderr);
    exit(arena_exhausted_exit_code);
}

static struct ArenaBlock *add_block(struct ArenaBlock **before, size_t size)
{
    struct ArenaBlock *block = calloc(1, sizeof *block + size);
    if (!block)
        exhausted();
    block->size = size;
    block->next = *before;
    *before = block;
    return block;
}

void *arena_alloc(Arena *arena, size_t count, size_t size)
{
    if (size && count > SIZE_MAX / 2 / size)
        exhausted();
    size_t align = _Alignof(max_align_t);
    size_t bytes = (count * size + align - 1) / align * align;
    struct ArenaBlock *block = arena->blocks;
    if (!block || bytes > block->size - block->used) {
        size_t next = block ? block->size * 2 : FIRST_BLOCK;
        next = next < LARGEST_BLOCK ? next : LARGEST_BLOCK;
        /* A large request goes behind the current block, which keeps its room. */
        block = bytes > next ? add_block(block ? &block->next : &arena->blocks, bytes)
                             : add_block(&arena->blocks, next);
    }
    block->used += bytes;
    return (char *)block->data + block->used - bytes;
}

void *arena_copy(Arena *arena, const void *data, size_t size)
{
    void *copy = arena_alloc(arena, size, 1);
    return size ? memcpy(copy, data, size) : copy;
}

void arena_free(Arena *arena)
{
    while (arena->blocks) {
        struct ArenaBlock *block = arena->blocks;
        arena->blocks = block->next;
        free(block);
    }
}

void *arena_grow(Arena *arena, void *items, size_t count, size_t size)
{
    /* The capacity is not stored: it is the next power of two, plus the zeroed item. */
    bool full = count >= FIRST_CAPACITY && (count & (count - 1)) == 0;
    if (items && !full)
        return items;
    void *grown = arena_alloc(arena, (full ? count * 2 : FIRST_CAPACITY) + 1, size);
    return items ? memcpy(grown, items, count * size) : grown;
}
