/* cJSON builds the tree. It accepts more than JSON, explains nothing and keeps no positions, so a
 * scan of the tokens comes first, and finds a node's place again when a message needs it. */
#include "common/json.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define SPACE " \t\r\n"
#define DIGITS "0123456789"
#define PATH_ADVICE "In JSON, write each backslash of a path twice (C:\\\\dir), or use / instead."

enum { MOST_SHOWN = 60 };

static bool fail_at(const Json *json, const char *at, const char *cause)
{
    size_t line = 1;
    size_t column = 1;
    for (const char *byte = json->text; byte < at; byte++) {
        line += *byte == '\n';
        column = *byte == '\n' ? 1 : column + ((*byte & 0xC0) != 0x80);
    }
    const char *place = str_format(json->arena, "%s:%zu:%zu", json->file, line, column);
    return error_set(json->error, "read", place, "%s", cause);
}

/* A path's last backslash takes the closing quote with it, and the fault shows further on. */
static bool fail_syntax(const Json *json, const char *at, const char *cause)
{
    fail_at(json, at, cause);
    for (const char *byte = at; byte > json->text && byte[-1] != '\n'; byte--)
        if (byte[0] == '"' && byte[-1] == '\\')
            return error_remedy(json->error,
                                "A backslash before a quote keeps the string open. " PATH_ADVICE);
    return false;
}

/* The length of the token at `at`, which is not the end of the text. */
static size_t token_length(const char *at)
{
    if (*at != '"')
        return strchr("{}[]:,", *at) ? 1 : strcspn(at, SPACE "{}[]:,\"");
    size_t length = 1;
    while (at[length] && at[length] != '"')
        length += at[length] == '\\' && at[length + 1] ? 2 : 1;
    return length + (at[length] == '"');
}

static const char *skip_space(const char *at)
{
    while (*at == ' ' || *at == '\t' || *at == '\n' || *at == '\r')
        at++;
    return at;
}

static bool starts_value(const char *token, const char *next)
{
    return !strchr("}]:,", *token) && *next != ':';
}

static bool is_escape(const char *after)
{
    if (*after != 'u')
        return *after && strchr("\"\\/bfnrt", *after);
    for (size_t at = 1; at <= 4; at++)
        if (!isxdigit((unsigned char)after[at]))
            return false;
    return true;
}

static bool check_string(const Json *json, const char *start)
{
    for (const char *at = start + 1; *at != '"'; at++) {
        if (!*at || *at == '\n' || *at == '\r')
            return fail_syntax(json, at, "the string has no closing quote on its line");
        if ((unsigned char)*at < ' ')
            return fail_at(json, at, "a control character in a string must be escaped");
        if (*at != '\\')
            continue;
        if (!is_escape(at + 1)) {
            fail_at(json, at, "this backslash starts no JSON escape");
            return error_remedy(json->error, PATH_ADVICE);
        }
        if (str_starts(++at, "u0000"))
            return fail_at(json, at - 1, "a string cannot hold \\u0000");
    }
    return true;
}

static bool skip_digits(const char **at)
{
    size_t count = strspn(*at, DIGITS);
    *at += count;
    return count > 0;
}

static bool is_number(const char *at, const char *end)
{
    at += *at == '-';
    if ((at[0] == '0' && isdigit((unsigned char)at[1])) || !skip_digits(&at))
        return false;
    if (*at == '.') {
        at++;
        if (!skip_digits(&at))
            return false;
    }
    if (*at == 'e' || *at == 'E') {
        at += at[1] == '+' || at[1] == '-' ? 2 : 1;
        if (!skip_digits(&at))
            return false;
    }
    return at == end;
}

static bool check_word(const Json *json, const char *at, size_t length)
{
    static const char *const words[] = {"true", "false", "null"};
    for (size_t word = 0; word < COUNT_OF(words); word++)
        if (length == strlen(words[word]) && str_starts(at, words[word]))
            return true;
    if (is_number(at, at + length))
        return true;
    if (*at == '/' || *at == '#')
        return fail_syntax(json, at, "JSON has no comments");
    return fail_syntax(json, at,
                       str_format(json->arena, "%.*s is not JSON: text goes in plain double quotes",
                                  length < MOST_SHOWN ? (int)length : MOST_SHOWN, at));
}

/* Two tokens in a row: the commonest slips, for which cJSON's position alone is little help. */
static bool check_pair(const Json *json, const char *token, const char *next)
{
    if (*token == ',' && (*next == '}' || *next == ']'))
        return fail_at(json, token, "JSON allows no comma after the last item");
    if (!strchr("{[:,", *token) && !strchr("}]:,", *next))
        return fail_syntax(json, next, "a comma or a colon is missing before this");
    return true;
}

