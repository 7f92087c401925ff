/* JSON over cJSON: strict parsing, and readers whose errors name the file, line, column and key. */
#ifndef COMMON_JSON_H
#define COMMON_JSON_H

#include "common/error.h"

#include <cjson/cJSON.h>

enum {
    JSON_MOST_DEPTH = 32,
    JSON_BYTES_PER_VALUE = 16, /* a text may hold one value for each 16 bytes of its size limit */
};

/* A document being read. One made by hand needs no `text`: its errors then have no line. */
typedef struct {
    Arena *arena;
    Error *error;
    const char *file; /* what messages call it */
    const char *text;
    const cJSON *root;
} Json;

/* Accepts RFC 8259 and nothing more, without duplicate keys or \u0000. The tree lives in `arena`:
 * never give it to cJSON_Delete, and cJSON_Duplicate a node before changing it. `text` is kept. */
bool json_parse(Json *json, Arena *arena, const char *file, const char *text, size_t most_bytes,
                Error *error);

/* Fails with "cannot read <file>:<line>:<column>: <path of node>: <cause>". */
bool json_error(const Json *json, const cJSON *node, const char *cause, ...) PRINTF_LIKE(3, 4);

/* NULL if `object` is NULL or lacks the key. */
const cJSON *json_get(const cJSON *object, const char *key);

/* Whether `node` is an object with only these keys, given as "name id! more"; a "!" marks one that
 * is required. An unknown key's message names the nearest known one. NULL passes. */
bool json_keys(const Json *json, const cJSON *node, const char *keys);
/* The same for required keys alone, where unknown ones are to be ignored: "id clause". */
bool json_require(const Json *json, const cJSON *node, const char *keys);

/* Each reader takes a node, as in json_text(json, json_get(object, "name"), &name). A NULL node
 * passes and leaves the result as it was, so set defaults first. A wrong type, null too, fails. */
bool json_object(const Json *json, const cJSON *node);
bool json_array(const Json *json, const cJSON *node);
bool json_flag(const Json *json, const cJSON *node, bool *flag);
bool json_number(const Json *json, const cJSON *node, double *number);
/* From 0 to `most`, which is at most 2^53. */
bool json_whole(const Json *json, const cJSON *node, uint64_t most, uint64_t *number);
bool json_text(const Json *json, const cJSON *node, const char **text);
bool json_texts(const Json *json, const cJSON *node, StrList *texts);
/* For what a person types, paths above all: "C:\temp\new" parses, as a tab and a newline. These
 * refuse control characters, with a message that names the backslash. */
bool json_line(const Json *json, const cJSON *node, const char **line);
bool json_lines(const Json *json, const cJSON *node, StrList *lines);
/* The index of the string among `names`. */
bool json_choice(const Json *json, const cJSON *node, const char *const *names, size_t count,
                 size_t *index);
/* Checks the root's "schema" number, if it has one. Call it before json_keys, so that a file from a
 * later release is refused as such and not for its new keys. */
bool json_schema(const Json *json, unsigned newest);

/* Trees for writing are made with cJSON's own calls, and belong to the caller. */
cJSON *json_from_texts(StrList texts);
/* Adds nothing if `text` is NULL. */
void json_add_text(cJSON *object, const char *key, const char *text);
/* `pretty` text is indented and ends with a newline; otherwise it is one line without. */
char *json_print(Arena *arena, const cJSON *node, bool pretty);
/* The same, and then deletes the tree. */
char *json_finish(Arena *arena, cJSON *node, bool pretty);
/* `text` as a JSON string, with its quotes. */
char *json_quote(Arena *arena, const char *text);

#endif
