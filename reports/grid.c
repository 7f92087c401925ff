#include "reports/grid.h"

#include "common/strmap.h"

typedef struct {
    Arena *arena;
    Grid grid;
    StrMap clauses, rows;
} Builder;

static void count_result(Tally *tally, const ReportResult *result)
{
    tally->all++;
    tally->of[result->verdict]++;
    tally->known[result->verdict] += grid_key_known(result) != NULL;
    tally->gating += result->gates;
    tally->seconds += result->seconds;
}

/* The grid's entry for a clause, which is described by `clause` if it is new. */
static GridClause *clause_entry(Builder *builder, const ReportClause *clause)
{
    void **slot = strmap_slot(builder->arena, &builder->clauses, clause->id);
    if (!*slot) {
        GridClause *entry = *slot = ARENA_NEW(builder->arena, GridClause, 1);
        entry->clause = arena_copy(builder->arena, clause, sizeof *clause);
        entry->cells = ARENA_NEW(builder->arena, const ReportClause *, builder->grid.columns);
        entry->tallies = ARENA_NEW(builder->arena, Tally, builder->grid.columns);
        *ARENA_PUSH(builder->arena, &builder->grid.clauses) = entry;
    }
    return *slot;
}

static void add_result(Builder *builder, size_t column, const ReportResult *result)
{
    GridClause *entry =
        clause_entry(builder, &(ReportClause){.id = result->clause, .level = result->level});
    void **slot = strmap_slot(builder->arena, &builder->rows, result->id);
    GridRow *row = *slot;
    if (!row) {
        row = *slot = ARENA_NEW(builder->arena, GridRow, 1);
        row->probe = result;
        row->cells = ARENA_NEW(builder->arena, const ReportResult *, builder->grid.columns);
        *ARENA_PUSH(builder->arena, &entry->rows) = row;
    }
    row->cells[column] = result;
    count_result(&entry->tallies[column], result);
    count_result(&builder->grid.totals[column], result);
}

const char *grid_column_name(Arena *arena, const Report *reports, size_t count, size_t column)
{
    const char *name = reports[column].target.name;
    for (size_t other = 0; other < count; other++)
        if (other != column && str_equal(reports[other].target.name, name))
            return str_format(arena, "%s (%zu)", name, column + 1);
    return name;
}

Grid grid_make(Arena *arena, const Report *reports, size_t count)
{
    Builder builder = {.arena = arena,
                       .grid = {.reports = reports,
                                .columns = count,
                                .names = ARENA_NEW(arena, const char *, count),
                                .totals = ARENA_NEW(arena, Tally, count)}};
    for (size_t column = 0; column < count; column++) {
        const Report *report = &reports[column];
        builder.grid.names[column] = grid_column_name(arena, reports, count, column);
        for (size_t i = 0; i < report->clauses.count; i++) {
            const ReportClause *clause = &report->clauses.items[i];
            clause_entry(&builder, clause)->cells[column] = clause;
        }
        for (size_t i = 0; i < report->results.count; i++)
            add_result(&builder, column, &report->results.items[i]);
    }
    return builder.grid;
}

bool grid_row_differs(const Grid *grid, const GridRow *row)
{
    for (size_t column = 0; column < grid->columns; column++)
        if (!row->cells[column] || row->cells[column]->verdict != row->probe->verdict)
            return true;
    return false;
}

ResultGroups grid_group(Arena *arena, const Report *report,
                        const char *(*key)(const ReportResult *result))
{
    ResultGroups groups = {0};
    StrMap by_key = {0};
    for (size_t i = 0; i < report->results.count; i++) {
        const ReportResult *result = &report->results.items[i];
        const char *name = key(result);
        if (!name)
            continue;
        void **slot = strmap_slot(arena, &by_key, name);
        ResultGroup *group = *slot;
        if (!group) {
            group = *slot = *ARENA_PUSH(arena, &groups) = ARENA_NEW(arena, ResultGroup, 1);
            group->key = name;
        }
        *ARENA_PUSH(arena, &group->results) = result;
    }
    return groups;
}

const char *grid_key_finding(const ReportResult *result)
{
    bool finding = result->gates || (result->verdict == VERDICT_FAIL && !result->known);
    return finding && result->verdict != VERDICT_ERROR ? result->clause : NULL;
}

const char *grid_key_error(const ReportResult *result)
{
    if (result->verdict != VERDICT_ERROR || grid_key_known(result))
        return NULL;
    return result->seen ? result->seen : "no record of an attempt";
}

const char *grid_key_known(const ReportResult *result)
{
    bool bad = result->verdict == VERDICT_FAIL || result->verdict == VERDICT_ERROR;
    return bad && !result->gates ? result->known : NULL;
}
