#include "sandbox/toml.h"

#define TOML_EXCEPTIONS 0
#define TOML_ENABLE_FORMATTERS 0
#define TOML_ENABLE_WINDOWS_COMPAT 0
#define TOML_MAX_NESTED_VALUES 16
/* Some of its assertions, and the assumptions that replace them, fail on malformed text. */
#define TOML_ASSERT(expression) static_cast<void>(0)
#undef NDEBUG
#include <toml++/toml.h>

#include <cstdio>

namespace
{

constexpr unsigned most_depth = 32, most_dots = 500;

bool refuse(TomlFault *fault, toml::source_position where, std::string_view cause)
{
    fault->line = where.line;
    fault->column = where.column;
    std::snprintf(fault->cause, sizeof fault->cause, "%s", std::string(cause).c_str());
    return false;
}

/* toml++ bounds nested values but not dotted keys, and recurses over both. */
bool check_dots(const char *text, TomlFault *fault)
{
    for (unsigned line = 1, dots = 0; *text; text++) {
        line += *text == '\n';
        dots = *text == '\n' ? 0 : dots + (*text == '.');
        if (dots > most_dots)
            return refuse(fault, {line, 1}, "the line passes the limit of 500 dots");
    }
    return true;
}

cJSON *new_node(const toml::node &node)
{
    if (const auto *text = node.as_string()) {
        /* A NUL would cut the text short. Another control character gets it refused. */
        std::string value = text->get();
        for (char &byte : value)
            byte = byte ? byte : '\1';
        return cJSON_CreateString(value.c_str());
    }
    if (const auto *whole = node.as_integer())
        return cJSON_CreateNumber(static_cast<double>(whole->get()));
    if (const auto *flag = node.as_boolean())
        return cJSON_CreateBool(flag->get());
    if (node.is_table())
        return cJSON_CreateObject();
    return node.is_array() ? cJSON_CreateArray() : cJSON_CreateNull();
}

bool fill(cJSON *made, const toml::node &node, unsigned depth, TomlFault *fault)
{
    made->valueint = static_cast<int>(node.source().begin.line);
    if (depth > most_depth)
        return refuse(fault, node.source().begin, "the nesting passes the limit of 32 levels");
    if (const auto *table = node.as_table()) {
        for (const auto &[key, value] : *table) {
            cJSON *child = new_node(value);
            cJSON_AddItemToObject(made, key.data(), child);
            if (!fill(child, value, depth + 1, fault))
                return false;
        }
    } else if (const auto *array = node.as_array()) {
        for (const toml::node &value : *array) {
            cJSON *child = new_node(value);
            cJSON_AddItemToArray(made, child);
            if (!fill(child, value, depth + 1, fault))
                return false;
        }
    }
    return true;
}

} // namespace

cJSON *toml_parse(const char *text, TomlFault *fault)
{
    if (!check_dots(text, fault))
        return nullptr;
    const toml::parse_result result = toml::parse(std::string_view(text));
    if (!result) {
        refuse(fault, result.error().source().begin, result.error().description());
        return nullptr;
    }
    cJSON *root = cJSON_CreateObject();
    if (fill(root, result.table(), 0, fault))
        return root;
    cJSON_Delete(root);
    return nullptr;
}
