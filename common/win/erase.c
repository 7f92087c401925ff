#include "common/win/erase.h"

#include "common/path.h"
#include "common/win/file.h"
#include "common/win/privilege.h"
#include "common/win/unix.h"

#include <wchar.h>
#include <winternl.h>

enum { DEEPEST = 1000, TRIES = 20, PAUSE_MILLISECONDS = 100 };

/* FileDispositionInfoEx, which MinGW-w64 10 hides behind the wrong version macro. */
enum { DISPOSITION_INFO_EX = 21 };

static DWORD open_child(HANDLE parent, const wchar_t *name, DWORD access, HANDLE *child)
{
    UNICODE_STRING counted;
    RtlInitUnicodeString(&counted, name);
    OBJECT_ATTRIBUTES object;
    InitializeObjectAttributes(&object, &counted, 0, parent, NULL);
    IO_STATUS_BLOCK status;
    return RtlNtStatusToDosError(NtOpenFile(
        child, access | FILE_READ_ATTRIBUTES | SYNCHRONIZE, &object, &status, FILE_SHARE_ALL,
        FILE_OPEN_REPARSE_POINT | FILE_OPEN_FOR_BACKUP_INTENT | FILE_SYNCHRONOUS_IO_NONALERT));
}

typedef struct {
    wchar_t **items;
    size_t count;
} Names;

static Names list(Arena *arena, HANDLE folder)
{
    Names names = {0};
    for (FileListing *at = ARENA_NEW(arena, FileListing, 1); file_list_next(folder, at);) {
        size_t length = at->entry->FileNameLength / sizeof(wchar_t);
        wchar_t *name = ARENA_NEW(arena, wchar_t, length + 1);
        *ARENA_PUSH(arena, &names) = wmemcpy(name, at->entry->FileName, length);
    }
    return names;
}

static DWORD dispose(HANDLE object)
{
    FILE_DISPOSITION_INFO_EX flags = {FILE_DISPOSITION_FLAG_DELETE |
                                      FILE_DISPOSITION_FLAG_POSIX_SEMANTICS |
                                      FILE_DISPOSITION_FLAG_IGNORE_READONLY_ATTRIBUTE};
    /* Only NTFS and ReFS have the first form. */
    return SetFileInformationByHandle(object, (FILE_INFO_BY_HANDLE_CLASS)DISPOSITION_INFO_EX,
                                      &flags, sizeof flags) ||
                   SetFileInformationByHandle(object, FileDispositionInfo,
                                              &(FILE_DISPOSITION_INFO){TRUE}, 1)
               ? ERROR_SUCCESS
               : GetLastError();
}

/* Each name is opened relative to its folder's handle, so no swap of a folder above redirects it.
 */
static DWORD erase_child(HANDLE parent, const wchar_t *name, unsigned depth)
{
    if (depth > DEEPEST)
        return ERROR_FILENAME_EXCED_RANGE;
    HANDLE object = NULL;
    DWORD code = open_child(parent, name, DELETE | FILE_LIST_DIRECTORY, &object);
    if (code == ERROR_ACCESS_DENIED)
        code = open_child(parent, name, DELETE, &object);
    if (code)
        return code == ERROR_FILE_NOT_FOUND ? ERROR_SUCCESS : code;
    BY_HANDLE_FILE_INFORMATION facts;
    if (GetFileInformationByHandle(object, &facts) &&
        facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY &&
        !(facts.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT)) {
        Arena scratch = {0};
        Names names = list(&scratch, object);
        for (size_t i = 0; i < names.count; i++) {
            DWORD failure = erase_child(object, names.items[i], depth + 1);
            code = code ? code : failure;
        }
        arena_free(&scratch);
    }
    code = code ? code : dispose(object);
    CloseHandle(object);
    return code;
}

bool erase_by_handles(const char *path, Error *error)
{
    Arena scratch = {0};
    HANDLE parent = file_open(path_parent(&scratch, path), FILE_TRAVERSE, OPEN_EXISTING,
                              FILE_FLAG_BACKUP_SEMANTICS);
    DWORD code = parent ? ERROR_SUCCESS : GetLastError();
    /* With these, an administrator also removes what another account closed to everyone else. */
    bool borrowed = privilege_borrow(PRIVILEGE_BACKUP) && privilege_borrow(PRIVILEGE_RESTORE);
    /* A process that was just ended, or a virus scanner, holds files for a moment. */
    for (int try = 0; parent && try < TRIES && (!try || code); try++) {
        Sleep(try ? PAUSE_MILLISECONDS : 0);
        code = erase_child(parent, wide_from(&scratch, path_name(path)), 0);
    }
    if (borrowed)
        privilege_return();
    system_close(&parent);
    arena_free(&scratch);
    return file_was_absent(code) || system_succeeded(code, "remove", path, error);
}

static bool erase_by_rm(const char *path, Error *error)
{
    Arena scratch = {0};
    /* Only the parent is translated, since Wine would resolve a link in the last name. */
    const char *parent = unix_path(&scratch, path_parent(&scratch, path));
    const char *target = parent ? str_format(&scratch, "%s/%s", parent, path_name(path)) : NULL;
    const char *const remove[] = {"/bin/rm", "-rf", "--", target, NULL};
    const char *const unlock[] = {
        "/usr/bin/find", target,       "-type", "d",  "!", "-perm", "-u=rwx",
        "-exec",         "/bin/chmod", "u+rwx", "{}", ";", NULL};
    bool erased = !target || unix_run(remove) == 0;
    if (!erased && unix_run(unlock) >= 0)
        erased = unix_run(remove) == 0;
    arena_free(&scratch);
    return erased || error_set(error, "remove", path, "rm failed");
}

bool erase(const char *path, Error *error)
{
    return system_wine_version() ? erase_by_rm(path, error) : erase_by_handles(path, error);
}
