#include "reports/win/load.h"

#include "common/path.h"
#include "common/win/file.h"
#include "reports/format.h"

bool report_load(Arena *arena, const char *path, Report *report, Error *error)
{
    if (file_is_folder(path))
        path = path_join(arena, path, "report.json");
    const char *text = file_read_text(arena, path, REPORT_MOST_BYTES, error);
    return text && report_from_json(arena, path, text, report, error);
}
