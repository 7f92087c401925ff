#include "ntdll/names.h"

enum { MOST_LETTERS = 0x7FFF, PREFIX = 4 /* \??\ */, MOST_SUBSTITUTIONS = 32 };

/* Wine's own functions for strings are not exported, and Linux's have wider letters. */
typedef struct {
    WCHAR *letters;
    size_t count;
} Text;

static Text text_of(const UNICODE_STRING *string)
{
    return (Text){string->Buffer, string->Length / sizeof(WCHAR)};
}

static UNICODE_STRING string_of(Text text)
{
    return (UNICODE_STRING){text.count * sizeof(WCHAR), text.count * sizeof(WCHAR), text.letters};
}

static bool has_at(Text text, size_t at, const char *word)
{
    for (; *word; word++, at++)
        if (at >= text.count || ntdll_towupper(text.letters[at]) != ntdll_towupper(*word))
            return false;
    return true;
}

static size_t find(Text text, size_t at, WCHAR letter)
{
    while (at < text.count && text.letters[at] != letter)
        at++;
    return at;
}

/* `text` has room for MOST_LETTERS. */
static bool put_between(Text *text, size_t from, size_t to, Text middle)
{
    size_t rest = text->count - to;
    if (from + middle.count + rest > MOST_LETTERS)
        return false;
    memmove(text->letters + from + middle.count, text->letters + to, rest * sizeof(WCHAR));
    if (middle.count)
        memcpy(text->letters + from, middle.letters, middle.count * sizeof(WCHAR));
    text->count = from + middle.count + rest;
    return true;
}

static bool read_device(Text name, WCHAR room[MAX_PATH], Text *target)
{
    UNICODE_STRING string = string_of(name), found = {0, MAX_PATH * sizeof(WCHAR), room};
    OBJECT_ATTRIBUTES object;
    HANDLE link = NULL;
    InitializeObjectAttributes(&object, &string, OBJ_CASE_INSENSITIVE, NULL, NULL);
    if (NtOpenSymbolicLinkObject(&link, GENERIC_READ, &object))
        return false;
    NTSTATUS status = NtQuerySymbolicLinkObject(link, &found, NULL);
    NtClose(link);
    *target = text_of(&found);
    return !status;
}

/* Turns \Device\HarddiskVolume1\ into \??\C:\, as Wine wants it. */
static bool name_drive(Text *path)
{
    WCHAR drive[] = u"\\??\\A:", room[MAX_PATH];
    Text name = {drive, ARRAY_SIZE(drive) - 1}, device;
    size_t end = find(*path, strlen("\\Device\\"), '\\');
    for (; end < path->count && drive[PREFIX] <= 'Z'; drive[PREFIX]++)
        if (read_device(name, room, &device) && device.count == end &&
            ntdll_wcsnicmp(device.letters, path->letters, (int)end) == 0)
            return put_between(path, 0, end, name);
    return false;
}

static bool is_wines_drive(Text path)
{
    return has_at(path, 0, "\\??\\C:") || has_at(path, 0, "\\??\\Z:") ||
           has_at(path, 0, "\\??\\unix");
}

/* Follows DOS devices. False if the path does not end on a drive. */
static bool resolve_device(Text *path)
{
    WCHAR room[MAX_PATH];
    Text target;
    for (int turn = 0; turn < MOST_SUBSTITUTIONS && !is_wines_drive(*path); turn++) {
        size_t end = find(*path, PREFIX, '\\');
        if (has_at(*path, 0, "\\??\\GLOBALROOT\\"))
            put_between(path, 0, end, (Text){0});
        else if (has_at(*path, 0, "\\Device\\HarddiskVolume"))
            return name_drive(path);
        else if (!has_at(*path, 0, "\\??\\") ||
                 !read_device((Text){path->letters, end}, room, &target) ||
                 !put_between(path, 0, end, target))
            return false;
    }
    return true;
}

static size_t first_colon(const OBJECT_ATTRIBUTES *object, Text path)
{
    return find(path, object->RootDirectory ? 0 : PREFIX + 2, ':');
}

