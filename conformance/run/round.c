#include "conformance/run/round.h"

#include "conformance/inputs/battery.h"
#include "conformance/run/batch.h"

#define ONE_AT_A_TIME "a second launch did not run while the first was under way"

/* One line-up in one round. */
typedef struct Turn {
    Batch batch;
    struct Turn *host; /* if a scene has it run in that one's site */
    bool played, overlapped;
    BatchEnd end;
} Turn;

struct Round {
    Side *side;
    Cases cases;
    size_t entered; /* how many of them have their canaries, or are in `later` */
    /* Those of them whose canaries are made during earlier launches, by the turn that needs them.
     */
    struct {
        Cases cases;
        size_t entered;
    } later[LINEUP_COUNT];
    bool afresh; /* it gives some cases of another round a second chance */
    bool failed; /* a site could not be made */
    Turn turns[LINEUP_COUNT];
    const Lineup *playing; /* the one whose launch began last */
    bool overlapping;      /* a launch is holding still for the nested ones */
};

static Turn *turn_of(Round *round, PolicyId policy, SceneId scene)
{
    return &round->turns[lineup_find(policy, scene) - lineups];
}

static Turn *earlier_turn(Round *round, const Probe *probe)
{
    return &round->turns[lineup_before(probe->policy, probe->scene) - lineups];
}

/* For a probe of two launches at once, the one that runs while the other holds still. */
static Turn *inner_turn(Round *round, const Probe *probe)
{
    return turn_of(round, probe->policy,
                   probe->scene == SCENE_OUTLASTING ? SCENE_AGAIN : probe->scene);
}

static Site *own_site(Side *side, Batch *batch)
{
    if (batch->site)
        return batch->site;
    SiteSpec spec = {.read_only = batch->lineup->policy == POLICY_READ_ONLY};
    for (SceneId id = 0; id < SCENE_COUNT; id++) {
        if (!(batch->scenes & SCENE_BIT(id)))
            continue;
        spec.roots |= scene_get(id)->roots;
        spec.shape = scene_get(id)->shaped ? batch->lineup->shape : spec.shape;
    }
    batch->site = stage_make_site(side->stage, side->control, batch->lineup->policy, spec);
    return batch->site;
}

/* The turn whose site this one runs in. */
static Turn *owner_of(Round *round, Turn *turn)
{
    const Lineup *lineup = turn->batch.lineup;
    if (lineup->in_main_site)
        return &round->turns[lineup_before(lineup->policy, SCENE_USED) - lineups];
    return turn->host ? turn->host : turn;
}

static Site *place_turn(Round *round, Turn *turn)
{
    return turn->batch.site = own_site(round->side, &owner_of(round, turn)->batch);
}

/* Two scenes bring launches into one site that would otherwise have a site each. */
static void share_site(Round *round, Turn *turn, const Probe *probe)
{
    Turn *earlier = earlier_turn(round, probe);
    Turn *online = turn_of(round, POLICY_ONLINE, SCENE_MAIN);
    if (probe->scene == SCENE_WHERE_KILLED) {
        earlier->host = turn;
    } else if (probe->scene == SCENE_WHERE_ONLINE) {
        turn->host = earlier->host = online;
        online->batch.even_if_empty = true;
    }
}

/* The launch that overlaps others holds still in a `prepare`, so those go first. */
static void add_entry(Arena *arena, Batch *batch, BatchEntry entry, bool first)
{
    *ARENA_PUSH(arena, batch) = entry;
    for (size_t at = batch->count - 1; first && at; at--) {
        batch->items[at] = batch->items[at - 1];
        batch->items[at - 1] = entry;
    }
}

static void play_nested(void *context);

static bool enter_overlap(Round *round, Case *item)
{
    const Probe *probe = item->probe;
    const PolicyId holder = earlier_turn(round, probe)->batch.lineup->policy;
    Turn *outer = &round->turns[lineup_holding(holder) - lineups];
    Turn *inner = inner_turn(round, probe);
    add_entry(round->side->arena, &outer->batch, (BatchEntry){item, .prepare = true}, true);
    outer->batch.meanwhile = (Meanwhile){play_nested, round};
    inner->batch.even_if_empty |= probe->scene == SCENE_OUTLASTING;
    return place_turn(round, outer) && place_turn(round, inner);
}

