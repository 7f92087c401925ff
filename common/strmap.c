#include "common/strmap.h"

#include "common/str.h"

/* A trie on the key's hash, two bits a level, which never has to grow or move. */
struct StrMapNode {
    struct StrMapNode *children[4];
    const char *key;
    void *value;
};

/* FNV-1a, whose high bits are the well-mixed ones. */
static uint64_t hash_of(const char *key)
{
    uint64_t hash = 0xCBF29CE484222325;
    for (; *key; key++)
        hash = (hash ^ (unsigned char)*key) * 0x100000001B3;
    return hash;
}

void **strmap_slot(Arena *arena, StrMap *map, const char *key)
{
    struct StrMapNode **at = &map->root;
    for (uint64_t hash = hash_of(key); *at && !str_equal((*at)->key, key); hash <<= 2)
        at = &(*at)->children[hash >> 62];
    if (!*at) {
        *at = ARENA_NEW(arena, struct StrMapNode, 1);
        (*at)->key = key;
    }
    return &(*at)->value;
}
