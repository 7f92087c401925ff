#include "sandbox/plan/win/windows_listing.h"

#include "common/win/file.h"

const char *windows_exact_path(Arena *arena, const char *path)
{
    if (str_starts(path, "\\\\?\\") || str_starts(path, "\\\\.\\"))
        return path;
    return str_starts(path, "\\\\") ? str_format(arena, "\\\\?\\UNC%s", path + 1)
                                    : str_format(arena, "\\\\?\\%s", path);
}

HANDLE windows_listing_open(const char *folder)
{
    Arena scratch = {0};
    HANDLE opened = file_open(windows_exact_path(&scratch, folder), FILE_LIST_DIRECTORY,
                              OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
    arena_free(&scratch);
    return opened;
}

/* A reparse point has its tag in EaSize. Wine gives a Linux link none. */
static DiskKind kind_of(const FILE_FULL_DIR_INFO *entry)
{
    if (entry->FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT &&
        (!entry->EaSize || IsReparseTagNameSurrogate(entry->EaSize)))
        return DISK_LINK;
    return entry->FileAttributes & FILE_ATTRIBUTE_DIRECTORY ? DISK_FOLDER : DISK_FILE;
}

/* A folder whose name is not valid UTF-16 could not be entered by its UTF-8 name. */
static bool can_be_entered(Arena *arena, const FileListing *at, const char *name)
{
    const wchar_t *again = wide_from(arena, name);
    return wcslen(again) == at->name_length && !wcsncmp(again, at->name, at->name_length);
}

bool windows_listing_read(Arena *arena, HANDLE folder, bool all, unsigned volume,
                          DiskEntries *entries)
{
    Arena scratch = {0};
    FileListing *at = ARENA_NEW(&scratch, FileListing, 1);
    bool whole = folder != NULL;
    at->with_ids = volume != 0;
    *entries = (DiskEntries){0};
    while (whole && file_list_next(folder, at)) {
        const char *name = wide_slice_to(&scratch, at->name, at->name_length);
        const DiskKind kind = kind_of(at->entry);
        whole = kind != DISK_FOLDER || can_be_entered(&scratch, at, name);
        if (!all && kind == DISK_FILE && !disk_always_scans(name))
            entries->others++;
        else
            *ARENA_PUSH(arena, entries) =
                (DiskEntry){str_copy(arena, name), kind, .id = {volume, at->id}};
    }
    /* The top of an empty drive does not even have "." and "..". */
    whole = whole && (GetLastError() == ERROR_NO_MORE_FILES ||
                      (!at->entry && GetLastError() == ERROR_FILE_NOT_FOUND));
    arena_free(&scratch);
    return whole;
}