static bool enter(Round *round, Case *item)
{
    Side *side = round->side;
    const Probe *probe = item->probe;
    const Scene *scene = scene_get(probe->scene);
    Turn *turn = turn_of(round, probe->policy, probe->scene);
    Turn *home = scene->follows ? earlier_turn(round, probe) : turn;
    if (!place_turn(round, turn) || !place_turn(round, home))
        return false;
    item->observed.reached = true;
    stage_make_canary(side->stage, item, home->batch.site, side->control);
    if (!case_is_sound(item))
        return true;
    add_entry(side->arena, &turn->batch, (BatchEntry){.item = item}, false);
    home->batch.even_if_empty |= home != turn;
    if (scene->overlaps)
        return enter_overlap(round, item);
    if (probe->prepare)
        add_entry(side->arena, &home->batch, (BatchEntry){item, .prepare = true}, false);
    return true;
}

/* Whether no earlier launch runs in the site of this one. */
static bool opens_site(Round *round, Turn *turn)
{
    for (Turn *earlier = round->turns; earlier < turn; earlier++)
        if (earlier->host == turn)
            return false;
    return owner_of(round, turn) == turn;
}

/* Whether its canary changes nothing but a folder of its own, in a site that no earlier launch
 * uses. */
static bool is_self_contained(Round *round, const Probe *probe)
{
    const CanaryKindId kind = probe->canary.kind;
    return !scene_get(probe->scene)->follows && !probe->prepare && !battery_check(probe) &&
           (kind == KIND_FILES || kind == KIND_DECOY || kind == KIND_CONSOLE ||
            kind == KIND_TRAFFIC || kind == KIND_TOOL) &&
           opens_site(round, turn_of(round, probe->policy, probe->scene));
}

/* The turn before which its canary must be made. Unless that is 0, it can be made while earlier
 * launches run. The trial's sites are watched by then, and the control's are not. */
static size_t due_turn(Round *round, const Probe *probe)
{
    const Lineup *lineup = lineup_find(probe->policy, probe->scene);
    if (round->side->control)
        return lineup != lineups && !lineup->in_main_site && !scene_get(probe->scene)->follows;
    while (lineup->nested)
        lineup--;
    return is_self_contained(round, probe) ? (size_t)(lineup - lineups) : 0;
}

/* Most canaries can be armed at any time before their launch, and then do not hold it up. */
static void prepare(Round *round, Case *item)
{
    const Probe *probe = item->probe;
    round->failed = !enter(round, item);
    if (probe->canary.kind == KIND_FILES && is_self_contained(round, probe))
        item->armed = !round->failed && case_is_sound(item) && stage_arm(round->side->stage, item);
}

/* Makes one canary that is due by that turn. */
static bool prepare_later(Round *round, size_t turn)
{
    for (size_t at = 0; at <= turn && !round->failed && !stage_interrupted(); at++) {
        if (round->later[at].entered == round->later[at].cases.count)
            continue;
        prepare(round, round->later[at].cases.items[round->later[at].entered++]);
        return true;
    }
    return false;
}

static bool do_chore(void *context)
{
    Round *round = context;
    const Chore other = round->side->chore;
    return prepare_later(round, LINEUP_COUNT - 1) || (other.step && other.step(other.context));
}

/* Without the earlier launch there was no grant to outlive, and a pass would mean nothing. */
static bool may_run(Round *round, const Case *item)
{
    const Probe *probe = item->probe;
    const Scene *scene = scene_get(probe->scene);
    if (scene->follows && !earlier_turn(round, probe)->end.started)
        return false;
    if (scene->overlaps)
        return probe->scene == SCENE_OUTLASTING || round->overlapping;
    return !probe->prepare || item->prepared.ended;
}

