#include "sandbox/plan/win/open_links.h"

#include "common/win/file.h"
#include "sandbox/plan/plan.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    int64_t boot;
    USN from;
} Note;

static bool read_note(const OpenLinks *links, USN *from)
{
    Arena scratch = {0};
    Note note = {0};
    size_t size = 0;
    const char *data = file_read(&scratch, links->note, sizeof note, &size, error_ignored());
    if (data && size == sizeof note)
        memcpy(&note, data, sizeof note);
    arena_free(&scratch);
    *from = note.from;
    return system_is_this_boot(note.boot);
}

void open_links_start(Arena *arena, OpenLinks *links, const char *state, UsnPlace *place)
{
    USN from = 0;
    links->note =
        str_format(arena, "%s\\" PLAN_MEMORY "\\open-links-%016" PRIx64, state, place->journal);
    links->noted = read_note(links, &from);
    if (links->noted && from < place->at)
        place->at = from;
    links->from = place->at;
}

void open_links_see(OpenLinks *links, const USN_RECORD *record)
{
    size_t at = 0;
    while (at < links->count && links->items[at].file != record->FileReferenceNumber)
        at++;
    const bool listed = at < links->count, closed = record->Reason & USN_REASON_CLOSE;
    if (listed && closed) {
        memmove(&links->items[at], &links->items[at + 1],
                (--links->count - at) * sizeof *links->items);
    } else if (!listed && !closed && at == OPEN_LINKS_MOST) {
        links->lost = true;
    } else if (!listed && !closed) {
        links->items[at].file = record->FileReferenceNumber;
        links->items[links->count++].at = record->Usn;
    }
}

bool open_links_may_exist(const OpenLinks *links)
{
    return links->lost || links->count;
}

void open_links_tell(OpenLinks *links)
{
    USN said = 0;
    if (!links->noted && !open_links_may_exist(links))
        return;
    links->noted = read_note(links, &said);
    if (open_links_may_exist(links)) {
        const Note note = {system_boot_time(), links->lost ? links->from : links->items[0].at};
        if (!links->noted || note.from < said)
            links->noted = file_replace_unflushed(links->note, &note, sizeof note, error_ignored());
    } else if (links->noted && said >= links->from) {
        Arena scratch = {0};
        links->noted = !DeleteFileW(file_wide_path(&scratch, links->note));
        arena_free(&scratch);
    }
}
