#include "server/journal.h"

#include <limits.h>

/* A USN is a record's offset in the journal, where Windows keeps its name too. Here each record
 * counts as one with a name of 18 letters. The sizes are those of a stock system drive. */
enum { STRIDE = 96, MOST_BYTES = 0x2000000, TRIMMED_BYTES = 0x400000 };
enum { CAPACITY = MOST_BYTES / STRIDE };
static const int64_t highest_usn = 0xFFFFFFF0000;

typedef struct {
    uint64_t file, parent;
    timeout_t time;
    uint32_t reasons, attributes;
} Change;

/* `first`, `next` and `lowest_valid` count records. */
typedef struct {
    uint64_t id;
    int64_t first, next, lowest_valid;
    bool deleted;
    Change ring[CAPACITY];
} Journal;

static Journal journals[VOLUME_COUNT];

Volume journal_volume_of(const char *path)
{
    static char drive[PATH_MAX];
    if (!drive[0]) {
        char link[64];
        snprintf(link, sizeof link, "/proc/self/fd/%d/drive_c", config_dir_fd);
        if (!realpath(link, drive))
            abort();
    }
    size_t length = strlen(drive);
    return strncmp(path, drive, length) == 0 && (!path[length] || path[length] == '/') ? VOLUME_C
                                                                                       : VOLUME_Z;
}

void journal_write(uint64_t file, Parent parent, uint32_t reasons, uint32_t attributes)
{
    Journal *journal = &journals[parent.volume];
    if (journal->deleted)
        return;
    if (journal->next - journal->first == CAPACITY)
        journal->first += TRIMMED_BYTES / STRIDE;
    journal->ring[journal->next++ % CAPACITY] =
        (Change){file, parent.id, current_time, reasons, attributes};
}

/* The new id is given when someone next looks. */
static void start_at(Journal *journal, int64_t next)
{
    journal->id = 0;
    journal->first = journal->lowest_valid = journal->next = next;
}

void journal_restamp(void)
{
    for (Journal *journal = journals; journal < journals + VOLUME_COUNT; journal++)
        start_at(journal, journal->next);
}

static const Journal *active(Volume volume)
{
    static uint64_t last_id;
    Journal *journal = &journals[volume];
    if (journal->deleted) {
        set_error(STATUS_JOURNAL_NOT_ACTIVE);
        return NULL;
    }
    if (!journal->id)
        journal->id = last_id = max(last_id + 1, (uint64_t)current_time);
    return journal;
}

void journal_query(Volume volume)
{
    const Journal *journal = active(volume);
    if (!journal)
        return;
    /* USN_JOURNAL_DATA_V2, which begins with the two earlier forms. */
    enum { SIZE_V0 = 56, SIZE_V1 = 64 };
    const struct {
        uint64_t id;
        int64_t first, next, lowest_valid, highest, size, trimmed;
        uint16_t least_version, most_version;
        uint32_t flags;
        uint64_t range_tracking[2];
    } data = {journal->id,
              journal->first * STRIDE,
              journal->next * STRIDE,
              journal->lowest_valid * STRIDE,
              highest_usn,
              MOST_BYTES,
              TRIMMED_BYTES,
              .least_version = 2,
              .most_version = 3};
    size_t room = get_reply_max_size();
    if (room < SIZE_V0)
        set_error(STATUS_BUFFER_TOO_SMALL);
    else
        set_reply_data(&data, room >= sizeof data ? sizeof data
                              : room >= SIZE_V1   ? SIZE_V1
                                                  : SIZE_V0);
}

/* USN_RECORD_V2 and USN_RECORD_V3 differ only in the width of the two ids between these parts. */
typedef struct {
    uint32_t size;
    uint16_t version, minor_version;
} Head;

typedef struct {
    int64_t usn, time;
    uint32_t reasons, source, security, attributes;
    uint16_t name_size, name_at;
    uint32_t padding;
} Tail;

static size_t id_size(unsigned version)
{
    return version == 2 ? sizeof(uint64_t) : 2 * sizeof(uint64_t);
}

static size_t record_size(unsigned version)
{
    return sizeof(Head) + 2 * id_size(version) + sizeof(Tail);
}

static void put_record(char *to, const Change *change, int64_t usn, unsigned version)
{
    size_t size = record_size(version), tail_at = size - sizeof(Tail);
    Head head = {size, version, 0};
    Tail tail = {usn, change->time, change->reasons, .attributes = change->attributes,
                 .name_at = tail_at + offsetof(Tail, padding)};
    memset(to, 0, size);
    memcpy(to, &head, sizeof head);
    memcpy(to + sizeof head, &change->file, sizeof change->file);
    memcpy(to + sizeof head + id_size(version), &change->parent, sizeof change->parent);
    memcpy(to + tail_at, &tail, sizeof tail);
}

static bool may_read(const Journal *journal, const JournalRead *asked, unsigned version)
{
    if (asked->id != journal->id || version < 2 || version < asked->least_version ||
        asked->start < 0)
        return refuse(STATUS_INVALID_PARAMETER);
    if (asked->start && asked->start < journal->first * STRIDE)
        return refuse(STATUS_JOURNAL_ENTRY_DELETED);
    if (asked->start % STRIDE || asked->start > journal->next * STRIDE)
        return refuse(STATUS_INVALID_PARAMETER);
    if (asked->bytes_to_wait_for)
        return refuse(STATUS_NOT_SUPPORTED);
    return get_reply_max_size() >= sizeof(int64_t) || refuse(STATUS_BUFFER_TOO_SMALL);
}

void journal_read(Volume volume, const JournalRead *asked)
{
    const Journal *journal = active(volume);
    unsigned version = min(asked->most_version, 3);
    if (!journal || !may_read(journal, asked, version))
        return;
    int64_t at = asked->start ? asked->start / STRIDE : journal->first;
    size_t used = sizeof at, size = record_size(version);
    size_t room = min(get_reply_max_size(), used + (journal->next - at) * size);
    char *answer = allocate(room);
    for (; at < journal->next; at++) {
        const Change *change = &journal->ring[at % CAPACITY];
        if (!(change->reasons & asked->reasons) ||
            (asked->only_on_close && !(change->reasons & REASON_CLOSE)))
            continue;
        if (used + size > room)
            break;
        put_record(answer + used, change, at * STRIDE, version);
        used += size;
    }
    *(int64_t *)answer = at * STRIDE;
    if (used == sizeof at && at < journal->next)
        set_error(STATUS_BUFFER_TOO_SMALL);
    else
        set_reply_data(answer, used);
    free(answer);
}

void journal_control(Volume volume, JournalAction action)
{
    Journal *journal = &journals[volume];
    if (action == JOURNAL_CREATE) {
        journal->deleted = false;
    } else if (active(volume) && action == JOURNAL_DELETE) {
        start_at(journal, 0);
        journal->deleted = true;
    } else if (!journal->deleted) {
        /* Only new records push old ones out, so no USN that was given out before stays valid. */
        journal->next += CAPACITY;
        journal->first = journal->next;
    }
}
