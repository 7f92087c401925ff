/* The typed readers, and printing. Parsing and places are in json_parse.c. */
#include "common/json.h"

#include "common/nearest.h"

#include <float.h>
#include <string.h>

const cJSON *json_get(const cJSON *object, const char *key)
{
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

static const char *type_name(const cJSON *node)
{
    return cJSON_IsObject(node)   ? "an object"
           : cJSON_IsArray(node)  ? "a list"
           : cJSON_IsString(node) ? "a string"
           : cJSON_IsNumber(node) ? "a number"
           : cJSON_IsBool(node)   ? "true or false"
                                  : "null";
}

static bool expect_type(const Json *json, const cJSON *node, bool right, const char *wanted)
{
    return !node || right ||
           json_error(json, node, "expected %s, found %s", wanted, type_name(node));
}

bool json_object(const Json *json, const cJSON *node)
{
    return expect_type(json, node, cJSON_IsObject(node), "an object");
}

bool json_array(const Json *json, const cJSON *node)
{
    return expect_type(json, node, cJSON_IsArray(node), "a list");
}

/* Steps through "a b! c" without allocating, since it runs for each entry of a long list. */
static bool next_key(const char **key, size_t *length)
{
    *key += *length;
    *key += strspn(*key, "! ");
    *length = strcspn(*key, "! ");
    return *length > 0;
}

static bool is_key(const cJSON *member, const char *key, size_t length)
{
    return strncmp(member->string, key, length) == 0 && !member->string[length];
}

static bool require_keys(const Json *json, const cJSON *node, const char *key, bool all)
{
    for (size_t length = 0; next_key(&key, &length);) {
        if (!all && key[length] != '!')
            continue;
        const cJSON *member = node->child;
        while (member && !is_key(member, key, length))
            member = member->next;
        if (!member)
            return json_error(json, node, "the key \"%.*s\" is missing", (int)length, key);
    }
    return true;
}

static bool is_known(const cJSON *member, const char *key)
{
    for (size_t length = 0; next_key(&key, &length);)
        if (is_key(member, key, length))
            return true;
    return false;
}

bool json_keys(const Json *json, const cJSON *node, const char *keys)
{
    if (!node || !json_object(json, node))
        return !node;
    const cJSON *member = NULL;
    cJSON_ArrayForEach (member, node) {
        if (is_known(member, keys))
            continue;
        StrList names = str_split(json->arena, str_replace(json->arena, keys, "!", ""), ' ');
        json_error(json, member, "unknown key");
        return error_remedy(json->error, "%s", nearest_advice(json->arena, member->string, names));
    }
    return require_keys(json, node, keys, false);
}

bool json_require(const Json *json, const cJSON *node, const char *keys)
{
    return !node || (json_object(json, node) && require_keys(json, node, keys, true));
}

bool json_flag(const Json *json, const cJSON *node, bool *flag)
{
    if (cJSON_IsBool(node))
        *flag = cJSON_IsTrue(node);
    return expect_type(json, node, cJSON_IsBool(node), "true or false");
}

bool json_number(const Json *json, const cJSON *node, double *number)
{
    if (!node || !expect_type(json, node, cJSON_IsNumber(node), "a number"))
        return !node;
    *number = node->valuedouble;
    return (*number >= -DBL_MAX && *number <= DBL_MAX) ||
           json_error(json, node, "the number is too large");
}

bool json_whole(const Json *json, const cJSON *node, uint64_t most, uint64_t *number)
{
    double value = 0;
    if (!node || !json_number(json, node, &value))
        return !node;
    if (value < 0 || value > (double)most || value != (double)(uint64_t)value)
        return json_error(json, node, "expected a whole number from 0 to %llu",
                          (unsigned long long)most);
    *number = (uint64_t)value;
    return true;
}

bool json_text(const Json *json, const cJSON *node, const char **text)
{
    if (!node || !expect_type(json, node, cJSON_IsString(node), "a string"))
        return !node;
    *text = node->valuestring;
    return true;
}

static bool read_list(const Json *json, const cJSON *node, StrList *list,
                      bool (*read)(const Json *, const cJSON *, const char **))
{
    if (!node || !expect_type(json, node, cJSON_IsArray(node), "a list of strings"))
        return !node;
    *list = (StrList){0};
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, node)
        if (!read(json, item, ARENA_PUSH(json->arena, list)))
            return false;
    return true;
}

bool json_texts(const Json *json, const cJSON *node, StrList *texts)
{
    return read_list(json, node, texts, json_text);
}

bool json_lines(const Json *json, const cJSON *node, StrList *lines)
{
    return read_list(json, node, lines, json_line);
}

bool json_choice(const Json *json, const cJSON *node, const char *const *names, size_t count,
                 size_t *index)
{
    const char *text = "";
    if (!node || !json_text(json, node, &text))
        return !node;
    for (size_t at = 0; at < count; at++) {
        if (str_equal(names[at], text)) {
            *index = at;
            return true;
        }
    }
    StrList choices = {0};
    for (size_t at = 0; at < count; at++)
        if (names[at])
            strlist_add(json->arena, &choices, names[at]);
    json_error(json, node, "unknown value \"%.60s\"", text);
    return error_remedy(json->error, "%s", nearest_advice(json->arena, text, choices));
}

bool json_schema(const Json *json, unsigned newest)
{
    const cJSON *node = json_get(json->root, "schema");
    uint64_t schema = newest;
    if (!json_whole(json, node, UINT32_MAX, &schema))
        return false;
    if (schema <= newest)
        return schema > 0 || json_error(json, node, "schemas are numbered from 1");
    json_error(json, node, "it is from a newer schema (%u), and this release reads up to %u",
               (unsigned)schema, newest);
    return error_remedy(json->error, "Use a newer release.");
}

cJSON *json_from_texts(StrList texts)
{
    cJSON *array = cJSON_CreateArray();
    for (size_t at = 0; at < texts.count; at++)
        cJSON_AddItemToArray(array, cJSON_CreateString(texts.items[at]));
    return array;
}

void json_add_text(cJSON *object, const char *key, const char *text)
{
    if (text)
        cJSON_AddStringToObject(object, key, text);
}

char *json_print(Arena *arena, const cJSON *node, bool pretty)
{
    char *printed = pretty ? cJSON_Print(node) : cJSON_PrintUnformatted(node);
    /* cJSON fails only without memory, and then this request ends the process. */
    if (!printed)
        return arena_alloc(arena, SIZE_MAX, 1);
    size_t length = strlen(printed);
    char *text = memcpy(arena_alloc(arena, length + 2, 1), printed, length);
    cJSON_free(printed);
    if (pretty)
        text[length] = '\n';
    return text;
}

char *json_finish(Arena *arena, cJSON *node, bool pretty)
{
    char *text = json_print(arena, node, pretty);
    cJSON_Delete(node);
    return text;
}

char *json_quote(Arena *arena, const char *text)
{
    return json_finish(arena, cJSON_CreateString(text), false);
}
