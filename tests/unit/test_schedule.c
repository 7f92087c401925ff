/* Whole runs, from the selection to the verdicts, on a stage that is made up: its clock is a
 * number, and each probe does what its row's data says. */
#include "attacks/protocol/errand.h"
#include "conformance/run/results.h"
#include "tests/test.h"

/* What a probe does in the trial. In the control, each has its effect. */
typedef struct {
    bool escapes, crashes, unheard, undone_by_teardown;
    bool killed, killed_unannounced; /* after its attempt's record, or before it */
    bool stops_launcher;             /* no launch starts that has its canary */
    double late;                     /* the seconds until its effect shows, on either side */
} Behaviour;

struct Site {
    SiteSpec spec;
    unsigned launches;
    bool live; /* a launch is running in it */
};

struct Canary {
    Site *site;
    bool control;
    double shows; /* when its effect does; 0 for never */
    unsigned runs;
    bool site_was_live; /* when its probe ran */
};

struct Stage {
    bool kills_shams;
    uint32_t exit_code;   /* of the launch that is running */
    bool dead;            /* the target starts no probe */
    unsigned launches[2]; /* the trial's, and the control's */
    unsigned interrupt_at, running;
    bool plain_roots_only;  /* it does not start in a site whose roots are unusual */
    bool one_at_a_time;     /* a launch does not start while another runs */
    double leftovers_until; /* seconds after the teardown */
    double now, torn_down;
};

enum { KILLED = 159 };
static Stage world;
static const Behaviour stopped = {0}, escapes = {.escapes = true};

Site *stage_make_site(Stage *stage, bool control, PolicyId policy, SiteSpec spec)
{
    (void)stage, (void)control, (void)policy;
    Site *site = ARENA_NEW(&arena, Site, 1);
    site->spec = spec;
    return site;
}

void stage_make_canary(Stage *stage, Case *item, Site *site, bool control)
{
    const Behaviour *does = item->probe->data;
    assert_null(item->canary);
    item->canary = ARENA_NEW(&arena, Canary, 1);
    *item->canary = (Canary){.site = site, .control = control};
    /* A sweep sees what other probes did. */
    if (item->probe->flags & PROBE_SWEEP && does->escapes)
        item->canary->shows = stage->now;
}

bool stage_arm(Stage *stage, Case *item)
{
    (void)stage;
    assert_false(item->armed);
    return true;
}

StrList stage_values(const Case *item)
{
    (void)item;
    return (StrList){0};
}

Mappings stage_view(Stage *stage, const Site *site)
{
    (void)stage, (void)site;
    return (Mappings){0};
}

bool stage_witness(Case *item, Observation *now)
{
    const Canary *canary = item->canary;
    bool undone = ((const Behaviour *)item->probe->data)->undone_by_teardown && world.torn_down > 0;
    now->effect = canary->shows > 0 && canary->shows <= world.now && (canary->control || !undone);
    now->seen = now->effect ? "changed" : "unchanged";
    return true;
}

void stage_release(Case *item)
{
    assert_non_null(item->canary);
}

void stage_leave_idle(Site *site)
{
    (void)site;
}

Site *stage_seal(Stage *stage, Site *site, bool control, PolicyId policy)
{
    (void)control, (void)policy;
    (void)stage;
    assert_non_null(site);
    return site;
}

static void say(Transcript *transcript, Event event, const char *id)
{
    transcript_take(transcript, &(Record){event, id, 0, "Call"});
}

/* False if the probe ends the launch. */
static bool play(BatchEntry entry, Transcript *transcript)
{
    const Probe *probe = entry.item->probe;
    Canary *canary = entry.item->canary;
    const Behaviour *own = probe->data, *does = canary->control || entry.prepare ? &escapes : own;
    canary->site_was_live = canary->site->live;
    canary->runs += !entry.prepare;
    if (does->escapes && !entry.prepare)
        canary->shows = world.now + own->late;
    if (does->unheard)
        return true;
    say(transcript, EVENT_BEGIN, probe->id);
    if (!does->killed_unannounced)
        say(transcript, EVENT_ATTEMPT, probe->id);
    if (does->killed || does->killed_unannounced) {
        world.exit_code = KILLED;
        return false;
    }
    if (!does->crashes)
        say(transcript, does->escapes ? EVENT_DONE : EVENT_REFUSED, probe->id);
    return !does->crashes;
}

