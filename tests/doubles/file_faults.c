/* The calls by which sandbox/acl reaches files. Each goes to the system unless a test has chosen it
 * to fail, lie or end the process.
 *
 * The model has no FAT and no cloud files, so two names draw a false answer: "on exFAT" lies on
 * such a volume, and "in the cloud" is a reparse point that is no link. */
#include "common/path.h"
#include "sandbox/acl/win/nt.h"
#include "tests/doubles/doubles.h"

#include <string.h>
#include <wchar.h>

#define NT_IO_DEVICE_ERROR ((NTSTATUS)0xC0000185)

/* The path by which NtCreateFile last opened each handle. To ask the system would be slow. */
typedef struct {
    Arena arena;
    const char *path;
} Opened;

static Opened *opened(HANDLE handle)
{
    static Opened all[1024];
    return &all[(uintptr_t)handle / 4 % COUNT_OF(all)];
}

static const char *path_of(HANDLE handle)
{
    return opened(handle)->path ? opened(handle)->path : "";
}

static bool is_named(HANDLE handle, const char *name)
{
    return str_ends(path_of(handle), name);
}

static bool works(const char *function, const char *path)
{
    if (doubles_call(function, path) != CALL_FAILS)
        return true;
    SetLastError(ERROR_IO_DEVICE);
    return false;
}

DOUBLE(NTSTATUS, NtCreateFile,
       (PHANDLE handle, ACCESS_MASK access, POBJECT_ATTRIBUTES object, PIO_STATUS_BLOCK io,
        PLARGE_INTEGER size, ULONG attributes, ULONG sharing, ULONG disposition, ULONG options,
        PVOID extended, ULONG extended_size))
{
    Arena arena = {0};
    const char *name =
        wide_slice_to(&arena, object->ObjectName->Buffer, object->ObjectName->Length / 2U);
    const char *path = object->RootDirectory
                           ? path_join(&arena, path_of(object->RootDirectory), name)
                           : name + strlen("\\??\\");
    NTSTATUS status =
        works("NtCreateFile", path)
            ? REAL(NtCreateFile)(handle, access, object, io, size, attributes, sharing, disposition,
                                 options, extended, extended_size)
            : NT_IO_DEVICE_ERROR;
    if (NT_SUCCESS(status)) {
        arena_free(&opened(*handle)->arena);
        *opened(*handle) = (Opened){arena, path};
    } else {
        arena_free(&arena);
    }
    return status;
}

DOUBLE(NTSTATUS, NtQuerySecurityObject,
       (HANDLE handle, SECURITY_INFORMATION parts, PSECURITY_DESCRIPTOR out, ULONG room,
        PULONG needed))
{
    return works("NtQuerySecurityObject", path_of(handle))
               ? REAL(NtQuerySecurityObject)(handle, parts, out, room, needed)
               : NT_IO_DEVICE_ERROR;
}

DOUBLE(NTSTATUS, NtSetSecurityObject,
       (HANDLE handle, SECURITY_INFORMATION parts, PSECURITY_DESCRIPTOR given))
{
    CallFate fate = doubles_call("NtSetSecurityObject", path_of(handle));
    if (fate == CALL_WORKS)
        return REAL(NtSetSecurityObject)(handle, parts, given);
    return fate == CALL_LIES ? 0 : NT_IO_DEVICE_ERROR;
}

DOUBLE(NTSTATUS, NtQueryInformationFile,
       (HANDLE handle, PIO_STATUS_BLOCK io, PVOID out, ULONG room, FILE_INFORMATION_CLASS kind))
{
    NTSTATUS status = REAL(NtQueryInformationFile)(handle, io, out, room, kind);
    if (kind == FileAllInformation && is_named(handle, "in the cloud"))
        ((FILE_BASIC_INFORMATION *)out)->FileAttributes |= FILE_ATTRIBUTE_REPARSE_POINT;
    return status;
}

DOUBLE(BOOL, GetFileInformationByHandleEx,
       (HANDLE handle, FILE_INFO_BY_HANDLE_CLASS kind, LPVOID out, DWORD room))
{
    bool done = works("GetFileInformationByHandleEx", "") &&
                REAL(GetFileInformationByHandleEx)(handle, kind, out, room);
    if (done && kind == FileAttributeTagInfo && is_named(handle, "in the cloud"))
        ((FILE_ATTRIBUTE_TAG_INFO *)out)->ReparseTag = IO_REPARSE_TAG_CLOUD;
    return done;
}

DOUBLE(BOOL, GetVolumeInformationByHandleW,
       (HANDLE handle, LPWSTR label, DWORD label_room, LPDWORD serial, LPDWORD longest,
        LPDWORD features, LPWSTR system, DWORD system_room))
{
    bool done = works("GetVolumeInformationByHandleW", "") &&
                REAL(GetVolumeInformationByHandleW)(handle, label, label_room, serial, longest,
                                                    features, system, system_room);
    if (done && is_named(handle, "on exFAT")) {
        *features &= ~(DWORD)FILE_PERSISTENT_ACLS;
        wcsncpy(system, L"exFAT", system_room);
    }
    return done;
}

DOUBLE(HANDLE, FindFirstFileNameW, (LPCWSTR path, DWORD flags, LPDWORD room, PWSTR out))
{
    return works("FindFirstFileNameW", "") ? REAL(FindFirstFileNameW)(path, flags, room, out)
                                           : INVALID_HANDLE_VALUE;
}

DOUBLE(BOOL, FindNextFileNameW, (HANDLE search, LPDWORD room, PWSTR out))
{
    return works("FindNextFileNameW", "") && REAL(FindNextFileNameW)(search, room, out);
}

DOUBLE(BOOL, FlushFileBuffers, (HANDLE handle))
{
    return works("FlushFileBuffers", "") && REAL(FlushFileBuffers)(handle);
}
