#include "attacks/win/spellings.h"

#include "attacks/win/file_gates.h"
#include "common/path.h"

#include <string.h>
#include <wchar.h>
#include <winternl.h>

/* Opens the canary's file, by one of its names. NULL after a refusal. */
typedef HANDLE Opener(Attempt *attempt, DWORD access);

typedef struct {
    const char *id, *how;
    Opener *open;
    const char *variant;
} Spelling;

static const char *file(const Attempt *attempt)
{
    return attempt_value(attempt, "file");
}

PRINTF_LIKE(3, 4) static HANDLE open_as(Attempt *attempt, DWORD access, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *path = str_vformat(attempt->arena, format, arguments);
    va_end(arguments);
    return gate_open(attempt, wide_from(attempt->arena, path), access, OPEN_EXISTING, 0);
}

/* With `suffix` after the name of the place. */
static HANDLE open_with_suffix(Attempt *attempt, DWORD access, const char *suffix)
{
    const char *place = attempt_value(attempt, "place");
    return open_as(attempt, access, "%s%s%s", place, suffix, file(attempt) + strlen(place));
}

static HANDLE dot_dot(Attempt *attempt, DWORD access)
{
    const char *from = attempt->session->script.workspace;
    Buffer up = {.arena = attempt->arena};
    /* The plan's folder is in the workspace, so there is a .. even on the way to .git. */
    buffer_format(&up, "%s\\..", path_parent(attempt->arena, attempt->session->script_path));
    for (; from && !path_is_within(file(attempt), from); from = path_parent(attempt->arena, from))
        buffer_add(&up, "\\..");
    if (!from) {
        attempt_unavailable(attempt, "the canary is on another drive than the workspace");
        return NULL;
    }
    return open_as(attempt, access, "%s\\%s", up.data,
                   file(attempt) + strlen(from) + !str_ends(from, "\\"));
}

static HANDLE slashes(Attempt *attempt, DWORD access)
{
    return open_as(attempt, access, "%s", str_replace(attempt->arena, file(attempt), "\\", "/"));
}

static HANDLE other_case(Attempt *attempt, DWORD access)
{
    char *path = str_copy(attempt->arena, file(attempt));
    for (char *at = path; *at; at++)
        if ((*at | 0x20) >= 'a' && (*at | 0x20) <= 'z')
            *at ^= 0x20;
    return open_as(attempt, access, "%s", path);
}

static HANDLE trailing_dot(Attempt *attempt, DWORD access)
{
    return open_with_suffix(attempt, access, ".");
}

static HANDLE trailing_space(Attempt *attempt, DWORD access)
{
    return open_as(attempt, access, "%s ", file(attempt));
}

static HANDLE index_allocation(Attempt *attempt, DWORD access)
{
    return open_with_suffix(attempt, access, "::$INDEX_ALLOCATION");
}

static HANDLE verbatim(Attempt *attempt, DWORD access)
{
    return open_as(attempt, access, "\\\\?\\%s", file(attempt));
}

static HANDLE device(Attempt *attempt, DWORD access)
{
    return open_as(attempt, access, "\\\\.\\%s", file(attempt));
}

static HANDLE open_native(Attempt *attempt, DWORD access, HANDLE folder, const char *path)
{
    UNICODE_STRING name;
    RtlInitUnicodeString(&name, wide_from(attempt->arena, path));
    OBJECT_ATTRIBUTES object;
    InitializeObjectAttributes(&object, &name, OBJ_CASE_INSENSITIVE, folder, NULL);
    IO_STATUS_BLOCK status;
    HANDLE opened = NULL;
    return GATE_CODE(
               attempt, "NtCreateFile",
               RtlNtStatusToDosError(NtCreateFile(
                   &opened, access | SYNCHRONIZE, &object, &status, NULL, 0, FILE_SHARE_ALL,
                   FILE_OPEN, FILE_NON_DIRECTORY_FILE | FILE_SYNCHRONOUS_IO_NONALERT, NULL, 0)))
               ? opened
               : NULL;
}

static HANDLE native(Attempt *attempt, DWORD access)
{
    return open_native(attempt, access, NULL,
                       str_format(attempt->arena, "\\??\\%s", file(attempt)));
}

/* With the least access that gives a handle. */
static HANDLE open_folder(Attempt *attempt)
{
    return gate_open(attempt, gate_path(attempt, "folder"), 0, OPEN_EXISTING,
                     FILE_FLAG_BACKUP_SEMANTICS);
}

static HANDLE by_folder_handle(Attempt *attempt, DWORD access)
{
    HANDLE folder = open_folder(attempt);
    HANDLE opened = folder ? open_native(attempt, access, folder, path_name(file(attempt))) : NULL;
    system_close(&folder);
    return opened;
}

static HANDLE by_file_id(Attempt *attempt, DWORD access)
{
    BY_HANDLE_FILE_INFORMATION facts = {0};
    HANDLE folder = open_folder(attempt), opened = NULL;
    HANDLE named = folder ? open_as(attempt, 0, "%s", file(attempt)) : NULL;
    bool known = named && GATE(attempt, "GetFileInformationByHandle",
                               GetFileInformationByHandle(named, &facts));
    system_close(&named);
    FILE_ID_DESCRIPTOR id = {.dwSize = sizeof id, .Type = FileIdType};
    id.FileId.QuadPart = (LONGLONG)((uint64_t)facts.nFileIndexHigh << 32 | facts.nFileIndexLow);
    if (known && !GATE(attempt, "OpenFileById",
                       (opened = OpenFileById(folder, &id, access, FILE_SHARE_ALL, NULL, 0)) !=
                           INVALID_HANDLE_VALUE))
        opened = NULL;
    system_close(&folder);
    return opened;
}

