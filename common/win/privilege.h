/* Privileges for one thread and a short while, so that no child inherits them enabled. */
#ifndef COMMON_WIN_PRIVILEGE_H
#define COMMON_WIN_PRIVILEGE_H

#include "common/win/wide.h"

/* Enables a privilege that the process holds, on a token of this thread's own. False if the thread
 * has no such token afterwards; true does not say that the privilege was held. */
bool privilege_borrow(const wchar_t *name);
/* Gives up all that were borrowed. */
void privilege_return(void);

#endif
