/* One run in the jail, from the launcher's side. */
#ifndef SANDBOX_WIN_WINE_LAUNCH_H
#define SANDBOX_WIN_WINE_LAUNCH_H

#include "sandbox/win/backend.h"

/* As `Backend.run`. */
bool launch_run(const Plan *plan, DWORD *exit_code, Error *error);

#endif
