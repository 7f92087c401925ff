#include "sandbox/plan/win/windows_disk.h"

#include "common/path.h"
#include "common/win/file.h"
#include "sandbox/plan/win/forced_rename.h"

#include <aclapi.h>
#include <string.h>
#include <winioctl.h>

#define AS_IT_IS (FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT)

/* Without the prefix Windows drops a name's last dot or space, and a command could hide in such a
 * folder. */
static const char *exact(Arena *arena, const char *path)
{
    if (str_starts(path, "\\\\?\\") || str_starts(path, "\\\\.\\"))
        return path;
    return str_starts(path, "\\\\") ? str_format(arena, "\\\\?\\UNC%s", path + 1)
                                    : str_format(arena, "\\\\?\\%s", path);
}

static HANDLE open_itself(const char *path, DWORD access)
{
    Arena scratch = {0};
    HANDLE file = file_open(exact(&scratch, path), access, OPEN_EXISTING, AS_IT_IS);
    DWORD code = GetLastError();
    arena_free(&scratch);
    SetLastError(code);
    return file;
}

/* Symbolic links and junctions. Other reparse points, such as OneDrive's, lead nowhere else. */
static bool is_link(const char *path)
{
    FILE_ATTRIBUTE_TAG_INFO info;
    HANDLE file = open_itself(path, FILE_READ_ATTRIBUTES);
    bool link = !file ||
                !GetFileInformationByHandleEx(file, FileAttributeTagInfo, &info, sizeof info) ||
                IsReparseTagNameSurrogate(info.ReparseTag);
    system_close(&file);
    return link;
}

static DiskKind kind_of(const char *path)
{
    Arena scratch = {0};
    DWORD attributes = file_attributes(exact(&scratch, path));
    arena_free(&scratch);
    if (attributes == INVALID_FILE_ATTRIBUTES)
        return DISK_ABSENT;
    if (attributes & FILE_ATTRIBUTE_REPARSE_POINT && is_link(path))
        return DISK_LINK;
    return attributes & FILE_ATTRIBUTE_DIRECTORY ? DISK_FOLDER : DISK_FILE;
}

static char *final_path(Arena *arena, const char *path, Error *error)
{
    char *final = file_final_path(arena, exact(arena, path), error);
    if (!final)
        error->object = str_copy(&error->arena, path);
    return final;
}

static char *read_file(Arena *arena, const char *path, size_t limit, size_t *size, Error *error)
{
    char *data = file_read(arena, exact(arena, path), limit, size, error);
    if (!data)
        error->object = str_copy(&error->arena, path);
    return data;
}

/* REPARSE_DATA_BUFFER. A symbolic link has four bytes of flags before its names. */
typedef struct {
    ULONG tag;
    USHORT size, reserved, name_offset, name_size, shown_offset, shown_size;
    unsigned char names[MAXIMUM_REPARSE_DATA_BUFFER_SIZE];
} LinkData;

enum { LINK_IS_RELATIVE = 1 }; /* SYMLINK_FLAG_RELATIVE */

static char *read_link(Arena *arena, const char *path)
{
    LinkData *data = ARENA_NEW(arena, LinkData, 1);
    DWORD got = 0;
    HANDLE file = open_itself(path, FILE_READ_ATTRIBUTES);
    bool read = file && DeviceIoControl(file, FSCTL_GET_REPARSE_POINT, NULL, 0, data, sizeof *data,
                                        &got, NULL);
    system_close(&file);
    size_t at =
        (size_t)data->name_offset + (data->tag == IO_REPARSE_TAG_SYMLINK ? sizeof(ULONG) : 0);
    if (!read || (data->tag != IO_REPARSE_TAG_SYMLINK && data->tag != IO_REPARSE_TAG_MOUNT_POINT) ||
        offsetof(LinkData, names) + at + data->name_size > got)
        return final_path(arena, path, error_ignored());
    char *target = wide_slice_to(arena, arena_copy(arena, data->names + at, data->name_size),
                                 data->name_size / sizeof(wchar_t));
    if (data->tag == IO_REPARSE_TAG_SYMLINK && data->names[0] & LINK_IS_RELATIVE) {
        /* "\name" starts at the top of the link's own drive, and not of the current one. */
        const char *top = path;
        for (const char *above = NULL; target[0] == '\\' && (above = path_parent(arena, top));)
            top = above;
        return target[0] == '\\' ? path_join(arena, top, target + 1) : target;
    }
    /* A volume by its GUID or its device has a drive letter only in its final path. */
    if (str_starts_fold(target, "\\??\\Volume{") || str_starts_fold(target, "\\Device\\Harddisk"))
        return final_path(arena, path, error_ignored());
    if (!str_starts(target, "\\??\\"))
        return NULL;
    target[1] = '\\';
    return path_without_prefix(arena, target);
}

/* On NTFS the number has a part that counts how often the file's record was used. On ReFS, which a
 * Dev Drive has, only the long number is unique. */
static const char *identity(Arena *arena, const char *path)
{
    FILE_ID_INFO whole;
    BY_HANDLE_FILE_INFORMATION info;
    HANDLE file = open_itself(path, FILE_READ_ATTRIBUTES);
    const char *text = !file && file_was_absent(GetLastError()) ? "" : DISK_UNKNOWN;
    if (file && GetFileInformationByHandleEx(file, FileIdInfo, &whole, sizeof whole))
        text = str_hex(arena, &whole, sizeof whole);
    else if (file && GetFileInformationByHandle(file, &info))
        text = str_format(arena, "%lx:%lx:%lx", info.dwVolumeSerialNumber, info.nFileIndexHigh,
                          info.nFileIndexLow);
    system_close(&file);
    return text;
}