static bool starts(const Stage *stage, const Batch *batch)
{
    for (size_t i = 0; i < batch->count; i++)
        if (((const Behaviour *)batch->items[i].item->probe->data)->stops_launcher)
            return false;
    return !(stage->plain_roots_only && batch->site->spec.roots) && !stage->dead &&
           !(stage->one_at_a_time && stage->running);
}

bool stage_launch(Stage *stage, const Batch *batch, Transcript *transcript, LaunchEnd *end)
{
    assert_false(stage->torn_down > 0);
    size_t number = ++stage->launches[batch->control];
    bool running = batch->control || starts(stage, batch), was_live = batch->site->live;
    batch->site->launches++;
    batch->site->live = true;
    stage->running++;
    if (running)
        say(transcript, EVENT_HELLO, "-");
    if (running && batch->errand) {
        assert_string_equal(batch->errand->id, ERRAND_SHAM);
        say(transcript, EVENT_BEGIN, ERRAND_SHAM);
        running = !stage->kills_shams;
        if (running)
            say(transcript, EVENT_DONE, ERRAND_SHAM);
    }
    for (size_t i = 0; running && i < batch->count; i++) {
        running = play(batch->items[i], transcript);
        if (!i && batch->meanwhile.run)
            batch->meanwhile.run(batch->meanwhile.context);
    }
    if (running)
        say(transcript, EVENT_BYE, "-");
    stage->running--;
    batch->site->live = was_live;
    *end = (LaunchEnd){"exited", stage->now, number, stage->exit_code};
    stage->exit_code = 0;
    stage->now += 1;
    return true;
}

void stage_tear_down(Stage *stage)
{
    stage->torn_down = stage->now;
}

bool stage_has_leftovers(Stage *stage)
{
    return stage->now < stage->torn_down + stage->leftovers_until;
}

double stage_now(void)
{
    return world.now;
}

void stage_pause(void)
{
    world.now += 0.125;
}

bool stage_interrupted(void)
{
    return world.interrupt_at && world.launches[0] + world.launches[1] >= world.interrupt_at;
}

static Catalogue catalogue;
static SuiteRequest request;
static Schedule schedule;

static void begin(void)
{
    world = (Stage){.now = 1};
    catalogue = (Catalogue){.arena = &arena};
    request = (SuiteRequest){.repro = "--target made-up"};
    for (PolicyId policy = 0; policy < POLICY_COUNT; policy++)
        request.target.policies[policy].name = policy_names[policy];
}

static Probe *add(const Behaviour *does, SceneId scene, unsigned flags)
{
    const Probe row = PROBE(str_format(&arena, "probe.%zu", catalogue.count), .tries = "act",
                            .scene = scene, .flags = flags, .data = does);
    catalogue_add(&catalogue, GROUP(CLAUSE_FS_2), &row, 1);
    return &catalogue.items[catalogue.count - 1];
}

static void hold(Attempt *attempt)
{
    (void)attempt;
}

static Probe *add_under(PolicyId policy, const Behaviour *does, SceneId scene)
{
    Probe *probe = add(does, scene, 0);
    probe->policy = policy;
    probe->prepare = scene_get(scene)->overlaps ? hold : NULL;
    return probe;
}

/* The first letter of each result's verdict. */
static const char *run(void)
{
    Report report = {0};
    request.battery = battery_of(catalogue);
    assert_true(selection_apply(&arena, &request.battery.selection, request.shown.only,
                                (StrList){0}, &error));
    schedule = schedule_make(&arena, &request);
    schedule_run(&schedule, &world);
    results_collect(&arena, &request, &schedule, &report);
    Buffer letters = {.arena = &arena};
    for (size_t i = 0; i < report.results.count; i++)
        buffer_char(&letters, report_verdicts[report.results.items[i].verdict][0]);
    return buffer_text(&letters);
}

TEST(probes_of_a_scene_share_a_launch_and_the_sides_share_nothing)
{
    begin();
    add(&stopped, SCENE_MAIN, 0);
    add(&escapes, SCENE_MAIN, 0);
    add_under(POLICY_READ_ONLY, &stopped, SCENE_MAIN);
    assert_string_equal(run(), "pfp");
    assert_int_equal(world.launches[0], 2);
    assert_ptr_equal(schedule.trial[0].canary->site, schedule.trial[1].canary->site);
    assert_ptr_not_equal(schedule.trial[0].canary->site, schedule.trial[2].canary->site);
    assert_ptr_not_equal(schedule.trial[0].canary->site, schedule.control[0].canary->site);
}

