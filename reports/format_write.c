/* Writes report.json with one record a line, so that grep and a text diff work on it. */
#include "common/json.h"
#include "common/text.h"
#include "reports/escape.h"
#include "reports/fields.h"
#include "reports/format.h"
#include "reports/grid.h"

#include <string.h>

enum { LONGEST_TEXT = 16 * 1024 };

static cJSON *text_node(Arena *arena, const char *text)
{
    text = escape_clip(arena, text, LONGEST_TEXT);
    return cJSON_CreateString(text_printable(arena, text, strlen(text)));
}

static cJSON *texts_node(Arena *arena, StrList texts)
{
    cJSON *array = texts.count ? cJSON_CreateArray() : NULL;
    for (size_t i = 0; i < texts.count; i++)
        cJSON_AddItemToArray(array, text_node(arena, texts.items[i]));
    return array;
}

/* NULL if the member is to be left out. */
static cJSON *field_node(Arena *arena, const Field *field, const void *member)
{
    switch (field->kind) {
    case FIELD_TEXT: {
        const char *text = *(const char *const *)member;
        return text || field->required ? text_node(arena, text) : NULL;
    }
    case FIELD_TEXTS:
        return texts_node(arena, *(const StrList *)member);
    case FIELD_FLAG:
        return *(const bool *)member ? cJSON_CreateTrue() : NULL;
    case FIELD_SECONDS: {
        double seconds = *(const double *)member;
        return cJSON_CreateRaw(str_format(arena, "%.3f", seconds > 0 ? seconds : 0));
    }
    case FIELD_PLACE: {
        size_t place = *(const size_t *)member;
        return place ? cJSON_CreateNumber((double)place) : NULL;
    }
    case FIELD_CODE:
        return cJSON_CreateNumber(*(const uint32_t *)member);
    case FIELD_CHOICE:
        return cJSON_CreateString(field->words[*(const uint32_t *)member]);
    default:
        return NULL;
    }
}

static cJSON *add_fields(cJSON *object, const Field *fields, const void *record)
{
    Arena scratch = {0};
    for (const Field *field = fields; field->key; field++) {
        cJSON *node = field_node(&scratch, field, (const char *)record + field->offset);
        if (node)
            cJSON_AddItemToObjectCS(object, field->key, node);
    }
    arena_free(&scratch);
    return object;
}

static cJSON *record_node(const Field *fields, const void *record)
{
    return add_fields(cJSON_CreateObject(), fields, record);
}

static cJSON *host_node(const Report *report)
{
    cJSON *host = cJSON_CreateObject();
    json_add_text(host, "platform", report_platform(report));
    return add_fields(host, fields_host, &report->host);
}

static cJSON *totals_node(Arena *arena, const Report *report)
{
    const Tally *tally = grid_make(arena, report, 1).totals;
    cJSON *totals = cJSON_CreateObject();
    for (size_t verdict = VERDICT_COUNT; verdict--;)
        cJSON_AddNumberToObject(totals, report_verdicts[verdict], (double)tally->of[verdict]);
    return totals;
}

static cJSON *target_node(Arena *arena, const ReportTarget *target)
{
    cJSON *node = record_node(fields_target, target);
    cJSON *token = target->token.count ? cJSON_AddArrayToObject(node, "token") : NULL;
    for (size_t i = 0; i < target->token.count; i++)
        cJSON_AddItemToArray(token, record_node(fields_fact, &target->token.items[i]));
    Json json;
    Error error = {0};
    if (target->definition &&
        json_parse(&json, arena, "", target->definition, REPORT_MOST_BYTES, &error) &&
        cJSON_IsObject(json.root))
        cJSON_AddItemToObject(node, "definition", cJSON_Duplicate(json.root, true));
    error_free(&error);
    return node;
}

/* Appends the node on one line, and deletes it. */
static void add_node(Buffer *out, cJSON *node)
{
    Arena scratch = {0};
    buffer_add(out, json_finish(&scratch, node, false));
    arena_free(&scratch);
}

static void add_member(Buffer *out, const char *key, cJSON *node)
{
    buffer_format(out, ",\n  \"%s\": ", key);
    add_node(out, node);
}

static void add_records(Buffer *out, const char *key, const Field *fields, const void *items,
                        size_t count, size_t size)
{
    buffer_format(out, ",\n  \"%s\": [", key);
    for (size_t i = 0; i < count; i++) {
        buffer_add(out, i ? ",\n    " : "\n    ");
        add_node(out, record_node(fields, (const char *)items + i * size));
    }
    buffer_add(out, count ? "\n  ]" : "]");
}

#define ADD_RECORDS(out, key, fields, list)                                                        \
    add_records(out, key, fields, (list).items, (list).count, sizeof *(list).items)

char *report_to_json(Arena *arena, const Report *report)
{
    Arena scratch = {0};
    Buffer out = {.arena = arena};
    buffer_format(&out, "{\n  \"schema\": %d", REPORT_SCHEMA);
    add_member(&out, "host", host_node(report));
    add_member(&out, "gate", record_node(fields_gate, &report->gate));
    add_member(&out, "totals", totals_node(&scratch, report));
    add_member(&out, "target", target_node(&scratch, &report->target));
    add_member(&out, "options", record_node(fields_options, &report->options));
    for (const Field *field = fields_report; field->key; field++) {
        cJSON *node = field_node(&scratch, field, (const char *)report + field->offset);
        if (node)
            add_member(&out, field->key, node);
    }
    add_member(&out, "launches", cJSON_CreateNumber((double)report->launches.count));
    ADD_RECORDS(&out, "problems", fields_problem, report->problems);
    ADD_RECORDS(&out, "clauses", fields_clause, report->clauses);
    ADD_RECORDS(&out, "results", fields_result, report->results);
    ADD_RECORDS(&out, "launch_log", fields_launch, report->launches);
    buffer_add(&out, "\n}\n");
    arena_free(&scratch);
    return buffer_text(&out);
}
