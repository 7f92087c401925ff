/* The plain members of report.json's objects, as tables that both the writer and the reader use. */
#ifndef REPORTS_FIELDS_H
#define REPORTS_FIELDS_H

#include "reports/report.h"

typedef enum {
    FIELD_TEXT,    /* const char *; left out if NULL */
    FIELD_TEXTS,   /* StrList; left out if empty */
    FIELD_FLAG,    /* bool; left out if false */
    FIELD_SECONDS, /* double, to the millisecond */
    FIELD_PLACE,   /* size_t, from 1; left out if 0 */
    FIELD_CODE,    /* uint32_t or int */
    FIELD_CHOICE,  /* an enum, as one of `words` */
    FIELD_NESTED,  /* not plain: the caller reads and writes it */
} FieldKind;

typedef struct {
    const char *key; /* NULL ends a table */
    size_t offset;
    FieldKind kind;
    bool required;
    const char *const *words;
    size_t word_count;
} Field;

extern const Field fields_report[], fields_target[], fields_host[], fields_options[], fields_gate[],
    fields_fact[], fields_problem[], fields_clause[], fields_result[], fields_launch[];

#endif
