#include "common/win/file.h"

#include "common/path.h"

#include <stdio.h>
#include <wchar.h>

enum { LARGEST_WRITE = 1 << 24 };

char *file_full_path(Arena *arena, const char *path)
{
    const wchar_t *wide = wide_from(arena, path);
    DWORD size = GetFullPathNameW(wide, 0, NULL, NULL);
    wchar_t *full = ARENA_NEW(arena, wchar_t, size + 1);
    DWORD length = GetFullPathNameW(wide, size, full, NULL);
    if (!length || length >= size)
        return str_copy(arena, path);
    while (length > 3 && full[length - 1] == L'\\' && full[length - 2] != L':')
        length--;
    return path_without_prefix(arena, wide_slice_to(arena, full, length));
}

wchar_t *file_wide_path(Arena *arena, const char *path)
{
    if (!str_starts(path, "\\\\?\\"))
        path = file_full_path(arena, path);
    if (str_starts(path, "\\\\?\\") || str_starts(path, "\\\\.\\"))
        return wide_from(arena, path);
    return wide_from(arena, str_starts(path, "\\\\") ? str_format(arena, "\\\\?\\UNC%s", path + 1)
                                                     : str_format(arena, "\\\\?\\%s", path));
}

char *file_handle_path(Arena *arena, HANDLE file, Error *error)
{
    /* The call is slow, so it is made twice only for a long path. */
    wchar_t usual[MAX_PATH], *path = usual;
    DWORD size = COUNT_OF(usual);
    DWORD length = GetFinalPathNameByHandleW(file, path, size, FILE_NAME_NORMALIZED);
    if (length >= size) {
        size = length + 1;
        path = ARENA_NEW(arena, wchar_t, size);
        length = GetFinalPathNameByHandleW(file, path, size, FILE_NAME_NORMALIZED);
    }
    if (!length || length >= size) {
        system_error(error, "resolve", "an open file");
        return NULL;
    }
    while (length > 1 && path[length - 1] == L'\\' && path[length - 2] != L':')
        length--;
    return path_without_prefix(arena, wide_slice_to(arena, path, length));
}

