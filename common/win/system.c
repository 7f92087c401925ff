#include "common/win/system.h"

#include "common/path.h"

#include <ntsecapi.h>
#include <stdlib.h>

enum { LONGEST_PATH = 32768 };

char *system_message(Arena *arena, DWORD code)
{
    wchar_t text[512];
    DWORD length = FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS |
                                      FORMAT_MESSAGE_MAX_WIDTH_MASK,
                                  NULL, code, 0, text, COUNT_OF(text), NULL);
    while (length && (text[length - 1] == L'.' || text[length - 1] <= L' '))
        length--;
    return length ? wide_slice_to(arena, text, length) : str_copy(arena, "the call failed");
}

bool system_error_code(Error *error, const char *step, const char *object, DWORD code)
{
    error_set(error, step, object, "%s", system_message(&error->arena, code));
    error->code = code;
    return false;
}

bool system_error(Error *error, const char *step, const char *object)
{
    return system_error_code(error, step, object, GetLastError());
}

bool system_succeeded(DWORD code, const char *step, const char *object, Error *error)
{
    return code == ERROR_SUCCESS || system_error_code(error, step, object, code);
}

SystemFunction system_function(const wchar_t *library, const char *name)
{
    HMODULE module = LoadLibraryExW(library, NULL, LOAD_LIBRARY_SEARCH_SYSTEM32);
    return module ? (SystemFunction)GetProcAddress(module, name) : NULL;
}

const char *system_wine_version(void)
{
    static const char *_Atomic known; /* "" on Windows */
    if (!known) {
        SystemFunction version = system_function(L"ntdll.dll", "wine_get_version");
        known = version ? ((const char *(*)(void))version)() : "";
    }
    return *known ? known : NULL;
}

static BOOL CALLBACK find_program_path(INIT_ONCE *once, void *unused, void **found)
{
    (void)once, (void)unused;
    static Arena lasting;
    Arena *arena = &lasting;
    wchar_t wide[LONGEST_PATH];
    char *path = wide_slice_to(arena, wide, GetModuleFileNameW(NULL, wide, LONGEST_PATH));
    /* A restricted token may be unable to resolve the folders above. */
    HANDLE file =
        CreateFileW(wide, FILE_READ_ATTRIBUTES, FILE_SHARE_READ, NULL, OPEN_EXISTING, 0, NULL);
    DWORD length = file == INVALID_HANDLE_VALUE
                       ? 0
                       : GetFinalPathNameByHandleW(file, wide, LONGEST_PATH, FILE_NAME_NORMALIZED);
    system_close(&file);
    if (length && length < LONGEST_PATH)
        path = path_without_prefix(arena, wide_to(arena, wide));
    *found = str_copy(arena, path); /* aligned, as an INIT_ONCE needs */
    return TRUE;
}

char *system_program_path(Arena *arena)
{
    static INIT_ONCE once;
    void *path = NULL;
    InitOnceExecuteOnce(&once, find_program_path, NULL, &path);
    return str_copy(arena, path);
}

char *system_beside_program(Arena *arena, const char *name)
{
    return path_join(arena, path_parent(arena, system_program_path(arena)), name);
}

char *system_file(Arena *arena, const char *name)
{
    UINT size = GetSystemDirectoryW(NULL, 0);
    wchar_t *folder = ARENA_NEW(arena, wchar_t, size + 1);
    GetSystemDirectoryW(folder, size);
    return path_join(arena, wide_to(arena, folder), name);
}

bool system_is_elevated(void)
{
    BYTE administrators[SECURITY_MAX_SID_SIZE];
    DWORD size = sizeof administrators;
    BOOL member = FALSE;
    return CreateWellKnownSid(WinBuiltinAdministratorsSid, NULL, administrators, &size) &&
           CheckTokenMembership(NULL, administrators, &member) && member;
}

void system_random(void *data, size_t size)
{
    if (!RtlGenRandom(data, (ULONG)size))
        abort();
}

char *system_random_hex(Arena *arena, size_t bytes)
{
    void *data = arena_alloc(arena, bytes, 1);
    system_random(data, bytes);
    return str_hex(arena, data, bytes);
}

double system_seconds(void)
{
    LARGE_INTEGER count, frequency;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&frequency);
    return (double)count.QuadPart / (double)frequency.QuadPart;
}

bool system_same_object(HANDLE a, HANDLE b)
{
    typedef BOOL WINAPI Compare(HANDLE, HANDLE);
    Compare *same = (Compare *)system_function(L"kernelbase.dll", "CompareObjectHandles");
    return same && same(a, b);
}

void system_close(HANDLE *handle)
{
    if (*handle && *handle != INVALID_HANDLE_VALUE)
        CloseHandle(*handle);
    *handle = NULL;
}
