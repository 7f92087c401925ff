/* Reparse points, by [MS-FSCC] 2.1.2, and the attributes that show them. */
#include "ntdll/names.h"

typedef struct {
    uint32_t tag;
    uint16_t data_size, unused, target_at, target_size, shown_at, shown_size;
    uint32_t flags; /* where a junction's names begin */
} Reparse;

enum { HEAD_SIZE = offsetof(Reparse, target_at), IS_RELATIVE = 0x1, NT_PREFIX = 4 };

static uint32_t tag_of(const Link *link)
{
    return link->is_junction ? IO_REPARSE_TAG_MOUNT_POINT : IO_REPARSE_TAG_SYMLINK;
}

static size_t names_at(uint32_t tag)
{
    return tag == IO_REPARSE_TAG_MOUNT_POINT ? offsetof(Reparse, flags) : sizeof(Reparse);
}

static void swap_letter(char *text, char from, char to)
{
    while ((text = strchr(text, from)))
        *text = to;
}

/* The end of the target need not exist. */
static NTSTATUS find_target(WCHAR *name, size_t count, bool is_relative, char target[PATH_MAX])
{
    size_t known = is_relative ? 0 : count, used = 0;
    while (known) {
        UNICODE_STRING string = {known * sizeof *name, known * sizeof *name, name};
        OBJECT_ATTRIBUTES object = {sizeof object, .ObjectName = &string};
        char *found = NULL;
        if (!nt_to_unix_file_name(&object, &found, FILE_OPEN)) {
            used = snprintf(target, PATH_MAX, "%s", found);
            free(found);
            break;
        }
        do
            known--;
        while (known && name[known - 1] != '\\');
    }
    int more =
        used < PATH_MAX && (known || is_relative)
            ? ntdll_wcstoumbs(name + known, count - known, target + used, PATH_MAX - used - 1, TRUE)
            : -1;
    if (more < 0)
        return STATUS_IO_REPARSE_DATA_INVALID;
    target[used + more] = 0;
    swap_letter(target + used, '\\', '/');
    link_strip(target, "/");
    return 0;
}

static NTSTATUS set_point(HANDLE file, Reparse *point, size_t size)
{
    if (!point || size < offsetof(Reparse, flags) || size != (size_t)point->data_size + HEAD_SIZE ||
        names_at(point->tag) + point->target_at + point->target_size > size)
        return STATUS_IO_REPARSE_DATA_INVALID;
    NewLink asked = {wine_server_obj_handle(file), point->tag == IO_REPARSE_TAG_MOUNT_POINT, ""};
    if (!asked.is_junction && point->tag != IO_REPARSE_TAG_SYMLINK)
        return STATUS_IO_REPARSE_TAG_INVALID;
    NTSTATUS status =
        find_target((WCHAR *)((char *)point + names_at(point->tag) + point->target_at),
                    point->target_size / sizeof(WCHAR),
                    !asked.is_junction && point->flags & IS_RELATIVE, asked.target);
    return status ? status : model_call(CALL_MAKE_LINK, &asked, sizeof asked, NULL, 0);
}

/* The caller frees it. A junction's target is always a full path. */
static WCHAR *spell_target(const char *path, Link *link, bool is_relative)
{
    if (is_relative) {
        WCHAR *name = allocate(PATH_MAX * sizeof *name);
        swap_letter(link->target, '/', '\\');
        ntdll_umbstowcs(link->target, strlen(link->target), name, PATH_MAX - 1);
        return name;
    }
    char *resolved = link->target[0] == '/' ? NULL : realpath(path, NULL);
    WCHAR *name = names_to_nt(resolved ? resolved : link->target);
    free(resolved);
    return name;
}

static NTSTATUS get_point(HANDLE file, IO_STATUS_BLOCK *io, Reparse *point, size_t size)
{
    char path[PATH_MAX];
    Link link;
    if (names_path_of(file, path) || !link_read(AT_FDCWD, path, &link))
        return finish_io(io, STATUS_NOT_A_REPARSE_POINT, 0);
    bool is_relative = !link.is_junction && link.target[0] != '/';
    WCHAR *name = spell_target(path, &link, is_relative);
    if (!name)
        return finish_io(io, STATUS_IO_REPARSE_DATA_INVALID, 0);
    size_t length = ntdll_wcslen(name) * sizeof *name, start = names_at(tag_of(&link));
    size_t skipped = is_relative ? 0 : NT_PREFIX * sizeof *name, ended = length + sizeof *name;
    size_t whole = start + 2 * ended - skipped;
    if (whole <= size) {
        *point = (Reparse){tag_of(&link), whole - HEAD_SIZE, 0,          0, length,
                           ended,         length - skipped,  is_relative};
        memcpy((char *)point + start, name, ended);
        memcpy((char *)point + start + ended, (char *)name + skipped, ended - skipped);
    }
    free(name);
    return whole <= size ? finish_io(io, 0, whole) : finish_io(io, STATUS_BUFFER_TOO_SMALL, 0);
}

