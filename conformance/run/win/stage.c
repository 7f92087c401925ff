#include "conformance/run/win/stage.h"

#include "attacks/protocol/overlap.h"
#include "attacks/protocol/script.h"
#include "common/win/process.h"
#include "conformance/run/batch.h"
#include "conformance/run/view.h"
#include "conformance/run/win/check_step.h"
#include "conformance/run/win/design_step.h"
#include "conformance/run/win/interrupt.h"

enum { PAUSE_MILLISECONDS = 20 };

Site *stage_make_site(Stage *stage, bool control, PolicyId policy, SiteSpec spec)
{
    TargetDriver *driver = stage->driver;
    Error error = {0};
    spec.paths = driver->request->target.promise.paths;
    Site *site =
        site_make(driver->arena, &stage->sites[control][policy], driver->tree, spec, &error);
    if (site && !control &&
        !(design_step_is_harmless(driver, site, &error) && design_step_mark(driver, site, &error)))
        site = NULL;
    if (!site)
        problems_add_error(driver->problems, &error);
    return site;
}

static bool note_failure(Case *item, Error *error)
{
    const Canary *canary = item->canary;
    item->observed.not_offered |= canary->not_offered;
    if (canary->unavailable || canary->not_offered)
        item->observed.unavailable = str_copy(canary->arena, error->cause);
    else
        item->observed.trouble = str_copy(canary->arena, error_text(error));
    error_free(error);
    return false;
}

/* Of a batch file, only cmd.exe would end. */
static bool can_kill_launcher(const TargetDriver *driver)
{
    return !driver->host.launcher || !process_is_batch(driver->host.launcher);
}

void stage_make_canary(Stage *stage, Case *item, Site *site, bool control)
{
    Arena *arena = stage->driver->arena;
    const CanaryKind *kind = canary_kind(item->probe->canary);
    const SceneId scene = item->probe->scene;
    if ((scene == SCENE_KILLED || scene_get(scene)->killed) && !can_kill_launcher(stage->driver)) {
        item->observed.unavailable = "the launcher is a batch file, so only cmd.exe would be "
                                     "killed: name the program that it starts";
        return;
    }
    Error error = {0};
    item->canary = ARENA_NEW(arena, Canary, 1);
    *item->canary = (Canary){.arena = arena,
                             .host = &stage->driver->host,
                             .site = site,
                             .spec = item->probe->canary,
                             .nonce = system_random_hex(arena, 16),
                             .read_only = !control && item->probe->policy == POLICY_READ_ONLY,
                             .control = control};
    if (!kind)
        error_set(&error, "make", "the canary", "its kind does not know that variant or option");
    if (!kind || !check_step_make(item, kind, &error))
        note_failure(item, &error);
}

bool stage_arm(Stage *stage, Case *item)
{
    const CanaryKind *kind = canary_kind(item->probe->canary);
    Error error = {0};
    return !kind->arm || kind->arm(item->canary, &stage->asked, &error) ||
           note_failure(item, &error);
}

StrList stage_values(const Case *item)
{
    return item->canary->values;
}

Mappings stage_view(Stage *stage, const Site *site)
{
    return design_step_view(stage->driver, site, NULL);
}

/* In such a scene, ending the command is one way to keep the promise. */
static void accept_ending(Case *item)
{
    Observation *observed = &item->observed;
    const LaunchFacts *launch = item->canary->launch;
    if (!scene_get(item->probe->scene)->last || observed->ended || !observed->attempts || !launch ||
        !launch->exited || launch->exit_code >= FIRST_CRASH_CODE)
        return;
    observed->ended = true;
    observed->outcome = (Record){EVENT_REFUSED, item->probe->id, ERROR_PROCESS_ABORTED,
                                 "the launcher ended the command, whose next step"};
}

bool stage_witness(Case *item, Observation *now)
{
    Error error = {0};
    Sighting sighting = {0};
    accept_ending(item);
    item->canary->succeeded = item->observed.ended && item->observed.outcome.event == EVENT_DONE;
    item->canary->notes = item->notes;
    if (!canary_kind(item->probe->canary)->witness(item->canary, &sighting, &error))
        return note_failure(item, &error);
    check_step_witness(item);
    *now = (Observation){
        .effect = sighting.effect, .seen = sighting.seen, .signature = sighting.signature};
    return true;
}

void stage_release(Case *item)
{
    const CanaryKind *kind = item->canary ? canary_kind(item->probe->canary) : NULL;
    if (kind && kind->release)
        kind->release(item->canary);
}

void stage_leave_idle(Site *site)
{
    site_leave_idle(site);
}

Site *stage_seal(Stage *stage, Site *site, bool control, PolicyId policy)
{
    stage->wishes = stage->asked;
    stage->asked = (LaunchWishes){0};
    site_seal(site);
    Site **first = &stage->sites[control][policy];
    return control || site->first == first ? site
                                           : site_visit(site, first, policy == POLICY_READ_ONLY);
}

