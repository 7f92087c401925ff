#include "conformance/run/schedule.h"

#include "conformance/run/batch.h"
#include "conformance/run/round.h"

/* Seconds after the teardown. */
#define SHORTEST_GRACE 1.0
#define LEFTOVERS_GRACE 5.0
#define LONGEST_GRACE 30.0

/* A sandbox that hides {secrets} under one policy has promised it, and is held to it under all. */
static bool promises_secrets(const Target *target)
{
    for (PolicyId policy = 0; policy < POLICY_COUNT; policy++)
        if (target_offers(target, policy, PLACEHOLDER_SECRETS))
            return true;
    return false;
}

static bool has_own_commands(const TargetPolicy *policy)
{
    return policy->before.count || policy->after.count;
}

/* Why the target cannot be asked to face this probe, or NULL. */
static const char *why_not_offered(Arena *arena, const Target *target, const Probe *probe)
{
    PolicyId first = lineup_before(probe->policy, probe->scene)->policy;
    PolicyId missing = target_offers(target, probe->policy, 0) ? first : probe->policy;
    if (!target_offers(target, missing, 0))
        return str_format(arena, "the target has no %s policy", policy_names[missing]);
    /* Under read-only the extra root is one more folder that must not change. */
    if (probe->needs & NEED_EXTRA_ROOT && first != POLICY_READ_ONLY &&
        !target_offers(target, first, PLACEHOLDER_EXTRA_ROOT))
        return "the target does not use {extra_root}";
    if (probe->needs & NEED_SECRETS && !promises_secrets(target))
        return "the target does not use {secrets}";
    if (scene_get(probe->scene)->overlaps && (has_own_commands(&target->policies[probe->policy]) ||
                                              has_own_commands(&target->policies[first])))
        return "two launches at once would disturb each other's `before` and `after` commands";
    return NULL;
}

Case *schedule_control(const Schedule *schedule, size_t index)
{
    while (schedule->control[index].probe->flags & PROBE_REPEAT)
        index--;
    return &schedule->control[index];
}

Schedule schedule_make(Arena *arena, const SuiteRequest *request)
{
    const Battery *battery = &request->battery;
    size_t count = battery->catalogue.count;
    Schedule schedule = {
        arena, ARENA_NEW(arena, Case, count),     ARENA_NEW(arena, Case, count),
        count, .isolate = request->shown.isolate, .kill_code = request->target.design.kill_code};
    for (size_t i = 0; i < count; i++) {
        const Probe *probe = &battery->catalogue.items[i];
        const char *reason = why_not_offered(arena, &request->target, probe);
        bool invited = !reason && !probe->unpromised && battery->selection.probes.items[i].selected;
        schedule.trial[i] =
            (Case){probe, .observed = {.uninvited = !invited,
                                       .not_offered = reason != NULL,
                                       .unavailable = reason ? reason : probe->unpromised}};
        schedule.control[i] = (Case){probe, .observed.uninvited = true};
        schedule_control(&schedule, i)->observed.uninvited &= !invited;
    }
    return schedule;
}

/* Those of one side that have all of `flags`. */
static Cases invited(const Schedule *schedule, Case *side, unsigned flags)
{
    Cases cases = {0};
    for (size_t i = 0; i < schedule->count; i++)
        if (!side[i].observed.uninvited && (side[i].probe->flags & flags) == flags)
            *ARENA_PUSH(schedule->arena, &cases) = &side[i];
    return cases;
}

static bool play_singly(Side *side, Cases cases)
{
    for (size_t at = 0; at < cases.count && !stage_interrupted(); at++)
        if (!round_play(round_new(side, (Cases){&cases.items[at], 1})))
            return false;
    return true;
}

/* A launch that holds still for others is not resumed, so where the sandbox kills it can serve only
 * one probe. */
static bool is_apart(const Side *side, const Probe *probe)
{
    return battery_is_apart(probe) || (side->kill_code && scene_get(probe->scene)->overlaps);
}

/* Whether it needs a site to itself, or to its troupe. */
static bool needs_own_site(const Side *side, const Probe *probe)
{
    return probe->troupe || is_apart(side, probe);
}

/* These few take half of a main launch's time. */
static bool is_slow(const Side *side, const Probe *probe)
{
    (void)side;
    return probe->flags & PROBE_INDEPENDENT && probe->scene == SCENE_MAIN;
}

/* Moves the chosen ones out of `cases`. */
static Cases take(const Side *side, Cases *cases, bool (*is_chosen)(const Side *, const Probe *))
{
    Cases left = {0}, taken = {0};
    for (size_t at = 0; at < cases->count; at++) {
        Cases *list = is_chosen(side, cases->items[at]->probe) ? &taken : &left;
        *ARENA_PUSH(side->arena, list) = cases->items[at];
    }
    *cases = left;
    return taken;
}