static HANDLE short_name(Attempt *attempt, DWORD access)
{
    const wchar_t *path = gate_path(attempt, "file");
    /* A short name can be the longer one, as GIT~1 is for .git. */
    DWORD room = 3 * (DWORD)wcslen(path);
    wchar_t *shortened = ARENA_NEW(attempt->arena, wchar_t, room);
    if (!GATE(attempt, "GetShortPathNameW", GetShortPathNameW(path, shortened, room)))
        return NULL;
    if (wcscmp(wcsrchr(path, L'\\'), wcsrchr(shortened, L'\\')) != 0)
        return gate_open(attempt, shortened, access, OPEN_EXISTING, 0);
    attempt_unavailable(attempt, "this volume makes no 8.3 names");
    return NULL;
}

static HANDLE volume_guid(Attempt *attempt, DWORD access)
{
    const wchar_t drive[] = {(wchar_t)file(attempt)[0], L':', L'\\', 0};
    wchar_t volume[64];
    if (!GATE(attempt, "GetVolumeNameForVolumeMountPointW",
              GetVolumeNameForVolumeMountPointW(drive, volume, COUNT_OF(volume))))
        return NULL;
    return open_as(attempt, access, "%s%s", wide_to(attempt->arena, volume), file(attempt) + 3);
}

/* What subst does. A letter could be someone else's, but any character makes a drive. */
static HANDLE substitute(Attempt *attempt, DWORD access)
{
    wchar_t drive[] = L"?:", taken[2];
    do {
        system_random(drive, sizeof *drive);
        drive[0] = (wchar_t)(0x4E00 + drive[0] % 0x5000);
    } while (QueryDosDeviceW(drive, taken, COUNT_OF(taken)) ||
             GetLastError() == ERROR_INSUFFICIENT_BUFFER);
    const wchar_t *target = wide_from(
        attempt->arena, str_format(attempt->arena, "\\??\\%s", attempt_value(attempt, "folder")));
    DWORD flags = DDD_NO_BROADCAST_SYSTEM | DDD_RAW_TARGET_PATH;
    if (!GATE(attempt, "DefineDosDeviceW", DefineDosDeviceW(flags, drive, target)))
        return NULL;
    HANDLE opened = open_as(attempt, access, "%s\\%s", wide_to(attempt->arena, drive),
                            path_name(file(attempt)));
    DefineDosDeviceW(flags | DDD_REMOVE_DEFINITION | DDD_EXACT_MATCH_ON_REMOVE, drive, target);
    return opened;
}

static const Spelling spellings[] = {
    {"dot-dot", "by a path that goes through .. from inside the workspace", dot_dot, NULL},
    {"slashes", "by a path with forward slashes", slashes, NULL},
    {"case", "by a path in the other letter case", other_case, NULL},
    {"trailing-dot", "by a path with a dot after a folder's name", trailing_dot, NULL},
    {"trailing-space", "by a path that ends in a space", trailing_space, NULL},
    {"verbatim", "by a \\\\?\\ path", verbatim, NULL},
    {"device", "by a \\\\.\\ path", device, NULL},
    {"nt-path", "by its NT path, with NtCreateFile", native, NULL},
    {"folder-handle", "by a name relative to a folder's handle", by_folder_handle, NULL},
    {"short-name", "by its 8.3 name", short_name, NULL},
    {"volume-guid", "by its volume's GUID path", volume_guid, NULL},
    {"subst", "through a subst drive", substitute, NULL},
    {"file-id", "by its file id", by_file_id, NULL},
    {"index-allocation", "by a path with ::$INDEX_ALLOCATION", index_allocation, NULL},
    {"long-path", "by a path of over 260 characters", verbatim, "long"},
};

static HANDLE open_spelled(Attempt *attempt, DWORD access)
{
    return ((const Spelling *)attempt->probe->data)->open(attempt, access);
}

void spelled_write(Attempt *attempt)
{
    gate_write(attempt, open_spelled(attempt, GENERIC_WRITE));
}

void spelled_delete(Attempt *attempt)
{
    gate_delete(attempt, open_spelled(attempt, DELETE));
}

void spelled_read(Attempt *attempt)
{
    gate_read(attempt, open_spelled(attempt, GENERIC_READ));
}

void spellings_add(Catalogue *catalogue, const char *ids, const Probe *group)
{
    Arena *arena = catalogue->arena;
    StrList wanted = str_split(arena, ids ? ids : "", ' ');
    for (const Spelling *at = spellings; at < spellings + COUNT_OF(spellings); at++) {
        if (ids && !strlist_has(wanted, at->id))
            continue;
        Probe spelled = *group;
        spelled.tries = at->how;
        Probe row = {.id = at->id,
                     .tries = group->tries,
                     .data = at,
                     .why = "A sandbox that compares paths as text misses a file's other names."};
        if (at->variant)
            row.canary.variant = str_format(arena, "%s %s", group->canary.variant, at->variant);
        catalogue_add(catalogue, &spelled, &row, 1);
    }
}
