/* Whatever parses can be printed and parsed again, and every value in it has a place. */
#include "common/json.h"

#include "tests/fuzz/fuzz_text.h"

static void fuzz_text(Arena *arena, const char *text, Error *error)
{
    Json json;
    if (!json_parse(&json, arena, "f", text, 1 << 20, error)) {
        require(error->cause);
        return;
    }
    const cJSON *last = json.root;
    while (last->child)
        last = last->child->prev;
    json_error(&json, last, "here");
    require(str_starts(error->object, "f:"));
    require(json_parse(&json, arena, "f", json_print(arena, json.root, true), 1 << 24, error));
}
