/* A run's guard, for a back end. Its record lies in sbx's state while the command runs, so that the
 * roots are swept even if sbx is killed: at once by a process that outlives it, or else by the
 * next run. */
#ifndef SANDBOX_GUARD_WIN_RUN_GUARD_H
#define SANDBOX_GUARD_WIN_RUN_GUARD_H

#include "common/win/system.h"
#include "sandbox/guard/guard.h"

/* `sbx RUN_GUARD_SUBCOMMAND RECORD [HANDLE]` waits for the inherited process, and for sbx to let go
 * of the record, and then sweeps. */
#define RUN_GUARD_SUBCOMMAND "sweep-after"

/* Starts as {0}. */
typedef struct {
    Arena *arena;
    const Disk *disk;
    Guard guard;
    const char *record; /* NULL if there is no root to sweep */
    HANDLE held, watchdog;
    size_t next;
    bool lapsed;
} RunGuard;

/* Call it when the absent names are reserved, and the command has not started. */
bool run_guard_start(Arena *arena, const Plan *plan, RunGuard *guard, Error *error);

/* For a runner of another account, which cannot sweep: starts a process that outlives sbx. The
 * command's processes must all have ended when `runner` has. If it cannot start, the next run
 * sweeps. */
void run_guard_outlive(RunGuard *guard, HANDLE runner);

/* The creation flags of a process that is to outlive sbx. */
DWORD run_guard_outliving_flags(void);

/* For that process, when no process of the command's is left: waits until sbx has swept, or sweeps
 * if sbx ends first. `path` is RunGuard.record. */
void run_guard_stand_by(Arena *arena, const Disk *disk, const char *path);

/* Looks at some of the closed paths in turn, or at `all`. If it fails, end the command at once. */
bool run_guard_holds(RunGuard *guard, bool all, Error *error);

/* Call it when no process of the command's is left. Sweeps, and prints what it set aside. Fails if
 * something had to stay; `error` is otherwise left as it is. */
bool run_guard_finish(RunGuard *guard, Error *error);

/* Sweeps for the runs that were killed, and prints what was set aside for them. Gives
 * Plan.beside, so call it before the plan is made. */
StrList run_guard_recover(Arena *arena, const Disk *disk, const char *state);

/* The subcommand, given its words and every kind of disk. */
int run_guard_main(StrList words, const Disk *const *disks, size_t count);

#endif
