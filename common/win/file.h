/* Files by UTF-8 path, of any length. */
#ifndef COMMON_WIN_FILE_H
#define COMMON_WIN_FILE_H

#include "common/win/system.h"

#define FILE_SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)

/* Absolute, with backslashes, and without ".." or a trailing separator. It need not exist. */
char *file_full_path(Arena *arena, const char *path);
/* The same with the \\?\ prefix, for a Win32 call. A path that has the prefix is left as it is. */
wchar_t *file_wide_path(Arena *arena, const char *path);
/* The path as the file system spells it: links resolved, long names, no prefix. */
char *file_final_path(Arena *arena, const char *path, Error *error);
char *file_handle_path(Arena *arena, HANDLE file, Error *error);

/* CreateFileW with full sharing. NULL on failure, with GetLastError set. */
HANDLE file_open(const char *path, DWORD access, DWORD disposition, DWORD flags);
/* INVALID_FILE_ATTRIBUTES if there is nothing to see. */
DWORD file_attributes(const char *path);
bool file_exists(const char *path);
bool file_is_folder(const char *path);
/* Whether a call failed because the file, or a folder on the way to it, is not there. */
bool file_was_absent(DWORD code);

/* Writes all of it to a file or a pipe, or fails with GetLastError set. */
bool file_write_all(HANDLE file, const void *data, size_t size);
/* The bytes and a NUL. A file of more than `limit` bytes is refused unread. `size` may be NULL. */
char *file_read(Arena *arena, const char *path, size_t limit, size_t *size, Error *error);
/* A file that a person saved, as UTF-8 with \n: it may have a byte-order mark, CRLF, or be UTF-16.
 */
char *file_read_text(Arena *arena, const char *path, size_t limit, Error *error);
bool file_write(const char *path, const void *data, size_t size, Error *error);
/* Writes beside the file, flushes, then renames: a reader sees the old contents or the new. */
bool file_replace(const char *path, const void *data, size_t size, Error *error);

/* Makes the folder and any missing above it. */
bool file_make_folders(const char *path, Error *error);
/* The names in a folder, without "." and "..". */
bool file_list(Arena *arena, const char *folder, StrList *names, Error *error);

/* Starts zeroed, and in an arena: it is too large for the stack of a recursion. */
typedef struct {
    const FILE_FULL_DIR_INFO *entry;
    uint64_t batch[2048];
} FileListing;

/* Steps `listing->entry` through an open folder, without "." and "..". When it returns false,
 * GetLastError is ERROR_NO_MORE_FILES or the reason. */
bool file_list_next(HANDLE folder, FileListing *listing);

#endif
