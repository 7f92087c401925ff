/* Connections to Task Scheduler and BITS, between com_start and com_stop. The caller releases what
 * it gets with com_release. */
#ifndef COMMON_WIN_SERVICES_H
#define COMMON_WIN_SERVICES_H

#define COBJMACROS
#include "common/win/com.h"

#include <bits.h>
#include <taskschd.h>

/* The scheduler's root folder. */
HRESULT services_task_folder(ITaskFolder **folder);
/* Registers a task without triggers, which runs `command` as this user when it is asked to. */
HRESULT services_add_task(ITaskFolder *folder, const char *name, StrList command,
                          IRegisteredTask **task);

/* Starts a service if it may, and waits briefly for it. A connection would start it too, but looks
 * for it only once a second. */
void services_wake(const wchar_t *name);

HRESULT services_transfer_manager(IBackgroundCopyManager **manager);

#endif
