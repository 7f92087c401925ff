/* NTFS journals a file's first new hard link, and no later one until the last handle to the file is
 * closed. If a program outside the sandbox holds the file, a command could therefore give it a name
 * unseen, in this run or a later one. While a volume may have such a file, no run trusts its
 * journal. A note in sbx's state tells the other runs from where to read, in order to find out. */
#ifndef SANDBOX_PLAN_WIN_OPEN_LINKS_H
#define SANDBOX_PLAN_WIN_OPEN_LINKS_H

#include "sandbox/plan/win/usn.h"

enum { OPEN_LINKS_MOST = 256 };

typedef struct {
    const char *note;
    bool noted; /* the note was there when this run last looked */
    USN from;   /* this run has been shown the records from here on */
    bool lost;  /* it has missed some, so it will never know */
    struct {
        uint64_t file;
        USN at;
    } items[OPEN_LINKS_MOST]; /* the oldest first */
    size_t count;
} OpenLinks;

/* Moves `place` back to where the note says, if there is one. */
void open_links_start(Arena *arena, OpenLinks *links, const char *state, UsnPlace *place);
/* For each record that has USN_REASON_HARD_LINK_CHANGE. */
void open_links_see(OpenLinks *links, const USN_RECORD *record);
bool open_links_may_exist(const OpenLinks *links);
/* Writes or removes the note. One about lost records stays until Windows restarts. */
void open_links_tell(OpenLinks *links);

#endif
