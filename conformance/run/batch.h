/* Runs the probes that share a launch. A crash or a hang costs one of them: the rest are launched
 * again. */
#ifndef CONFORMANCE_RUN_BATCH_H
#define CONFORMANCE_RUN_BATCH_H

#include "conformance/run/stage.h"

typedef struct {
    bool launched; /* the launcher was tried */
    bool started;  /* and so was sbx-probe.exe */
    Site *watched; /* as stage_seal gave it */
} BatchEnd;

/* Arms the canaries and runs their probes. */
BatchEnd batch_run(Arena *arena, Stage *stage, Batch batch);
/* Whether it is its policy's main launch, in which nothing is unusual. */
bool batch_is_main(const Batch *batch);

/* Whether the canary was made, and nothing has gone wrong with it. */
bool case_is_sound(const Case *item);
/* Looks at its canary, if that is armed. */
void case_witness(Case *item);

#endif
