/* Privileges for one thread and a short while, so that no child inherits them enabled. */
#ifndef COMMON_WIN_PRIVILEGE_H
#define COMMON_WIN_PRIVILEGE_H

#include "common/win/wide.h"

/* By number, as wdm.h has them: a name is looked up by the LSA, which a sandbox may cut off. */
typedef enum { PRIVILEGE_BACKUP = 17, PRIVILEGE_RESTORE = 18 } Privilege;

/* Enables a privilege that the process holds, on a token of this thread's own. False if the thread
 * has no such token afterwards; true does not say that the privilege was held. */
bool privilege_borrow(Privilege privilege);
/* Gives up all that were borrowed. */
void privilege_return(void);

#endif
