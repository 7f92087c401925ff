#include "common/win/unix.h"

#include "common/win/file.h"

char *unix_path(Arena *arena, const char *path)
{
    typedef char *Translate(const wchar_t *);
    Translate *translate = (Translate *)system_function(L"kernel32.dll", "wine_get_unix_file_name");
    char *name = translate ? translate(file_wide_path(arena, path)) : NULL;
    char *copy = str_copy(arena, name);
    HeapFree(GetProcessHeap(), 0, name);
    return copy;
}

int unix_run(const char *const *arguments)
{
    typedef LONG WINAPI Spawn(const char *const *, int);
    Spawn *spawn = (Spawn *)system_function(L"ntdll.dll", "__wine_unix_spawnvp");
    return spawn ? spawn(arguments, TRUE) : -1;
}