bool names_is_plain(const OBJECT_ATTRIBUTES *object)
{
    if (!object || !object->ObjectName)
        return true;
    Text path = text_of(object->ObjectName);
    return has_at(path, 0, "\\??\\unix") || has_at(path, 0, "\\??\\pipe\\") ||
           has_at(path, 0, "\\Device\\Afd") || has_at(path, 0, "\\Device\\ConDrv") ||
           ((object->RootDirectory || is_wines_drive(path)) &&
            first_colon(object, path) >= path.count);
}

/* Takes NAME:STREAM:TYPE apart, and gives the stream's name, which is empty for the main one. */
static NTSTATUS split_stream(const OBJECT_ATTRIBUTES *object, Text *path, Text *stream)
{
    static const char *const whole[] = {"::$INDEX_ALLOCATION", ":$I30:$INDEX_ALLOCATION"};
    size_t colon = first_colon(object, *path);
    for (size_t i = 0; i < ARRAY_SIZE(whole); i++)
        if (has_at(*path, colon, whole[i])) {
            put_between(path, colon, colon + strlen(whole[i]), (Text){0});
            return split_stream(object, path, stream);
        }
    if (colon >= path->count)
        return 0;
    size_t type = find(*path, colon + 1, ':');
    if (find(*path, colon, '\\') < path->count || find(*path, colon, '/') < path->count ||
        (type < path->count ? !has_at(*path, type, ":$DATA") || type + 6 != path->count
                            : type == colon + 1))
        return STATUS_OBJECT_NAME_INVALID;
    *stream = (Text){path->letters + colon + 1, type - colon - 1};
    path->count = colon;
    return 0;
}

WRAP(NtCreateFile);

typedef struct {
    HANDLE *file;
    ACCESS_MASK access;
    IO_STATUS_BLOCK *io;
    ULONG attributes, sharing, disposition, options;
} Request;

/* The first stream of a file that does not exist makes the file too. */
static NTSTATUS open_stream(Request request, OBJECT_ATTRIBUTES *object, Text stream)
{
    char *base = NULL, name[PATH_MAX + NAME_MAX];
    HANDLE made = NULL;
    bool creates = request.disposition != FILE_OPEN && request.disposition != FILE_OVERWRITE;
    if (creates && !__real_NtCreateFile(&made, SYNCHRONIZE, object, request.io, NULL,
                                        request.attributes, 0, FILE_CREATE, 0, NULL, 0))
        NtClose(made);
    NTSTATUS status = nt_to_unix_file_name(object, &base, FILE_OPEN);
    if (status)
        return finish_io(request.io, status, 0);
    int length = snprintf(name, PATH_MAX, "%s" STREAM_MARK, base);
    int more = length < PATH_MAX ? ntdll_wcstoumbs(stream.letters, stream.count, name + length,
                                                   NAME_MAX - 64, TRUE)
                                 : -1;
    free(base);
    if (more <= 0)
        return finish_io(request.io, STATUS_OBJECT_NAME_INVALID, 0);
    name[length + more] = 0;
    status = open_unix_file(request.file, name, request.access, object, 0, request.sharing,
                            request.disposition, request.options, NULL, 0);
    return finish_io(request.io,
                     status == STATUS_NO_SUCH_FILE ? STATUS_OBJECT_NAME_NOT_FOUND : status,
                     creates ? FILE_CREATED : FILE_OPENED);
}

static bool is_on_disk(HANDLE handle)
{
    char path[PATH_MAX];
    return names_path_of(handle, path) == 0;
}

