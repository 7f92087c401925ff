/* Which records a change to a file writes, by Microsoft's "Change Journal Records". */
#pragma once

#include "server/journal.h"

/* A file or folder, for as long as it is open or has a name in a watched folder. */
typedef struct {
    uint64_t id;
    uint32_t attributes;
    uint32_t reasons; /* those since it was last closed */
    Parent parent;    /* that of its last record */
    unsigned holds, opens;
    unsigned names, links; /* in watched folders, and anywhere */
    bool is_guess, is_becoming_link;
} File;

/* Follows no link, and gives NULL if there is no such name. The caller releases it. */
File *changes_hold(int folder, const char *path);
/* Stands for a file that was gone before the model could look. It has an id that no file has. */
File *changes_guess(bool is_folder);
void changes_release(File *file);

/* Of the folder with this resolved path. */
Parent changes_parent(const char *path);
/* Likewise for the folder that holds `path`. */
Parent changes_parent_above(const char *path);
/* Stands for a folder that is not watched. */
Parent changes_unknown_parent(Volume volume);

/* A link is a new inode, and keeps the id of the file that it was made from. */
void changes_keep_id(const char *link, uint64_t id);

void changes_note(File *file, Parent parent, uint32_t reason);
void changes_name_added(File *file, Parent parent);
void changes_name_removed(File *file, Parent parent);
void changes_renamed(File *file, Parent from, Parent to);
/* Writes the closing record if the file has changed and is not open. */
void changes_finish(File *file);