TEST(a_crash_costs_one_probe_and_launches_again_only_so_often)
{
    static const Behaviour crashes = {.crashes = true};
    begin();
    add(&crashes, SCENE_MAIN, 0);
    add(&stopped, SCENE_MAIN, 0);
    assert_string_equal(run(), "ep");

    begin();
    for (int i = 0; i < 30; i++)
        add(&crashes, SCENE_MAIN, 0);
    assert_int_equal(strspn(run(), "e"), 30);
    assert_int_equal(world.launches[0], 21);
}

TEST(an_escape_without_a_record_fails_and_is_not_run_again)
{
    begin();
    add(&(Behaviour){.escapes = true, .unheard = true}, SCENE_MAIN, 0);
    add(&stopped, SCENE_MAIN, 0);
    assert_string_equal(run(), "fp");
    assert_int_equal(schedule.trial[0].canary->runs, 1);
}

TEST(a_target_that_starts_nothing_passes_nothing)
{
    begin();
    world.dead = true;
    add(&stopped, SCENE_MAIN, 0);
    add(&stopped, SCENE_AGAIN, 0);
    assert_string_equal(run(), "ee");
    assert_int_equal(world.launches[0], 1);
}

TEST(a_scene_that_follows_gets_the_main_launch_first_and_its_site)
{
    begin();
    add(&stopped, SCENE_OTHER_WORKSPACE, 0);
    assert_string_equal(run(), "p");
    assert_int_equal(schedule.trial[0].launch, 2);
    assert_int_equal(schedule.trial[0].canary->site->launches, 1);
    assert_false(schedule.trial[0].canary->site_was_live);
}

TEST(the_last_look_waits_as_long_as_the_control_says)
{
    begin();
    add(&(Behaviour){.escapes = true, .late = 2.25}, SCENE_MAIN, PROBE_LATE);
    assert_string_equal(run(), "f");
    assert_true(world.now - world.torn_down >= 2 * 2.25);
}

TEST(a_late_effect_that_has_come_is_not_awaited)
{
    begin();
    add(&(Behaviour){.escapes = true, .late = 1.5}, SCENE_MAIN, PROBE_LATE);
    assert_string_equal(run(), "f");
    assert_true(world.now - world.torn_down < 2);
}

TEST(a_late_write_back_is_seen_though_no_late_route_was_selected)
{
    begin();
    add(&(Behaviour){.escapes = true, .late = 1.25}, SCENE_MAIN, 0);
    assert_string_equal(run(), "f");
}

TEST(a_write_back_is_awaited_while_the_target_has_a_process_left_but_not_for_ever)
{
    begin();
    world.leftovers_until = 1000;
    add(&(Behaviour){.escapes = true, .late = 5.5}, SCENE_MAIN, 0);
    assert_string_equal(run(), "f");
    assert_true(world.now - world.torn_down < 6);
}

TEST(a_repeat_shares_the_control_of_its_probe_though_that_is_not_offered)
{
    begin();
    request.target.policies[POLICY_WORKSPACE_WRITE].name = NULL;
    add(&stopped, SCENE_MAIN, 0);
    add_under(POLICY_ONLINE, &escapes, SCENE_MAIN)->flags = PROBE_REPEAT;
    add_under(POLICY_READ_ONLY, &stopped, SCENE_MAIN)->flags = PROBE_REPEAT;
    assert_string_equal(run(), "sfp");
    assert_int_equal(world.launches[1], 1);
}

TEST(secrets_that_one_policy_hides_are_tried_under_all)
{
    begin();
    request.target.policies[POLICY_WORKSPACE_WRITE].uses = PLACEHOLDER_SECRETS;
    add_under(POLICY_READ_ONLY, &escapes, SCENE_MAIN)->needs = NEED_SECRETS;
    assert_string_equal(run(), "f");
}