NTSTATUS WINAPI __wrap_NtCreateFile(HANDLE *file, ACCESS_MASK access, OBJECT_ATTRIBUTES *object,
                                    IO_STATUS_BLOCK *io, LARGE_INTEGER *size, ULONG attributes,
                                    ULONG sharing, ULONG disposition, ULONG options, void *extended,
                                    ULONG extended_size)
{
    options |= attributes & ATTRIBUTE_FOR_LINK_ITSELF ? FILE_OPEN_REPARSE_POINT : 0;
    if (options & FILE_OPEN_BY_FILE_ID || names_is_plain(object))
        return __real_NtCreateFile(file, access, object, io, size, attributes, sharing, disposition,
                                   options, extended, extended_size);
    Text path = {allocate(MOST_LETTERS * sizeof(WCHAR)), 0}, stream = {0};
    put_between(&path, 0, 0, text_of(object->ObjectName));
    bool on_disk =
        object->RootDirectory ? is_on_disk(object->RootDirectory) : resolve_device(&path);
    NTSTATUS status = on_disk ? split_stream(object, &path, &stream) : 0;
    UNICODE_STRING name = string_of(path);
    OBJECT_ATTRIBUTES resolved = *object;
    resolved.ObjectName = on_disk ? &name : object->ObjectName;
    if (status)
        finish_io(io, status, 0);
    else if (stream.count)
        status = open_stream((Request){file, access, io, attributes, sharing, disposition, options},
                             &resolved, stream);
    else
        status = __real_NtCreateFile(file, access, &resolved, io, size, attributes, sharing,
                                     disposition, options, extended, extended_size);
    free(path.letters);
    return status;
}

WRAP(NtOpenFile);
NTSTATUS WINAPI __wrap_NtOpenFile(HANDLE *file, ACCESS_MASK access, OBJECT_ATTRIBUTES *object,
                                  IO_STATUS_BLOCK *io, ULONG sharing, ULONG options)
{
    return __wrap_NtCreateFile(file, access, object, io, NULL, 0, sharing, FILE_OPEN, options, NULL,
                               0);
}

NTSTATUS names_open(HANDLE *file, ACCESS_MASK access, const OBJECT_ATTRIBUTES *object,
                    ULONG options)
{
    IO_STATUS_BLOCK io;
    OBJECT_ATTRIBUTES copy = *object;
    return __wrap_NtOpenFile(file, access, &copy, &io,
                             FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, options);
}

NTSTATUS names_path_of(HANDLE file, char path[PATH_MAX])
{
    obj_handle_t handle = wine_server_obj_handle(file);
    return model_call(CALL_FILE_PATH, &handle, sizeof handle, path, PATH_MAX);
}

WCHAR *names_to_nt(const char *path)
{
    /* Wine looks for a drive's root among the path's folders, and would follow a link to one. */
    char marked[PATH_MAX + 1];
    struct stat facts;
    WCHAR *name = NULL;
    bool is_link = lstat(path, &facts) == 0 && S_ISLNK(facts.st_mode);
    snprintf(marked, sizeof marked, "%s%s", path, is_link ? "?" : "");
    if (unix_to_nt_file_name(marked, &name) || !name)
        return NULL;
    name[ntdll_wcslen(name) - is_link] = 0;
    return name;
}

/* Wine gives the path that a file was opened by, and Windows the one that it has. */
WRAP(NtQueryObject);
NTSTATUS WINAPI __wrap_NtQueryObject(HANDLE handle, OBJECT_INFORMATION_CLASS class, void *answer,
                                     ULONG size, ULONG *needed)
{
    char path[PATH_MAX];
    WCHAR *name =
        class == ObjectNameInformation && !names_path_of(handle, path) ? names_to_nt(path) : NULL;
    if (!name)
        return __real_NtQueryObject(handle, class, answer, size, needed);
    UNICODE_STRING *string = answer;
    size_t length = ntdll_wcslen(name) * sizeof *name,
           whole = sizeof *string + length + sizeof *name;
    if (needed)
        *needed = whole;
    if (size >= whole)
        *string = (UNICODE_STRING){length, length + sizeof *name,
                                   memcpy(string + 1, name, length + sizeof *name)};
    free(name);
    return size >= whole           ? 0
           : size < sizeof *string ? STATUS_INFO_LENGTH_MISMATCH
                                   : STATUS_BUFFER_OVERFLOW;
}