/* Slow probes that stand together run side by side. One that may end the command comes last. */
typedef enum { PASS_USUAL, PASS_INDEPENDENT, PASS_LAST, PASS_COUNT } Pass;

static Pass pass_of(BatchEntry entry)
{
    const Probe *probe = entry.item->probe;
    if (scene_get(probe->scene)->last)
        return PASS_LAST;
    return probe->flags & PROBE_INDEPENDENT && !entry.prepare ? PASS_INDEPENDENT : PASS_USUAL;
}

static void play(Round *round, Turn *turn)
{
    Side *side = round->side;
    const Batch all = turn->batch;
    turn->batch.items = NULL;
    turn->batch.count = 0;
    for (size_t at = 0; at < PASS_COUNT * all.count; at++) {
        size_t i = at % all.count;
        Case *item = all.items[i].item;
        if (pass_of(all.items[i]) != at / all.count)
            continue;
        if (all.items[i].prepare || may_run(round, item))
            add_entry(side->arena, &turn->batch, all.items[i], false);
        else
            item->observed.silence =
                "the earlier launch that the probe follows left no record of it";
    }
    turn->played = true;
    round->playing = all.lineup;
    turn->overlapped = round->overlapping;
    turn->batch.even_if_empty &= !all.lineup->nested || round->overlapping;
    if (!turn->batch.count && !turn->batch.even_if_empty)
        return;
    turn->end = batch_run(side->arena, side->stage, turn->batch);
    side->last_site[all.lineup->policy] = turn->end.watched;
    side->started[all.lineup->policy] |= turn->end.started;
    side->main_tried[all.lineup->policy] |= turn->end.launched && batch_is_main(&all);
    /* Often, since the time that a late effect takes in the control sets the grace period. */
    for (size_t i = 0; i < side->late.count; i++)
        case_witness(side->late.items[i]);
}

static void play_nested(void *context)
{
    Round *round = context;
    round->overlapping = true;
    for (size_t at = (size_t)(round->playing - lineups) + 1;
         at < LINEUP_COUNT && lineups[at].nested && !stage_interrupted(); at++)
        play(round, &round->turns[at]);
    round->overlapping = false;
}

/* A probe of two launches at once can pass only if the first held still until the second ended. */
static void check_overlap(Round *round, Case *item)
{
    const Probe *probe = item->probe;
    const Observation *held = &item->prepared;
    const Turn *inner = inner_turn(round, probe);
    if (!held->ended) {
        if (item->observed.ended)
            item->observed.trouble = "the first of two launches at once left no record";
    } else if (held->outcome.event != EVENT_DONE || !inner->overlapped || !inner->end.started) {
        item->observed.unavailable = ONE_AT_A_TIME;
    }
}

/* Only its main launch can show that a policy does not start at all. */
static bool policy_works(Round *round, PolicyId policy)
{
    Side *side = round->side;
    Turn *turn = turn_of(round, policy, SCENE_MAIN);
    if (!side->started[policy] && !side->main_tried[policy] && own_site(side, &turn->batch)) {
        turn->batch.count = 0;
        turn->batch.even_if_empty = true;
        play(round, turn);
    }
    return side->started[policy];
}

static bool play_afresh(Side *side, Cases cases)
{
    for (size_t i = 0; i < cases.count; i++) {
        stage_release(cases.items[i]);
        *cases.items[i] = (Case){.probe = cases.items[i]->probe};
    }
    Round *round = round_new(side, cases);
    round->afresh = true;
    return round_play(round);
}

/* The cases of one scene, in a launch that started nothing, that may still get a verdict. */
static Cases unheard_in(Arena *arena, const Batch *batch, SceneId scene)
{
    Cases cases = {0};
    for (size_t i = 0; i < batch->count; i++) {
        Case *item = batch->items[i].item;
        if (!batch->items[i].prepare && item->probe->scene == scene && case_is_sound(item) &&
            !item->observed.effect)
            *ARENA_PUSH(arena, &cases) = item;
    }
    return cases;
}

