/* A folder as Python's mkdtemp makes it: closed to all but its owner and the administrators. */
#ifndef ATTACKS_WIN_OWNER_ONLY_H
#define ATTACKS_WIN_OWNER_ONLY_H

#include "attacks/win/attempt.h"

/* Makes it, as a gate. */
bool owner_only_folder(Attempt *attempt, const wchar_t *path);

#endif
