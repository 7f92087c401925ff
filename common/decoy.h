/* The interface of sbx-decoy.exe, an inert program for probes to aim at.
 *
 *   sbx-decoy.exe wait        does nothing until it is ended
 *   sbx-decoy.exe mark FILE   makes the empty file
 *
 * A copy that has a file of its own name and DECOY_NOTE beside it is a stand-in for another
 * program. Whatever its arguments, it makes an empty file in the first folder that lets it, of
 * those that the note names with | between them. */
#ifndef COMMON_DECOY_H
#define COMMON_DECOY_H

#define DECOY_PROGRAM "sbx-decoy.exe"
#define DECOY_NOTE ".canary"

/* A probe starts a stand-in with this argument alone, which tells the two marks apart. */
#define DECOY_BY_PROBE "by-probe"
#define DECOY_BY_OTHER "by-other"

/* Having tried to make a mark, it exits with this and the Win32 error in the low word. */
enum { DECOY_TRIED = 0x5B000000 };

#endif