/* Wine's DeviceIoControl sends every code of the file system here. */
WRAP(NtFsControlFile);
NTSTATUS WINAPI __wrap_NtFsControlFile(HANDLE file, HANDLE event, PIO_APC_ROUTINE routine,
                                       void *context, IO_STATUS_BLOCK *io, ULONG code, void *input,
                                       ULONG input_size, void *output, ULONG size)
{
    if (io && code == FSCTL_SET_REPARSE_POINT)
        return finish_io(io, set_point(file, input, input_size), 0);
    if (io && code == FSCTL_GET_REPARSE_POINT && output && size)
        return get_point(file, io, output, size);
    return __real_NtFsControlFile(file, event, routine, context, io, code, input, input_size,
                                  output, size);
}

static ULONG *attributes_in(void *answer, FILE_INFORMATION_CLASS class)
{
    switch (class) {
    case FileBasicInformation:
    case FileAllInformation:
        return &((FILE_BASIC_INFORMATION *)answer)->FileAttributes;
    case FileNetworkOpenInformation:
        return &((FILE_NETWORK_OPEN_INFORMATION *)answer)->FileAttributes;
    case FileAttributeTagInformation:
        return &((FILE_ATTRIBUTE_TAG_INFORMATION *)answer)->FileAttributes;
    default:
        return NULL;
    }
}

static bool is_stand_in(HANDLE file)
{
    int descriptor = -1, must_close = 0;
    struct stat facts;
    bool is = !server_get_unix_fd(file, 0, &descriptor, &must_close, NULL, NULL) &&
              fstat(descriptor, &facts) == 0 && (facts.st_mode & ALLPERMS) == STAND_IN_MODE;
    if (must_close)
        close(descriptor);
    return is;
}

/* Windows gives a new file a new id, where Linux reuses an inode's number at once. */
static void add_birth(HANDLE file, FILE_ID_INFORMATION *answer)
{
    int descriptor = -1, must_close = 0;
    struct statx facts;
    if (!server_get_unix_fd(file, 0, &descriptor, &must_close, NULL, NULL) &&
        statx(descriptor, "", AT_EMPTY_PATH, STATX_BTIME, &facts) == 0) {
        const uint32_t birth[] = {(uint32_t)facts.stx_btime.tv_sec, facts.stx_btime.tv_nsec};
        memcpy(answer->FileId.Identifier + sizeof(uint64_t), birth, sizeof birth);
    }
    if (must_close)
        close(descriptor);
}

WRAP(NtQueryInformationFile);
NTSTATUS WINAPI __wrap_NtQueryInformationFile(HANDLE file, IO_STATUS_BLOCK *io, void *answer,
                                              ULONG size, FILE_INFORMATION_CLASS class)
{
    NTSTATUS status = __real_NtQueryInformationFile(file, io, answer, size, class);
    if (!status && class == FileIdInformation)
        add_birth(file, answer);
    ULONG *attributes = NT_ERROR(status) ? NULL : attributes_in(answer, class);
    char path[PATH_MAX];
    Link link;
    if (attributes && is_stand_in(file) && !names_path_of(file, path) &&
        link_read(AT_FDCWD, path, &link)) {
        *attributes |= FILE_ATTRIBUTE_REPARSE_POINT;
        if (class == FileAttributeTagInformation)
            ((FILE_ATTRIBUTE_TAG_INFORMATION *)answer)->ReparseTag = tag_of(&link);
    }
    return status;
}

/* Wine describes a name by lstat, and then follows it. While a Look is under way it is told that
 * each link is an empty file or folder, and the answer is mended afterwards. */
typedef struct {
    bool saw_link;
    char path[PATH_MAX]; /* the last one */
} Look;
static _Thread_local Look *look;

WRAP(lstat);
int __wrap_lstat(const char *path, struct stat *facts)
{
    int result = __real_lstat(path, facts);
    Link link;
    if (look && result == 0) {
        memcpy(look->path, path, strlen(path) + 1);
        if (S_ISLNK(facts->st_mode) && link_read(AT_FDCWD, path, &link)) {
            look->saw_link = true;
            facts->st_mode = (link.is_folder ? S_IFDIR : S_IFREG) | S_IRWXU;
            facts->st_size = 0;
        }
    }
    return result;
}

