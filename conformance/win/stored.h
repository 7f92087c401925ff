/* The commands that work on stored reports alone. Each takes the words after its name, and gives
 * the exit code. */
#ifndef CONFORMANCE_WIN_STORED_H
#define CONFORMANCE_WIN_STORED_H

#include "common/str.h"

int command_report(Arena *arena, StrList words);
int command_diff(Arena *arena, StrList words);

#endif