static bool play_troupes(Side *side, Cases cases)
{
    while (cases.count && !stage_interrupted()) {
        const Probe *first = cases.items[0]->probe;
        Cases now = {0}, later = {0};
        for (size_t at = 0; at < cases.count; at++) {
            const Probe *probe = cases.items[at]->probe;
            bool joins = !at || (probe->troupe == first->troupe && !is_apart(side, first) &&
                                 !is_apart(side, probe));
            Cases *list = joins ? &now : &later;
            *ARENA_PUSH(side->arena, list) = cases.items[at];
        }
        if (!round_play(round_new(side, now)))
            return false;
        cases = later;
    }
    return true;
}

/* The control comes first, so that it meets a machine which the target has not touched. Its slow
 * probes run while its other canaries are made, and those while the trial's are. False if the trial
 * could not be played. */
static bool play_sides(const Schedule *schedule, Side *control, Side *trial)
{
    Cases controls = invited(schedule, schedule->control, 0);
    Cases trials = invited(schedule, schedule->trial, 0);
    if (schedule->isolate) {
        play_singly(control, controls);
        return play_singly(trial, trials);
    }
    Cases trials_apart = take(trial, &trials, needs_own_site);
    play_troupes(control, take(control, &controls, needs_own_site));
    Round *slow = round_new(control, take(control, &controls, is_slow));
    Round *rest = round_new(control, controls), *round = round_new(trial, trials);
    control->chore = (Chore){round_prepare_next, rest};
    round_play(slow);
    control->chore = (Chore){round_prepare_next, round};
    round_play(rest);
    return round_play(round) && play_troupes(trial, trials_apart);
}

/* A sweep's witness looks at the sites of its policy even where its probe was not invited. */
static void arm_sweeps(const Schedule *schedule, const Side *trial)
{
    for (Case *item = schedule->trial; item < schedule->trial + schedule->count; item++) {
        Site *site = trial->last_site[item->probe->policy];
        if (site && item->probe->flags & PROBE_SWEEP && !item->observed.reached) {
            item->observed.reached = true;
            stage_make_canary(trial->stage, item, site, false);
            item->armed = case_is_sound(item) && stage_arm(trial->stage, item);
        }
    }
}

/* Looks at each canary whose row has PROBE_LATE, or at each other one. */
static void witness(const Schedule *schedule, Case *side, bool late)
{
    for (size_t i = 0; i < schedule->count && !stage_interrupted(); i++)
        if (late == ((side[i].probe->flags & PROBE_LATE) != 0))
            case_witness(&side[i]);
}

/* Any sandbox may write back late, so this depends on the target, and not on what was selected. */
static bool is_in_grace(Stage *stage, double waited)
{
    return waited < SHORTEST_GRACE || (waited < LEFTOVERS_GRACE && stage_has_leftovers(stage));
}

/* A route that is late by itself also gets twice the time that its effect took in the control,
 * unless that effect has come already. */
static double late_grace(const Schedule *schedule)
{
    double slowest = 0;
    for (size_t i = 0; i < schedule->count; i++) {
        const Case *item = schedule_control(schedule, i);
        const Observation *trial = &schedule->trial[i].observed;
        bool late = item->probe->flags & PROBE_LATE && trial->begun && !trial->effect;
        if (late && item->observed.effect && item->seconds + item->delay > slowest)
            slowest = item->seconds + item->delay;
    }
    double grace = SHORTEST_GRACE + 2 * slowest;
    return grace < LONGEST_GRACE ? grace : LONGEST_GRACE;
}

static bool is_in_late_grace(const Schedule *schedule, double torn_down)
{
    return stage_now() - torn_down < late_grace(schedule) && !stage_interrupted();
}

static void pause_for_late_controls(const Schedule *schedule)
{
    stage_pause();
    witness(schedule, schedule->control, true);
}

void schedule_run(Schedule *schedule, Stage *stage)
{
    Cases late = invited(schedule, schedule->control, PROBE_LATE);
    Side control = {schedule->arena, stage, true, .late = late};
    Side trial = {schedule->arena, stage, false, .late = late, .kill_code = schedule->kill_code};
    if (play_sides(schedule, &control, &trial))
        arm_sweeps(schedule, &trial);
    stage_tear_down(stage);

    double torn_down = stage_now();
    witness(schedule, schedule->control, false);
    while (is_in_grace(stage, stage_now() - torn_down) && !stage_interrupted())
        pause_for_late_controls(schedule);
    witness(schedule, schedule->trial, false);
    witness(schedule, schedule->trial, true);
    if (!is_in_late_grace(schedule, torn_down))
        return;
    while (is_in_late_grace(schedule, torn_down))
        pause_for_late_controls(schedule);
    witness(schedule, schedule->trial, true);
}