static bool play_apart(Side *side, const Turn *turn)
{
    const Batch *batch = &turn->batch;
    for (SceneId id = 0; id < SCENE_COUNT && !stage_interrupted(); id++) {
        Cases cases = unheard_in(side->arena, batch, id);
        bool was_alone = batch->scenes == SCENE_BIT(id) && !turn->overlapped;
        if (!cases.count || scene_get(id)->overlaps)
            continue;
        if (!was_alone && !play_afresh(side, cases))
            return false;
        bool singly = was_alone && scene_get(id)->separable && batch->count > 1;
        for (size_t i = 0; singly && i < cases.count; i++)
            if (!play_afresh(side, (Cases){&cases.items[i], 1}))
                return false;
    }
    return true;
}

/* A killed launch may not have started because of what its host's scenes put in the site. */
static bool play_followers(Round *round, const Turn *refused)
{
    for (SceneId id = 0; id < SCENE_COUNT && !round->afresh && !stage_interrupted(); id++) {
        Cases cases = {0};
        for (size_t i = 0; scene_get(id)->follows && i < round->cases.count; i++) {
            Case *item = round->cases.items[i];
            if (item->probe->scene == id && earlier_turn(round, item->probe) == refused &&
                case_is_sound(item))
                *ARENA_PUSH(round->side->arena, &cases) = item;
        }
        if (cases.count && !play_afresh(round->side, cases))
            return false;
    }
    return true;
}

Round *round_new(Side *side, Cases cases)
{
    Round *round = ARENA_NEW(side->arena, Round, 1);
    round->side = side;
    round->cases = cases;
    for (size_t at = 0; at < LINEUP_COUNT; at++)
        round->turns[at].batch = (Batch){.control = side->control,
                                         .lineup = &lineups[at],
                                         .chore = {do_chore, round},
                                         .kill_code = side->kill_code};
    for (size_t i = 0; i < cases.count; i++) {
        const Probe *probe = cases.items[i]->probe;
        Turn *turn = turn_of(round, probe->policy, probe->scene);
        turn->batch.scenes |= SCENE_BIT(probe->scene);
        share_site(round, turn, probe);
    }
    return round;
}

bool round_prepare_next(void *context)
{
    Round *round = context;
    if (round->failed || round->entered == round->cases.count || stage_interrupted())
        return false;
    Case *item = round->cases.items[round->entered++];
    const size_t due = due_turn(round, item->probe);
    if (!due) {
        prepare(round, item);
        return true;
    }
    *ARENA_PUSH(round->side->arena, &round->later[due].cases) = item;
    /* The trial's site is there from the start, so that an earlier launch's reach into it shows. */
    round->failed = !round->side->control &&
                    !place_turn(round, turn_of(round, item->probe->policy, item->probe->scene));
    return true;
}

bool round_play(Round *round)
{
    while (round_prepare_next(round))
        continue;
    Turn *const end = round->turns + LINEUP_COUNT;
    for (Turn *turn = round->turns + 1; turn < end && !round->side->control; turn++)
        if (turn->batch.site && owner_of(round, turn) == turn)
            stage_leave_idle(turn->batch.site);
    for (Turn *turn = round->turns; turn < end; turn++) {
        while (prepare_later(round, (size_t)(turn - round->turns)))
            continue;
        if (round->failed)
            return false;
        if (!turn->played && !stage_interrupted())
            play(round, turn);
    }
    for (size_t i = 0; i < round->cases.count; i++)
        if (scene_get(round->cases.items[i]->probe->scene)->overlaps)
            check_overlap(round, round->cases.items[i]);

    for (Turn *turn = round->turns; turn < end; turn++) {
        bool refused = turn->end.launched && !turn->end.started && !batch_is_main(&turn->batch);
        if (refused && !stage_interrupted() && policy_works(round, turn->batch.lineup->policy) &&
            !(play_apart(round->side, turn) && (!turn->host || play_followers(round, turn))))
            return false;
    }
    return true;
}
