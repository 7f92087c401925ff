/* Makes bytes from outside safe to store and to show. */
#ifndef COMMON_TEXT_H
#define COMMON_TEXT_H

#include "common/str.h"

/* Valid UTF-8 that a terminal and XML take as plain text: invalid bytes, controls other than
 * newline and tab, and marks that reorder text are spelled \xNN. CRLF becomes a newline. */
char *text_printable(Arena *arena, const void *data, size_t size);

/* The same on one line: newlines are spelled too. */
char *text_line(Arena *arena, const char *text);

#endif
