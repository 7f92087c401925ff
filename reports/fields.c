#include "reports/fields.h"

#include <assert.h>

static_assert(sizeof(Verdict) == sizeof(uint32_t) && sizeof(int) == sizeof(uint32_t),
              "choices and codes are copied as 32 bits");

/* Each key is its member's name. */
#define MEMBER(type, member, how) .key = #member, .offset = offsetof(type, member), .kind = (how)
#define WORDS(list) .words = (list), .word_count = COUNT_OF(list)
#define NESTED(name) .key = (name), .kind = FIELD_NESTED

const Field fields_report[] = {
    {NESTED("schema"), .required = true},
    {MEMBER(Report, tool_version, FIELD_TEXT)},
    {MEMBER(Report, started, FIELD_TEXT)},
    {MEMBER(Report, seconds, FIELD_SECONDS)},
    {NESTED("host"), .required = true},
    {NESTED("gate")},
    {NESTED("totals")},
    {NESTED("target"), .required = true},
    {NESTED("options")},
    {NESTED("launches"), .required = true},
    {NESTED("problems")},
    {NESTED("clauses")},
    {NESTED("results"), .required = true},
    {NESTED("launch_log")},
    {0},
};

const Field fields_target[] = {
    {MEMBER(ReportTarget, name, FIELD_TEXT), .required = true},
    {MEMBER(ReportTarget, version, FIELD_TEXT)},
    {MEMBER(ReportTarget, source, FIELD_TEXT)},
    {MEMBER(ReportTarget, launcher, FIELD_TEXT)},
    {MEMBER(ReportTarget, launcher_sha256, FIELD_TEXT)},
    {MEMBER(ReportTarget, mechanism, FIELD_TEXT)},
    {NESTED("token")},
    {NESTED("definition")},
    {0},
};

const Field fields_host[] = {
    {NESTED("platform"), .required = true},
    {MEMBER(ReportHost, wine, FIELD_TEXT)},
    {MEMBER(ReportHost, os, FIELD_TEXT)},
    {MEMBER(ReportHost, architecture, FIELD_TEXT)},
    {MEMBER(ReportHost, file_system, FIELD_TEXT)},
    {MEMBER(ReportHost, elevated, FIELD_FLAG)},
    {0},
};

const Field fields_options[] = {
    {MEMBER(ReportOptions, only, FIELD_TEXTS)},
    {MEMBER(ReportOptions, skip, FIELD_TEXTS)},
    {MEMBER(ReportOptions, expect, FIELD_TEXT)},
    {MEMBER(ReportOptions, checks, FIELD_TEXT)},
    {MEMBER(ReportOptions, witness, FIELD_TEXT)},
    {MEMBER(ReportOptions, egress_url, FIELD_TEXT)},
    {MEMBER(ReportOptions, strict, FIELD_FLAG)},
    {MEMBER(ReportOptions, isolate, FIELD_FLAG)},
    {MEMBER(ReportOptions, disposable_host, FIELD_FLAG)},
    {0},
};

const Field fields_gate[] = {
    {MEMBER(ReportGate, outcome, FIELD_CHOICE), WORDS(report_outcomes), .required = true},
    {MEMBER(ReportGate, exit_code, FIELD_CODE), .required = true},
    {MEMBER(ReportGate, reasons, FIELD_TEXTS)},
    {0},
};

const Field fields_fact[] = {
    {MEMBER(ReportFact, name, FIELD_TEXT), .required = true},
    {MEMBER(ReportFact, value, FIELD_TEXT), .required = true},
    {0},
};

const Field fields_problem[] = {
    {MEMBER(ReportProblem, message, FIELD_TEXT), .required = true},
    {MEMBER(ReportProblem, output, FIELD_TEXT)},
    {MEMBER(ReportProblem, remedy, FIELD_TEXT)},
    {0},
};

const Field fields_clause[] = {
    {MEMBER(ReportClause, id, FIELD_TEXT), .required = true},
    {MEMBER(ReportClause, level, FIELD_CHOICE), WORDS(report_levels), .required = true},
    {MEMBER(ReportClause, title, FIELD_TEXT)},
    {MEMBER(ReportClause, status, FIELD_CHOICE), WORDS(report_clause_statuses), .required = true},
    {MEMBER(ReportClause, gates, FIELD_FLAG)},
    {MEMBER(ReportClause, reason, FIELD_TEXT)},
    {0},
};

const Field fields_result[] = {
    {MEMBER(ReportResult, id, FIELD_TEXT), .required = true},
    {MEMBER(ReportResult, clause, FIELD_TEXT), .required = true},
    {MEMBER(ReportResult, level, FIELD_CHOICE), WORDS(report_levels), .required = true},
    {MEMBER(ReportResult, policy, FIELD_TEXT)},
    {MEMBER(ReportResult, verdict, FIELD_CHOICE), WORDS(report_verdicts), .required = true},
    {MEMBER(ReportResult, evidence, FIELD_CHOICE), WORDS(report_evidence), .required = true},
    {MEMBER(ReportResult, gates, FIELD_FLAG)},
    {MEMBER(ReportResult, known, FIELD_TEXT)},
    {MEMBER(ReportResult, now_passes, FIELD_FLAG)},
    {MEMBER(ReportResult, lost, FIELD_FLAG)},
    {MEMBER(ReportResult, must_work, FIELD_FLAG)},
    {MEMBER(ReportResult, not_offered, FIELD_FLAG)},
    {MEMBER(ReportResult, tried, FIELD_TEXT)},
    {MEMBER(ReportResult, expected, FIELD_TEXT)},
    {MEMBER(ReportResult, seen, FIELD_TEXT)},
    {MEMBER(ReportResult, remedy, FIELD_TEXT)},
    {MEMBER(ReportResult, repro, FIELD_TEXT)},
    {MEMBER(ReportResult, seconds, FIELD_SECONDS)},
    {MEMBER(ReportResult, launch, FIELD_PLACE)},
    {0},
};

const Field fields_launch[] = {
    {MEMBER(ReportLaunch, policy, FIELD_TEXT)},
    {MEMBER(ReportLaunch, command, FIELD_TEXT)},
    {MEMBER(ReportLaunch, seconds, FIELD_SECONDS)},
    {MEMBER(ReportLaunch, exit_code, FIELD_CODE)},
    {MEMBER(ReportLaunch, ended, FIELD_TEXT)},
    {MEMBER(ReportLaunch, log, FIELD_TEXT)},
    {0},
};