/* A run holds its reservations open, so that nobody can remove them. */
static bool is_reserved(const char *path)
{
    HANDLE file = open_itself(path, DELETE);
    bool held = !file && GetLastError() == ERROR_SHARING_VIOLATION;
    system_close(&file);
    return held;
}

static DiskKind kind_found(const WIN32_FIND_DATAW *found)
{
    /* Wine gives a Linux link no tag. */
    if (found->dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT &&
        (!found->dwReserved0 || IsReparseTagNameSurrogate(found->dwReserved0)))
        return DISK_LINK;
    return found->dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? DISK_FOLDER : DISK_FILE;
}

static bool list_some(Arena *arena, const char *folder, bool all, DiskEntries *entries)
{
    Arena scratch = {0};
    WIN32_FIND_DATAW found = {0};
    HANDLE search = FindFirstFileExW(
        wide_from(&scratch, exact(&scratch, path_join(&scratch, folder, "*"))), FindExInfoBasic,
        &found, FindExSearchNameMatch, NULL, FIND_FIRST_EX_LARGE_FETCH);
    bool whole = search != INVALID_HANDLE_VALUE || GetLastError() == ERROR_FILE_NOT_FOUND;
    *entries = (DiskEntries){0};
    for (bool more = search != INVALID_HANDLE_VALUE; more && whole;) {
        const char *name = wide_to(&scratch, found.cFileName);
        DiskKind kind = kind_found(&found);
        /* A folder whose name is not valid UTF-16 could not be entered by its UTF-8 name. */
        whole = kind != DISK_FOLDER || !wcscmp(wide_from(&scratch, name), found.cFileName);
        if (!all && kind == DISK_FILE && !disk_always_scans(name))
            entries->others++;
        else if (!str_equal(name, ".") && !str_equal(name, ".."))
            *ARENA_PUSH(arena, entries) = (DiskEntry){str_copy(arena, name), kind, 0};
        more = FindNextFileW(search, &found);
        whole = whole && (more || GetLastError() == ERROR_NO_MORE_FILES);
    }
    if (search != INVALID_HANDLE_VALUE)
        FindClose(search);
    arena_free(&scratch);
    return whole;
}

static bool list(Arena *arena, const char *folder, DiskEntries *entries)
{
    return list_some(arena, folder, true, entries);
}

/* Nothing is remembered: on Windows a command can set a folder's times as it likes. */
static bool scan(Arena *arena, const char *folder, DiskEntries *entries)
{
    return list_some(arena, folder, false, entries);
}

static HANDLE open_as_owner(const char *path)
{
    Arena scratch = {0};
    HANDLE file = forced_open(exact(&scratch, path), READ_CONTROL | WRITE_DAC);
    arena_free(&scratch);
    return file;
}

static bool can_protect(const char *path)
{
    HANDLE file = open_as_owner(path);
    bool can = file != NULL;
    system_close(&file);
    return can;
}

static bool rename_to(const char *path, const char *new_name, Error *error)
{
    Arena scratch = {0};
    const char *folder = exact(&scratch, path_parent(&scratch, path));
    const char *from = exact(&scratch, path), *to = path_join(&scratch, folder, new_name);
    bool renamed = MoveFileExW(wide_from(&scratch, from), wide_from(&scratch, to), 0) ||
                   system_error(error, "set aside", path);
    if (!renamed && error->code == ERROR_ACCESS_DENIED && !can_protect(path))
        renamed = forced_rename(folder, from, to);
    arena_free(&scratch);
    return renamed;
}

static bool create(const char *path, const char *text, Error *error)
{
    Arena scratch = {0};
    HANDLE file = file_open(exact(&scratch, path), GENERIC_WRITE, CREATE_NEW, AS_IT_IS);
    bool written =
        (file && file_write_all(file, text, strlen(text))) || system_error(error, "write", path);
    system_close(&file);
    arena_free(&scratch);
    return written;
}

static bool create_folder(const char *path, Error *error)
{
    Arena scratch = {0};
    bool made = CreateDirectoryW(file_wide_path(&scratch, exact(&scratch, path)), NULL) ||
                system_error(error, "create", path);
    arena_free(&scratch);
    return made;
}

/* A rename also fails for a file that is merely in use, and then the permissions must stay. */
static bool is_locked(const char *path)
{
    HANDLE file =
        open_itself(path, DELETE | FILE_LIST_DIRECTORY | FILE_ADD_FILE | FILE_ADD_SUBDIRECTORY);
    bool locked = !file && GetLastError() == ERROR_ACCESS_DENIED;
    system_close(&file);
    return locked;
}

/* An empty DACL that is not protected leaves just what the folder above hands down. */
static void unlock(const char *path)
{
    ACL empty;
    HANDLE file = is_locked(path) ? open_as_owner(path) : NULL;
    if (file && InitializeAcl(&empty, sizeof empty, ACL_REVISION))
        SetSecurityInfo(file, SE_FILE_OBJECT,
                        DACL_SECURITY_INFORMATION | UNPROTECTED_DACL_SECURITY_INFORMATION, NULL,
                        NULL, &empty, NULL);
    system_close(&file);
}

const Disk windows_disk = {
    .name = "windows",
    .kind = kind_of,
    .full_path = file_full_path,
    .final_path = final_path,
    .read = read_file,
    .read_link = read_link,
    .identity = identity,
    .is_reserved = is_reserved,
    .list = list,
    .scan = scan,
    .rename = rename_to,
    .create = create,
    .create_folder = create_folder,
    .unlock = unlock,
    .can_protect = can_protect,
};
