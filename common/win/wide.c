#include "common/win/wide.h"

#include <string.h>
#include <wchar.h>

wchar_t *wide_from(Arena *arena, const char *text)
{
    if (!text)
        return NULL;
    int room = (int)strlen(text) + 1;
    wchar_t *wide = ARENA_NEW(arena, wchar_t, (size_t)room);
    MultiByteToWideChar(CP_UTF8, 0, text, room, wide, room);
    return wide;
}

char *wide_to(Arena *arena, const wchar_t *text)
{
    return text ? wide_slice_to(arena, text, wcslen(text)) : NULL;
}

char *wide_slice_to(Arena *arena, const wchar_t *text, size_t length)
{
    int size = WideCharToMultiByte(CP_UTF8, 0, text, (int)length, NULL, 0, NULL, NULL);
    char *narrow = arena_alloc(arena, (size_t)size + 1, 1);
    WideCharToMultiByte(CP_UTF8, 0, text, (int)length, narrow, size, NULL, NULL);
    return narrow;
}

StrList wide_arguments(Arena *arena, int count, wchar_t **arguments)
{
    StrList list = {0};
    for (int i = 1; i < count; i++)
        strlist_add(arena, &list, wide_to(arena, arguments[i]));
    return list;
}