static bool check_tokens(const Json *json, size_t most_values)
{
    size_t depth = 0;
    size_t values = 0;
    const char *at = skip_space(json->text);
    if (!*at)
        return error_set(json->error, "read", json->file, "it is empty");
    do {
        size_t length = token_length(at);
        const char *next = skip_space(at + length);
        if (*at == '{' || *at == '[') {
            if (++depth > JSON_MOST_DEPTH)
                return fail_at(
                    json, at,
                    str_format(json->arena, "nested past the limit of %d levels", JSON_MOST_DEPTH));
        } else if (*at == '}' || *at == ']') {
            depth -= depth > 0;
        } else if (*at == '"' ? !check_string(json, at)
                              : *at != ':' && *at != ',' && !check_word(json, at, length)) {
            return false;
        }
        values += starts_value(at, next);
        if (values > most_values)
            return fail_at(json, at,
                           str_format(json->arena, "past the limit of %zu values", most_values));
        if (depth && *next != '/' && !check_pair(json, at, next))
            return false;
        at = next;
    } while (*at && depth);
    if (depth)
        return fail_at(json, at, "the text ends before its closing bracket");
    return !*at || fail_syntax(json, at, "there is more after the end of the JSON value");
}

typedef struct {
    const cJSON *node;
    size_t index;
} Member;

static int compare_members(const void *left, const void *right)
{
    const Member *a = left;
    const Member *b = right;
    int order = strcmp(a->node->string, b->node->string);
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

/* Sorts, since no choice of keys can make that slow. `scratch` is reused from object to object. */
static bool check_duplicates(const Json *json, const cJSON *node, Buffer *scratch)
{
    const cJSON *child = NULL;
    if (cJSON_IsObject(node) && node->child) {
        size_t count = 0;
        scratch->length = 0;
        cJSON_ArrayForEach (child, node)
            buffer_bytes(scratch, &(Member){child, count++}, sizeof(Member));
        Member *members = (void *)scratch->data;
        qsort(members, count, sizeof *members, compare_members);
        for (size_t at = 1; at < count; at++)
            if (str_equal(members[at - 1].node->string, members[at].node->string))
                return json_error(json, members[at].node, "duplicate key: it is given twice");
    }
    cJSON_ArrayForEach (child, node)
        if (!check_duplicates(json, child, scratch))
            return false;
    return true;
}

/* cJSON's allocator is global, so the choice of arena is made for each thread. */
static _Thread_local Arena *parsing_into;

static void *allocate(size_t size)
{
    return parsing_into ? arena_alloc(parsing_into, size, 1) : malloc(size);
}

static void release(void *memory)
{
    if (!parsing_into)
        free(memory);
}

bool json_parse(Json *json, Arena *arena, const char *file, const char *text, size_t most_bytes,
                Error *error)
{
    *json = (Json){.arena = arena, .error = error, .file = file, .text = text};
    if (strlen(text) > most_bytes)
        return error_set(error, "read", file, "it is larger than the limit of %zu bytes",
                         most_bytes);
    if (!check_tokens(json, most_bytes / JSON_BYTES_PER_VALUE))
        return false;

    const char *end = text;
    cJSON_InitHooks(&(cJSON_Hooks){allocate, release});
    parsing_into = arena;
    json->root = cJSON_ParseWithOpts(text, &end, true);
    parsing_into = NULL;
    if (!json->root)
        return fail_syntax(json, end,
                           "this is not valid JSON: check the brackets, commas and quotes");
    return check_duplicates(json, json->root, &(Buffer){.arena = arena});
}

/* Whether `wanted` is at or below `node`. Counts the values before it, and builds its path. */
static bool find_node(Arena *arena, const cJSON *node, const cJSON *wanted, size_t *before,
                      const char **path)
{
    if (node == wanted)
        return true;
    ++*before;
    size_t index = 0;
    for (const cJSON *child = node->child; child; child = child->next, index++) {
        if (find_node(arena, child, wanted, before, path)) {
            *path = cJSON_IsObject(node)
                        ? str_format(arena, ".%.*s%s", MOST_SHOWN, child->string, *path)
                        : str_format(arena, "[%zu]%s", index, *path);
            return true;
        }
    }
    return false;
}

/* Where the value with `before` others ahead of it starts, or its key if it has one. */
static const char *find_value(const char *text, size_t before)
{
    const char *key = NULL;
    const char *at = skip_space(text);
    while (*at) {
        const char *next = skip_space(at + token_length(at));
        if (starts_value(at, next) && before-- == 0)
            return key ? key : at;
        if (*at != ':')
            key = *next == ':' ? at : NULL;
        at = next;
    }
    return at;
}

bool json_error(const Json *json, const cJSON *node, const char *cause, ...)
{
    va_list arguments;
    va_start(arguments, cause);
    const char *text = str_vformat(json->arena, cause, arguments);
    va_end(arguments);

    size_t before = 0;
    const char *path = "";
    bool found = json->root && find_node(json->arena, json->root, node, &before, &path);
    if (*path)
        text = str_format(json->arena, "%s: %s", path + (*path == '.'), text);
    return found && json->text ? fail_at(json, find_value(json->text, before), text)
                               : error_set(json->error, "read", json->file, "%s", text);
}

bool json_line(const Json *json, const cJSON *node, const char **line)
{
    static const char controls[] = "\b\f\n\r\t";
    if (!node || !json_text(json, node, line))
        return !node;
    for (const char *at = *line; *at; at++) {
        const char *control = strchr(controls, *at);
        if (control) {
            json_error(json, node, "the backslash in \\%c makes a control character",
                       "bfnrt"[control - controls]);
            return error_remedy(json->error, PATH_ADVICE);
        }
        if ((unsigned char)*at < ' ')
            return json_error(json, node, "it holds a control character");
    }
    return true;
}
