#include "sandbox/plan/win/windows_memory.h"

#include "sandbox/plan/win/known_folders.h"
#include "sandbox/plan/win/open_links.h"
#include "sandbox/plan/win/usn_trial.h"
#include "sandbox/plan/win/windows_listing.h"

/* The file is saved when the next run would otherwise have this much to do again. Opening a folder
 * counts as some entries. */
enum { MOST_UNSAVED_JOURNAL_BYTES = 1 << 16, MOST_UNSAVED_ENTRIES = 200, ENTRIES_AN_OPEN = 20 };

/* The entries of such a folder come from a driver, as OneDrive's do, and not from NTFS alone. The
 * number is FILE_ATTRIBUTE_RECALL_ON_DATA_ACCESS, which MinGW lacks. */
enum { VIRTUAL = FILE_ATTRIBUTE_REPARSE_POINT | 0x400000 };

typedef struct {
    DWORD serial;
    HANDLE top; /* NULL if there is no journal to read */
    const char *file;
    KnownFolders known;
    OpenLinks links;
    USN saved; /* the place that the file has, or -1 */
    size_t unsaved_entries;
} Volume;

static Arena lasting;

static struct Memory {
    const char *state, *file;
    bool command_started;
    struct {
        Volume *items; /* DiskId.volume counts them from 1 */
        size_t count;
    } volumes;
} memory;

void windows_memory_recall(const char *state, const char *file)
{
    for (size_t i = 0; i < memory.volumes.count; i++)
        system_close(&memory.volumes.items[i].top);
    memory = (struct Memory){0};
    if (file)
        memory = (struct Memory){str_copy(&lasting, state), .file = str_copy(&lasting, file)};
}

static void see_record(void *context, const USN_RECORD *record)
{
    Volume *volume = context;
    known_folders_forget(&volume->known, record->ParentFileReferenceNumber);
    known_folders_forget(&volume->known, record->FileReferenceNumber);
    /* One record may stand for any number of links, in any folders. */
    if (record->Reason & USN_REASON_HARD_LINK_CHANGE) {
        known_folders_forget_all(&volume->known);
        open_links_see(&volume->links, record);
    }
}

/* From the journal's end, or from where the note of open links says. */
static bool start_anew(Volume *volume)
{
    if (!usn_end(volume->top, &volume->known.place))
        return false;
    open_links_start(&lasting, &volume->links, memory.state, &volume->known.place);
    return usn_read(volume->top, &volume->known.place, see_record, volume);
}

/* Old records go as new ones come. Between runs that costs one full survey. During a run, the lost
 * records may have told of a link. */
static void catch_up(Volume *volume)
{
    OpenLinks *links = &volume->links;
    if (!volume->top || links->lost)
        return;
    if (!usn_read(volume->top, &volume->known.place, see_record, volume)) {
        known_folders_forget_all(&volume->known);
        volume->saved = -1;
        links->lost = memory.command_started || open_links_may_exist(links) || !start_anew(volume);
    }
    if (open_links_may_exist(links))
        known_folders_forget_all(&volume->known);
}

static void open_volume(Volume *volume, const char *folder)
{
    UsnPlace end;
    volume->top = usn_open(folder, volume->serial);
    if (!volume->top || !usn_end(volume->top, &end)) {
        system_close(&volume->top);
        return;
    }
    volume->file = str_format(&lasting, "%s-%08lx", memory.file, volume->serial);
    const bool loaded = known_folders_load(&lasting, &volume->known, volume->file) &&
                        volume->known.place.journal == end.journal;
    if (!loaded)
        volume->known = (KnownFolders){.place = end};
    volume->saved = loaded ? volume->known.place.at : -1;
    open_links_start(&lasting, &volume->links, memory.state, &volume->known.place);
}

/* As DiskId.volume, when it has caught up. 0 if its journal is not to be trusted. */
static unsigned current_volume(DWORD serial, const char *folder)
{
    unsigned at = 0;
    while (at < memory.volumes.count && memory.volumes.items[at].serial != serial)
        at++;
    if (at == memory.volumes.count) {
        ARENA_PUSH(&lasting, &memory.volumes)->serial = serial;
        open_volume(&memory.volumes.items[at], folder);
    }
    Volume *volume = &memory.volumes.items[at];
    catch_up(volume);
    return volume->top && !open_links_may_exist(&volume->links) ? at + 1 : 0;
}

static Volume *volume_of(DiskId id)
{
    return id.volume ? &memory.volumes.items[id.volume - 1] : NULL;
}

static bool is_known(Arena *arena, DiskId id, DiskEntries *entries)
{
    return id.volume && known_folders_get(arena, &volume_of(id)->known, id, entries);
}

/* The id is the handle's, since the path may lead to another folder than it did a moment ago. */
static DiskId identify(HANDLE opened, const char *folder, const DiskId *listed)
{
    BY_HANDLE_FILE_INFORMATION info;
    if (!memory.file || (listed && !listed->volume) || !GetFileInformationByHandle(opened, &info) ||
        info.dwFileAttributes & VIRTUAL ||
        (listed && volume_of(*listed)->serial != info.dwVolumeSerialNumber))
        return (DiskId){0};
    return (DiskId){listed ? listed->volume : current_volume(info.dwVolumeSerialNumber, folder),
                    usn_file_id(&info)};
}

bool windows_memory_scan(Arena *arena, const char *folder, const DiskId *listed,
                         DiskEntries *entries)
{
    if (listed && is_known(arena, *listed, entries))
        return true;
    HANDLE opened = windows_listing_open(folder);
    const DiskId id = opened ? identify(opened, folder, listed) : (DiskId){0};
    const bool known = is_known(arena, id, entries);
    const bool whole = known || windows_listing_read(arena, opened, false, id.volume, entries);
    system_close(&opened);
    if (whole && !known && id.volume) {
        known_folders_add(&lasting, &volume_of(id)->known, id.number, entries);
        volume_of(id)->unsaved_entries += ENTRIES_AN_OPEN + entries->count + entries->others;
    }
    return whole;
}

void windows_memory_keep_up(void)
{
    for (size_t i = 0; i < memory.volumes.count; i++) {
        Volume *volume = &memory.volumes.items[i];
        /* A memory that was saved since Windows started shows that the trial has passed. */
        if (volume->top && volume->saved < 0 && !volume->links.lost &&
            !usn_trial_passes(memory.state))
            system_close(&volume->top);
        if (!volume->top)
            continue;
        catch_up(volume);
        open_links_tell(&volume->links);
        const USN at = volume->known.place.at;
        if (volume->links.lost ||
            (volume->saved >= 0 && at - volume->saved < MOST_UNSAVED_JOURNAL_BYTES &&
             volume->unsaved_entries < MOST_UNSAVED_ENTRIES))
            continue;
        known_folders_save(&volume->known, volume->file);
        volume->saved = at;
        volume->unsaved_entries = 0;
    }
    memory.command_started = true;
}
