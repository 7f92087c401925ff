#include "sandbox/plan/win/usn_trial.h"

#include "common/path.h"
#include "common/win/file.h"
#include "sandbox/plan/plan.h"
#include "sandbox/plan/win/usn.h"

typedef struct {
    HANDLE volume;
    UsnPlace place;
    uint64_t folder, file;
    DWORD wanted, seen;
} Trial;

static void see_record(void *context, const USN_RECORD *record)
{
    Trial *trial = context;
    if (record->FileReferenceNumber == trial->file &&
        record->ParentFileReferenceNumber == trial->folder && record->Reason & trial->wanted)
        trial->seen |= record->Reason;
}

/* Whether the trial's file has a new record with that reason. */
static bool is_journalled(Trial *trial, DWORD reason)
{
    trial->wanted = reason;
    trial->seen = 0;
    return usn_read(trial->volume, &trial->place, see_record, trial) && trial->seen;
}

static bool try_changes(Trial *trial, const wchar_t *const names[3])
{
    bool sound = is_journalled(trial, USN_REASON_FILE_CREATE);
    for (int from = 0; sound && from < 2; from++)
        sound = MoveFileW(names[from], names[!from]) &&
                is_journalled(trial, USN_REASON_RENAME_NEW_NAME);
    if (!sound || !CreateHardLinkW(names[1], names[0], NULL) ||
        !is_journalled(trial, USN_REASON_HARD_LINK_CHANGE))
        return false;
    /* A record that calls the file closed must mean that its next link gets a record too. */
    return !(trial->seen & USN_REASON_CLOSE) || (CreateHardLinkW(names[2], names[0], NULL) &&
                                                 is_journalled(trial, USN_REASON_HARD_LINK_CHANGE));
}

static bool try_in(Arena *arena, const char *folder)
{
    const char *path = path_join(arena, folder, system_random_hex(arena, 8));
    const wchar_t *const names[] = {file_wide_path(arena, path),
                                    file_wide_path(arena, str_format(arena, "%s-1", path)),
                                    file_wide_path(arena, str_format(arena, "%s-2", path))};
    BY_HANDLE_FILE_INFORMATION info;
    Trial trial = {0};
    HANDLE opened =
        file_open(folder, FILE_READ_ATTRIBUTES, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
    if (opened && GetFileInformationByHandle(opened, &info)) {
        trial.folder = usn_file_id(&info);
        trial.volume = usn_open(folder, info.dwVolumeSerialNumber);
    }
    system_close(&opened);
    if (trial.volume && usn_end(trial.volume, &trial.place))
        opened = file_open(path, GENERIC_READ, CREATE_NEW, 0);
    bool sound = opened && GetFileInformationByHandle(opened, &info);
    if (sound) {
        trial.file = usn_file_id(&info);
        sound = try_changes(&trial, names);
    }
    system_close(&opened);
    system_close(&trial.volume);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        DeleteFileW(names[i]);
    return sound;
}

bool usn_trial_passes(const char *state)
{
    Arena arena = {0};
    const char *folder = path_join(&arena, state, PLAN_MEMORY);
    const char *note = path_join(&arena, folder, "trial-passed");
    size_t size = 0;
    const int64_t now = system_boot_time();
    const int64_t *then = (void *)file_read(&arena, note, sizeof now, &size, error_ignored());
    const bool passed =
        (then && size == sizeof now && system_is_this_boot(*then)) ||
        (try_in(&arena, folder) && file_write(note, &now, sizeof now, error_ignored()));
    arena_free(&arena);
    return passed;
}
