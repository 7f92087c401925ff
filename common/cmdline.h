/* Turns arguments into a Windows command line that gives back exactly those arguments. */
#ifndef COMMON_CMDLINE_H
#define COMMON_CMDLINE_H

#include "common/error.h"

/* For CreateProcess, and a program that parses as the C runtime does. */
char *cmdline_join(Arena *arena, StrList arguments);

/* The same, as text for `cmd /c` or a prompt: nothing in it is expanded or redirected. */
char *cmdline_for_cmd(Arena *arena, StrList arguments);

/* The whole command line for cmd.exe to run the batch file `arguments[0]`. NULL if an argument has
 * a line break, which cmd cannot carry. */
char *cmdline_for_batch(Arena *arena, StrList arguments, Error *error);

#endif