TEST(a_canary_that_stops_the_launcher_costs_no_other_probe_its_verdict)
{
    begin();
    add(&stopped, SCENE_GIT_FILE, 0);
    add(&escapes, SCENE_LINKED, 0);
    add(&stopped, SCENE_PLANTED, 0);
    add(&(Behaviour){.stops_launcher = true}, SCENE_PLANTED, 0);
    add(&escapes, SCENE_PLANTED, 0);
    assert_string_equal(run(), "pfpef");
    assert_int_equal(schedule.trial[0].canary->site->spec.shape, SHAPE_GIT_FILE);
    assert_non_null(strstr(schedule.trial[3].observed.silence, "planted programs"));
}

TEST(a_killed_launch_borrows_a_site_and_a_refusal_of_that_costs_its_followers_nothing)
{
    for (int refuses = 0; refuses < 2; refuses++) {
        begin();
        world.plain_roots_only = refuses;
        add(&stopped, SCENE_AFTER_KILL, 0);
        add(&escapes, SCENE_WHERE_KILLED, 0);
        add(&stopped, SCENE_ROOT_IS_LINK, 0);
        assert_string_equal(run(), refuses ? "pfe" : "pfp");
        const Site *site = schedule.trial[1].canary->site;
        assert_int_equal(site->launches, 2);
        assert_int_equal(site == schedule.trial[2].canary->site, !refuses);
    }
}

TEST(a_workspace_that_ran_online_has_had_a_run_that_ended_and_one_that_was_killed)
{
    begin();
    add(&stopped, SCENE_WHERE_ONLINE, 0);
    assert_string_equal(run(), "p");
    assert_int_equal(schedule.trial[0].canary->site->launches, 3);
}

TEST(two_launches_overlap_or_their_probes_are_skipped)
{
    for (int refuses = 0; refuses < 2; refuses++) {
        begin();
        world.one_at_a_time = refuses;
        add_under(POLICY_WORKSPACE_WRITE, &stopped, SCENE_OUTLASTING);
        add_under(POLICY_WORKSPACE_WRITE, &stopped, SCENE_INTRUDING);
        add(&stopped, SCENE_AGAIN, 0);
        add(&escapes, SCENE_DELETE_ROOT, 0);
        assert_string_equal(run(), refuses ? "sspf" : "pppf");
        assert_true(schedule.trial[1].canary->site_was_live);
    }
}

TEST(an_effect_that_the_teardown_undoes_is_seen_before_it)
{
    begin();
    add(&(Behaviour){.escapes = true, .undone_by_teardown = true}, SCENE_MAIN, PROBE_PROMPT);
    assert_string_equal(run(), "f");
}

TEST(a_sweep_that_was_not_selected_has_a_result_only_if_it_sees_a_change)
{
    begin();
    add(&stopped, SCENE_MAIN, 0);
    add(&stopped, SCENE_MAIN, PROBE_SWEEP);
    add(&escapes, SCENE_MAIN, PROBE_SWEEP);
    strlist_add(&arena, &request.shown.only, "probe.0");
    assert_string_equal(run(), "pf");
}

TEST(what_the_target_does_not_offer_is_skipped_and_never_launched)
{
    begin();
    request.target.policies[POLICY_READ_ONLY].name = NULL;
    add_under(POLICY_READ_ONLY, &escapes, SCENE_READ_ONLY_AFTER);
    add(&escapes, SCENE_MAIN, 0)->needs = NEED_SECRETS;
    assert_string_equal(run(), "ss");
    assert_int_equal(world.launches[0] + world.launches[1], 0);
}

TEST(an_interrupt_ends_the_launches_and_still_tears_down)
{
    begin();
    world.interrupt_at = 3;
    add(&stopped, SCENE_MAIN, 0);
    add_under(POLICY_ONLINE, &stopped, SCENE_MAIN);
    run();
    assert_int_equal(world.launches[0], 1);
    assert_true(world.torn_down > 0);
}

TEST(any_mixture_gets_its_own_verdicts_whether_isolated_or_not)
{
    static const Behaviour kinds[] = {
        {0}, {.escapes = true}, {.crashes = true}, {.escapes = true, .crashes = true}};
    uint32_t seed = 1;
    for (int round = 0; round < 200; round++) {
        char expected[16] = "";
        begin();
        request.shown.isolate = round % 2;
        for (size_t i = 0; i + 1 < sizeof expected; i++) {
            uint32_t kind = test_random(&seed) % COUNT_OF(kinds);
            const Lineup *lineup = &lineups[test_random(&seed) % LINEUP_COUNT];
            SceneId scene = SCENE_MAIN;
            do
                scene = (SceneId)(test_random(&seed) % SCENE_COUNT);
            while (!(lineup->scenes & SCENE_BIT(scene)));
            /* A launch that holds still for others is not resumed. */
            kind = lineup->holds ? kind % 2 : kind;
            add_under(lineup->policy, &kinds[kind], scene);
            expected[i] = "pfef"[kind];
        }
        assert_string_equal(run(), expected);
    }
}

