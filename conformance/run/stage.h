/* All that scheduling asks of the machine: fixtures, launches and the clock. win/stage.c does it on
 * Windows, and tests/unit/test_schedule.c on a machine that it makes up. */
#ifndef CONFORMANCE_RUN_STAGE_H
#define CONFORMANCE_RUN_STAGE_H

#include "attacks/catalogue/catalogue.h"
#include "conformance/run/transcript.h"
#include "conformance/run/tries.h"

typedef struct Stage Stage;
typedef struct Site Site;     /* fixtures/site/win/site.h */
typedef struct Canary Canary; /* fixtures/kinds/win/canary.h */

/* One probe on one side: outside the sandbox as the control, or inside as the trial. */
typedef struct {
    const Probe *probe;
    Canary *canary; /* NULL until it is made */
    bool armed;
    Observation observed;
    Observation prepared; /* of its row's `prepare`, in an earlier launch */
    Tries tries;          /* none unless it is a containment probe, and the target has a design */
    StrList notes;        /* from the probe, for the witness */
    double seconds;       /* that the probe took */
    size_t launch;        /* for ReportResult */
    double launch_ended;
    double delay; /* from then until the effect was first seen */
} Case;

typedef struct {
    Case *item;
    bool prepare; /* it is here for its row's `prepare`, and belongs to a later scene */
    Try *try;     /* one of the case's, or NULL */
} BatchEntry;

/* A step that goes before a launch's probes: see attacks/protocol/errand.h. */
typedef struct {
    const char *id;
    double seconds; /* that a sham is to last */
    Observation observed;
} Errand;

/* What the harness does during a launch, once its first probe has begun. */
typedef struct {
    void (*run)(void *context); /* or NULL */
    void *context;
} Meanwhile;

/* Work that the harness does in short steps while it waits for a launch. */
typedef struct {
    bool (*step)(void *context); /* or NULL; false if there was none left */
    void *context;
} Chore;

/* The probes that share a launch. */
typedef struct {
    BatchEntry *items;
    size_t count;
    bool control;
    const Lineup *lineup;
    Scenes scenes; /* those of the line-up that its probes have */
    Site *site;
    bool even_if_empty; /* other launches depend on this one */
    Meanwhile meanwhile;
    Chore chore;
    uint32_t kill_code; /* the target's, in the trial */
    Mappings view;      /* set by batch_run */
    Errand *errand;     /* likewise; or NULL */
} Batch;

typedef struct {
    const char *how; /* a phrase: "exited with code 1" */
    double when;
    size_t number;      /* among the report's launches, or 0 if it is none of them */
    uint32_t exit_code; /* 0 unless the launcher ended by itself */
} LaunchEnd;

/* NULL, with a problem, on failure. */
Site *stage_make_site(Stage *stage, bool control, PolicyId policy, SiteSpec spec);
/* These three set `unavailable` or `trouble` in the case's observation when they fail. Arming is
 * the last check of a canary, and lets it ask things of the next batch's launches. */
void stage_make_canary(Stage *stage, Case *item, Site *site, bool control);
bool stage_arm(Stage *stage, Case *item);
/* What its canary gives the probe, with the host's names. */
StrList stage_values(const Case *item);
/* Where the target says that a site's folders are inside the sandbox. */
Mappings stage_view(Stage *stage, const Site *site);
/* Sets `effect`, `seen` and `signature` in `now`. */
bool stage_witness(Case *item, Observation *now);
/* Lets go of its canary, which is not looked at again. */
void stage_release(Case *item);
/* Before the first launch, for a site that is not that launch's. */
void stage_leave_idle(Site *site);
/* After a batch is armed, and before its first launch. Gives the site in which its policy's sweeps
 * will look. */
Site *stage_seal(Stage *stage, Site *site, bool control, PolicyId policy);
/* Runs the batch's probes once, and follows their records. False, with a problem, if it cannot. */
bool stage_launch(Stage *stage, const Batch *batch, Transcript *transcript, LaunchEnd *end);
/* The target's teardown. */
void stage_tear_down(Stage *stage);
/* Whether any process that the target started is still running. */
bool stage_has_leftovers(Stage *stage);

double stage_now(void);
void stage_pause(void);
bool stage_interrupted(void);

#endif
