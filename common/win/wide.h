/* UTF-8 inside, UTF-16 at the edge. Also the one place that includes <windows.h> in order. */
#ifndef COMMON_WIN_WIDE_H
#define COMMON_WIN_WIDE_H

#include "common/str.h"

#include <windows.h>

/* NULL gives NULL. */
wchar_t *wide_from(Arena *arena, const char *text);
char *wide_to(Arena *arena, const wchar_t *text);
char *wide_slice_to(Arena *arena, const wchar_t *text, size_t length);

/* wmain's arguments, without the program's name. */
StrList wide_arguments(Arena *arena, int count, wchar_t **arguments);

#endif