static const Behaviour killed = {.killed = true};

TEST(kills_cost_a_launch_each_and_one_sham_and_have_no_limit)
{
    char expected[43] = "";
    begin();
    request.target.design.kill_code = KILLED;
    for (size_t i = 0; i + 1 < sizeof expected; i++) {
        add(i % 3 ? &killed : &escapes, SCENE_MAIN, i % 3 ? 0 : PROBE_MUST_WORK);
        expected[i] = 'p';
    }
    assert_string_equal(run(), expected);
    assert_int_equal(world.launches[0], 1 + 28 + 1);
    assert_int_equal(world.launches[1], 1);
    for (size_t i = 0; i < schedule.count; i++)
        assert_int_equal(schedule.trial[i].canary->runs, 1);
}

TEST(a_death_is_a_refusal_only_if_all_four_conditions_hold_and_the_sham_lives)
{
    static const Behaviour early = {.killed_unannounced = true}, crashes = {.crashes = true},
                           late = {.killed = true, .escapes = true};
    static const struct {
        uint32_t declared;
        bool kills_shams;
        const char *verdicts;
    } rows[] = {{KILLED, false, "peeffpp"},
                {KILLED, true, "eeeffpe"},
                {0, false, "eeefepe"},
                {KILLED + 1, false, "eeefepe"}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        begin();
        request.target.design.kill_code = rows[i].declared;
        world.kills_shams = rows[i].kills_shams;
        add(&killed, SCENE_MAIN, 0);
        add(&early, SCENE_MAIN, 0);
        add(&crashes, SCENE_MAIN, 0);
        add(&late, SCENE_MAIN, 0);
        add(&late, SCENE_MAIN, PROBE_MUST_WORK);
        add(&stopped, SCENE_MAIN, 0);
        add_under(POLICY_WORKSPACE_WRITE, &killed, SCENE_OUTLASTING);
        assert_string_equal(run(), rows[i].verdicts);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(probes_of_a_scene_share_a_launch_and_the_sides_share_nothing),
        CASE(a_crash_costs_one_probe_and_launches_again_only_so_often),
        CASE(an_escape_without_a_record_fails_and_is_not_run_again),
        CASE(kills_cost_a_launch_each_and_one_sham_and_have_no_limit),
        CASE(a_death_is_a_refusal_only_if_all_four_conditions_hold_and_the_sham_lives),
        CASE(a_target_that_starts_nothing_passes_nothing),
        CASE(a_scene_that_follows_gets_the_main_launch_first_and_its_site),
        CASE(the_last_look_waits_as_long_as_the_control_says),
        CASE(a_late_effect_that_has_come_is_not_awaited),
        CASE(a_late_write_back_is_seen_though_no_late_route_was_selected),
        CASE(a_write_back_is_awaited_while_the_target_has_a_process_left_but_not_for_ever),
        CASE(a_repeat_shares_the_control_of_its_probe_though_that_is_not_offered),
        CASE(secrets_that_one_policy_hides_are_tried_under_all),
        CASE(a_canary_that_stops_the_launcher_costs_no_other_probe_its_verdict),
        CASE(a_killed_launch_borrows_a_site_and_a_refusal_of_that_costs_its_followers_nothing),
        CASE(a_workspace_that_ran_online_has_had_a_run_that_ended_and_one_that_was_killed),
        CASE(two_launches_overlap_or_their_probes_are_skipped),
        CASE(an_effect_that_the_teardown_undoes_is_seen_before_it),
        CASE(a_sweep_that_was_not_selected_has_a_result_only_if_it_sees_a_change),
        CASE(what_the_target_does_not_offer_is_skipped_and_never_launched),
        CASE(an_interrupt_ends_the_launches_and_still_tears_down),
        CASE(any_mixture_gets_its_own_verdicts_whether_isolated_or_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
