/* Reads a stored report, which may come from anyone. */
#ifndef REPORTS_WIN_LOAD_H
#define REPORTS_WIN_LOAD_H

#include "common/error.h"
#include "reports/report.h"

/* `path` is a report.json or the folder that holds one. Strings may still hold any text. */
bool report_load(Arena *arena, const char *path, Report *report, Error *error);

#endif
