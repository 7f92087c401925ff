/* Tells the change journal which files are open, and answers the calls on their handles. */
#pragma once

#include "server/watches.h"

/* Counts what open_fd gave, until Wine releases it. NULL is ignored. */
void opens_add(struct fd *fd);

/* The file behind the handle has just been replaced by the link at `path`. */
void opens_became_link(obj_handle_t handle, const char *path);

void call_file_id(const void *input);
void call_listed_ids(const void *input);
void call_journal(const void *input);