char *file_final_path(Arena *arena, const char *path, Error *error)
{
    HANDLE file = file_open(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
    char *final = file ? file_handle_path(arena, file, error) : NULL;
    if (!final)
        system_error_code(error, "resolve", path, file ? error->code : GetLastError());
    system_close(&file);
    return final;
}

static void free_keeping_error(Arena *arena)
{
    DWORD code = GetLastError();
    arena_free(arena);
    SetLastError(code);
}

HANDLE file_open(const char *path, DWORD access, DWORD disposition, DWORD flags)
{
    Arena scratch = {0};
    HANDLE file = CreateFileW(file_wide_path(&scratch, path), access, FILE_SHARE_ALL, NULL,
                              disposition, flags, NULL);
    free_keeping_error(&scratch);
    return file == INVALID_HANDLE_VALUE ? NULL : file;
}

DWORD file_attributes(const char *path)
{
    Arena scratch = {0};
    DWORD attributes = GetFileAttributesW(file_wide_path(&scratch, path));
    free_keeping_error(&scratch);
    return attributes;
}

bool file_exists(const char *path)
{
    return file_attributes(path) != INVALID_FILE_ATTRIBUTES;
}

bool file_is_folder(const char *path)
{
    DWORD attributes = file_attributes(path);
    return attributes != INVALID_FILE_ATTRIBUTES && attributes & FILE_ATTRIBUTE_DIRECTORY;
}

bool file_was_absent(DWORD code)
{
    return code == ERROR_FILE_NOT_FOUND || code == ERROR_PATH_NOT_FOUND;
}

bool file_write_all(HANDLE file, const void *data, size_t size)
{
    DWORD written = 0;
    for (const char *at = data; size; at += written, size -= written)
        if (!WriteFile(file, at, size < LARGEST_WRITE ? (DWORD)size : LARGEST_WRITE, &written,
                       NULL))
            return false;
    return true;
}

/* Opens a file of at most `limit` bytes for reading. */
static HANDLE open_within(const char *path, size_t limit, size_t *size, Error *error)
{
    LARGE_INTEGER length;
    HANDLE file = file_open(path, GENERIC_READ, OPEN_EXISTING, 0);
    if (!file || !GetFileSizeEx(file, &length)) {
        system_error(error, "read", path);
        if (file_is_folder(path))
            error_set(error, "read", path, "it is a folder");
    } else if ((uint64_t)length.QuadPart > limit) {
        error_set(error, "read", path, "it has %lld bytes, and the limit is %zu", length.QuadPart,
                  limit);
    } else {
        *size = (size_t)length.QuadPart;
        return file;
    }
    system_close(&file);
    return NULL;
}

char *file_read(Arena *arena, const char *path, size_t limit, size_t *size, Error *error)
{
    size_t length = 0;
    DWORD got = 0;
    HANDLE file = open_within(path, limit, &length, error);
    char *data = file ? arena_alloc(arena, length + 1, 1) : NULL;
    if (data && !ReadFile(file, data, (DWORD)length, &got, NULL)) {
        system_error(error, "read", path);
        data = NULL;
    }
    system_close(&file);
    if (size)
        *size = got;
    return data;
}

/* The runtime leaves U+FFFD for bytes that are not UTF-8, and NULs for UTF-16 without a mark. */
static bool check_decoded(const wchar_t *text, size_t length, const char *path, Error *error)
{
    size_t line = 1;
    for (size_t i = 0; i < length; i++) {
        line += text[i] == L'\n';
        if (!text[i] || text[i] == 0xFFFD) {
            error_set(error, "read", path,
                      "line %zu is neither UTF-8 nor UTF-16 with a byte-order mark", line);
            return error_remedy(error, "Save the file as UTF-8.");
        }
    }
    return true;
}

char *file_read_text(Arena *arena, const char *path, size_t limit, Error *error)
{
    size_t size = 0;
    HANDLE file = open_within(path, limit, &size, error);
    if (!file)
        return NULL;
    system_close(&file);

    Arena scratch = {0};
    char *text = NULL;
    wchar_t *wide = ARENA_NEW(&scratch, wchar_t, size + 1);
    FILE *stream = _wfopen(file_wide_path(&scratch, path), L"rt, ccs=UTF-8");
    size_t length = stream ? fread(wide, sizeof *wide, size, stream) : 0;
    if (!stream || ferror(stream)) {
        error_set(error, "read", path, "it is neither UTF-8 nor little-endian UTF-16");
        error_remedy(error, "Save the file as UTF-8.");
    } else if (check_decoded(wide, length, path, error)) {
        text = wide_slice_to(arena, wide, length);
    }
    if (stream)
        fclose(stream);
    arena_free(&scratch);
    return text;
}

static bool write_new(const char *path, DWORD disposition, bool flush, const void *data,
                      size_t size)
{
    HANDLE file = file_open(path, GENERIC_WRITE, disposition, FILE_ATTRIBUTE_NORMAL);
    bool written = file && file_write_all(file, data, size) && (!flush || FlushFileBuffers(file));
    DWORD code = GetLastError();
    system_close(&file);
    SetLastError(code);
    return written;
}

bool file_write(const char *path, const void *data, size_t size, Error *error)
{
    return write_new(path, CREATE_ALWAYS, false, data, size) || system_error(error, "write", path);
}

bool file_replace(const char *path, const void *data, size_t size, Error *error)
{
    Arena scratch = {0};
    const char *draft = str_format(&scratch, "%s.%s.tmp", path, system_random_hex(&scratch, 4));
    const wchar_t *from = file_wide_path(&scratch, draft), *to = file_wide_path(&scratch, path);
    bool replaced = write_new(draft, CREATE_NEW, true, data, size) &&
                    MoveFileExW(from, to, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH);
    if (!replaced) {
        system_error(error, "write", path);
        DeleteFileW(from);
    }
    arena_free(&scratch);
    return replaced;
}

bool file_make_folders(const char *path, Error *error)
{
    if (file_is_folder(path))
        return true;
    Arena scratch = {0};
    const char *parent = path_parent(&scratch, file_full_path(&scratch, path));
    bool made = !parent || file_make_folders(parent, error);
    if (made && !CreateDirectoryW(file_wide_path(&scratch, path), NULL)) {
        DWORD code = GetLastError();
        made = file_is_folder(path) || system_error_code(error, "make the folder", path, code);
    }
    arena_free(&scratch);
    return made;
}

bool file_list(Arena *arena, const char *folder, StrList *names, Error *error)
{
    WIN32_FIND_DATAW found;
    HANDLE search = FindFirstFileExW(file_wide_path(arena, path_join(arena, folder, "*")),
                                     FindExInfoBasic, &found, FindExSearchNameMatch, NULL, 0);
    *names = (StrList){0};
    if (search == INVALID_HANDLE_VALUE)
        return GetLastError() == ERROR_FILE_NOT_FOUND || system_error(error, "list", folder);
    do {
        if (wcscmp(found.cFileName, L".") != 0 && wcscmp(found.cFileName, L"..") != 0)
            strlist_add(arena, names, wide_to(arena, found.cFileName));
    } while (FindNextFileW(search, &found));
    bool whole = GetLastError() == ERROR_NO_MORE_FILES || system_error(error, "list", folder);
    FindClose(search);
    return whole;
}

bool file_list_next(HANDLE folder, FileListing *listing)
{
    const FILE_FULL_DIR_INFO *entry = listing->entry;
    if (entry && entry->NextEntryOffset)
        entry = (const void *)((const char *)entry + entry->NextEntryOffset);
    else if (GetFileInformationByHandleEx(folder, FileFullDirectoryInfo, listing->batch,
                                          sizeof listing->batch))
        entry = (const void *)listing->batch;
    else
        return false;
    listing->entry = entry;
    size_t length = entry->FileNameLength / sizeof(wchar_t);
    return length > 2 || wcsncmp(entry->FileName, L"..", length) != 0 ||
           file_list_next(folder, listing);
}