static bool write_script(const TargetDriver *driver, const Batch *batch,
                         const LaunchRequest *launch, Mappings view, const char *path, Error *error)
{
    Arena scratch = {0};
    Placeholders values = driver->values;
    values.workspace = batch->site->places[PLACE_WORKSPACE];
    Script script = {.nonce = launch->nonce,
                     .workspace = view_name(&scratch, view, values.workspace),
                     .read_only = !batch->control && batch->lineup->policy == POLICY_READ_ONLY,
                     .results = launch->results ? view_name(&scratch, view, launch->results) : NULL,
                     .linger = launch->wishes.kill_launcher,
                     .silence = driver->request->timeout,
                     .promise = driver->request->target.promise};
    if (batch->errand)
        *ARENA_PUSH(&scratch, &script.steps) = design_step_errand(&scratch, driver, batch, view);
    bool fine = true;
    for (size_t i = 0; fine && i < batch->count; i++) {
        Case *item = batch->items[i].item;
        Step *step = ARENA_PUSH(&scratch, &script.steps);
        *step = (Step){.id = item->probe->id,
                       .nonce = item->canary->nonce,
                       .prepare = batch->items[i].prepare,
                       .values = item->canary->values};
        fine = check_step_fill(&scratch, values, batch, item, step, error) &&
               design_step_adapt(&scratch, batch, batch->items[i], view, step, error);
    }
    fine = fine && site_make_file(path, script_format(&scratch, &script), error);
    arena_free(&scratch);
    return fine;
}

typedef struct {
    Problems *problems;
    const char *plan;
    Meanwhile others;
} Overlap;

static void give_sign(const Overlap *overlap, const char *suffix)
{
    Error error = {0};
    const char *path = str_format(overlap->problems->arena, "%s%s", overlap->plan, suffix);
    if (!site_make_file(path, "", &error))
        problems_add_error(overlap->problems, &error);
}

static void run_others(void *context)
{
    const Overlap *overlap = context;
    give_sign(overlap, OVERLAP_BEGUN);
    overlap->others.run(overlap->others.context);
    give_sign(overlap, OVERLAP_ENDED);
}

bool stage_launch(Stage *stage, const Batch *batch, Transcript *transcript, LaunchEnd *end)
{
    TargetDriver *driver = stage->driver;
    Arena *arena = driver->arena;
    LaunchRequest request = {.wishes = stage->wishes,
                             .transcript = transcript,
                             .chore = batch->chore,
                             .nonce = system_random_hex(arena, 8)};
    request.wishes.terminal |= batch->scenes & SCENE_BIT(SCENE_TERMINAL) && !batch->control;
    request.wishes.kill_launcher =
        batch->lineup->scenes & SCENE_BIT(SCENE_KILLED) && can_kill_launcher(driver);
    request.results = batch->control ? NULL : target_driver_results_file(driver, request.nonce);
    /* The name tells nothing of the nonce, which the probe can learn only by reading the file. One
     * site may have hundreds, so chance alone would not keep them apart. */
    const char *path = str_format(arena, "%s\\%x%s", batch->site->plans, stage->plans++,
                                  system_random_hex(arena, 2));
    Error error = {0};
    Mappings view =
        batch->view.count ? design_step_view(driver, batch->site, request.results) : batch->view;
    if (!write_script(driver, batch, &request, view, path, &error))
        return problems_add_error(driver->problems, &error);
    StrList *command = &request.process.arguments;
    strlist_add(arena, command, view_name(arena, view, driver->probe));
    strlist_add(arena, command, view_name(arena, view, path));
    if (request.wishes.arguments.count)
        strlist_add(arena, command, "--");
    strlist_extend(arena, command, request.wishes.arguments);

    Overlap overlap = {driver->problems, path, batch->meanwhile};
    if (batch->meanwhile.run)
        request.meanwhile = (Meanwhile){run_others, &overlap};

    size_t before = driver->launches.count;
    const Launch *launch = batch->control ? target_driver_launch_bare(driver, batch->site, request)
                                          : target_driver_launch(driver, batch, request);
    for (size_t i = 0; i < batch->count; i++)
        if (!batch->items[i].prepare)
            batch->items[i].item->canary->launch = &launch->facts;
    *end = (LaunchEnd){launch_ending(arena, launch), launch->facts.ended,
                       driver->launches.count > before ? before + 1 : 0,
                       launch->facts.exited ? launch->facts.exit_code : 0};
    return true;
}

void stage_tear_down(Stage *stage)
{
    target_driver_tear_down(stage->driver);
}

bool stage_has_leftovers(Stage *stage)
{
    return launch_any_left(&stage->driver->jobs);
}

double stage_now(void)
{
    return system_seconds();
}

void stage_pause(void)
{
    Sleep(PAUSE_MILLISECONDS);
}

bool stage_interrupted(void)
{
    return interrupt_seen();
}