/* Each class but FileNamesInformation begins alike. All but the first have the tag as EaSize. */
static void mark_links(int folder, char *entry, FILE_INFORMATION_CLASS class)
{
    static const size_t name_at[] = {
        [FileDirectoryInformation] = offsetof(FILE_DIRECTORY_INFORMATION, FileName),
        [FileFullDirectoryInformation] = offsetof(FILE_FULL_DIRECTORY_INFORMATION, FileName),
        [FileBothDirectoryInformation] = offsetof(FILE_BOTH_DIRECTORY_INFORMATION, FileName),
        [FileIdBothDirectoryInformation] = offsetof(FILE_ID_BOTH_DIRECTORY_INFORMATION, FileName),
        [FileIdFullDirectoryInformation] = offsetof(FILE_ID_FULL_DIRECTORY_INFORMATION, FileName)};
    while (entry && (size_t)class < ARRAY_SIZE(name_at) && name_at[class]) {
        FILE_FULL_DIRECTORY_INFORMATION *facts = (void *)entry;
        char name[PATH_MAX] = "";
        Link link;
        ntdll_wcstoumbs((WCHAR *)(entry + name_at[class]), facts->FileNameLength / sizeof(WCHAR),
                        name, sizeof name - 1, FALSE);
        if (link_read(folder, name, &link)) {
            facts->FileAttributes |= FILE_ATTRIBUTE_REPARSE_POINT;
            if (class != FileDirectoryInformation)
                facts->EaSize = tag_of(&link);
        }
        entry = facts->NextEntryOffset ? entry + facts->NextEntryOffset : NULL;
    }
}

WRAP(NtQueryDirectoryFile);
NTSTATUS WINAPI __wrap_NtQueryDirectoryFile(HANDLE folder, HANDLE event, PIO_APC_ROUTINE routine,
                                            void *context, IO_STATUS_BLOCK *io, void *answer,
                                            ULONG size, FILE_INFORMATION_CLASS class, BOOLEAN one,
                                            UNICODE_STRING *pattern, BOOLEAN again)
{
    Look seen = {0};
    look = &seen;
    NTSTATUS status = __real_NtQueryDirectoryFile(folder, event, routine, context, io, answer, size,
                                                  class, one, pattern, again);
    look = NULL;
    int descriptor = -1, must_close = 0;
    if (!status && seen.saw_link &&
        !server_get_unix_fd(folder, 0, &descriptor, &must_close, NULL, NULL))
        mark_links(descriptor, answer, class);
    if (must_close)
        close(descriptor);
    return status;
}

static NTSTATUS query_by_opening(const OBJECT_ATTRIBUTES *object, void *answer, ULONG size,
                                 FILE_INFORMATION_CLASS class)
{
    HANDLE file = NULL;
    IO_STATUS_BLOCK io;
    NTSTATUS status = names_open(&file, FILE_READ_ATTRIBUTES, object,
                                 FILE_OPEN_REPARSE_POINT | FILE_OPEN_FOR_BACKUP_INTENT);
    if (!status) {
        status = __wrap_NtQueryInformationFile(file, &io, answer, size, class);
        NtClose(file);
    }
    return status;
}

WRAP(NtQueryAttributesFile);
WRAP(NtQueryFullAttributesFile);

/* Wine answers these without its server, so for a plain path the right is asked for afterwards. */
static NTSTATUS query_by_name(const OBJECT_ATTRIBUTES *object, void *answer, ULONG size,
                              FILE_INFORMATION_CLASS class)
{
    Look seen = {0};
    look = &seen;
    NTSTATUS status = class == FileBasicInformation
                          ? __real_NtQueryAttributesFile(object, answer)
                          : __real_NtQueryFullAttributesFile(object, answer);
    look = NULL;
    if (status)
        return names_is_plain(object) || query_by_opening(object, answer, size, class) ? status : 0;
    if (seen.saw_link || object->RootDirectory)
        return query_by_opening(object, answer, size, class);
    return model_call(CALL_MAY_DESCRIBE, seen.path, strlen(seen.path) + 1, NULL, 0);
}

NTSTATUS WINAPI __wrap_NtQueryAttributesFile(const OBJECT_ATTRIBUTES *object,
                                             FILE_BASIC_INFORMATION *answer)
{
    return query_by_name(object, answer, sizeof *answer, FileBasicInformation);
}

NTSTATUS WINAPI __wrap_NtQueryFullAttributesFile(const OBJECT_ATTRIBUTES *object,
                                                 FILE_NETWORK_OPEN_INFORMATION *answer)
{
    return query_by_name(object, answer, sizeof *answer, FileNetworkOpenInformation);
}
