/* Microsoft's pages do not say exactly when NTFS journals a rename or a hard link of a file that
 * stays open, and they do not describe the reading of a journal by a plain user at all. So sbx
 * tries what it relies on, once after each start of Windows. */
#ifndef SANDBOX_PLAN_WIN_USN_TRIAL_H
#define SANDBOX_PLAN_WIN_USN_TRIAL_H

#include <stdbool.h>

/* `state` is Plan.state. */
bool usn_trial_passes(const char *state);

#endif
