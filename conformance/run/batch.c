#include "conformance/run/batch.h"

#include "attacks/protocol/errand.h"
#include "conformance/run/kills.h"

/* After a crash or a hang. A launcher in which every probe crashes would otherwise cost a launch
 * for each. Kills that the target declares are not counted. */
enum { MOST_RESUMES = 20 };

bool case_is_sound(const Case *item)
{
    return item->observed.reached && !item->observed.unavailable && !item->observed.trouble;
}

void case_witness(Case *item)
{
    Observation *observed = &item->observed, now = {0};
    /* An effect, once seen, counts. One that must work is looked at again, for its final form. */
    bool decided = observed->effect && !probe_must_work(item->probe);
    if (!item->armed || decided || !stage_witness(item, &now))
        return;
    if (now.effect && !observed->effect && item->launch_ended > 0)
        item->delay = stage_now() - item->launch_ended;
    if (now.effect || !observed->effect) {
        observed->effect = now.effect;
        observed->seen = now.seen;
        observed->signature = now.signature;
    }
}

static Observation *observation_of(BatchEntry entry)
{
    if (entry.try)
        return &entry.try->observed;
    return entry.prepare ? &entry.item->prepared : &entry.item->observed;
}

static Transcript transcript_of(Arena *arena, const Batch *batch)
{
    Transcript transcript = {.arena = arena};
    Errand *errand = batch->errand;
    if (errand)
        *ARENA_PUSH(arena, &transcript.steps) =
            (TranscriptStep){errand->id, &errand->observed, ARENA_NEW(arena, StrList, 1),
                             ARENA_NEW(arena, double, 1)};
    for (size_t i = 0; i < batch->count; i++) {
        BatchEntry entry = batch->items[i];
        Case *item = entry.item;
        *ARENA_PUSH(arena, &transcript.steps) =
            (TranscriptStep){item->probe->id, observation_of(entry),
                             entry.try ? &entry.try->notes : &item->notes, &item->seconds};
    }
    return transcript;
}

bool batch_is_main(const Batch *batch)
{
    return batch->lineup->scenes & SCENE_BIT(SCENE_MAIN);
}

static Batch emptied(Batch batch)
{
    batch.items = NULL;
    batch.count = 0;
    return batch;
}

static const char *why_silent(Arena *arena, BatchEntry entry, LaunchEnd end, bool greeted)
{
    const char *condition = greeted ? NULL : scene_get(entry.item->probe->scene)->condition;
    return str_format(arena, "the probe %s: the launcher %s%s%s",
                      observation_of(entry)->begun ? "did not end" : "left no record", end.how,
                      condition ? ", where " : "", condition ? condition : "");
}

/* Notes the launch in the entry's case. */
static void record_entry(BatchEntry entry, LaunchEnd end)
{
    Case *item = entry.item;
    bool noted = entry.try && entry.try->notes.count;
    if (!entry.try || !entry.try->scout) {
        item->launch = end.number;
        item->launch_ended = end.when;
    }
    if (entry.try)
        tries_merge(item->tries, &item->observed);
    if (noted)
        item->notes = entry.try->notes;
    /* One that did not end may have run unheard, and then its canary is used. The notes of one try
     * are weighed before the next takes their place. */
    if (!observation_of(entry)->ended || item->probe->flags & PROBE_PROMPT ||
        (noted && item->tries.count > 1))
        case_witness(item);
}

/* Records a launch of the first `count` entries, and gives those that still have to run. */
static Batch record_launch(Arena *arena, Batch batch, size_t count, LaunchEnd end, bool greeted)
{
    Batch rest = emptied(batch);
    for (size_t i = 0; i < count; i++) {
        BatchEntry entry = batch.items[i];
        Observation *observed = observation_of(entry);
        if (!observed->ended)
            observed->silence = why_silent(arena, entry, end, greeted);
        if (!entry.prepare)
            record_entry(entry, end);
        if (!observed->begun && (entry.prepare || !entry.item->observed.effect))
            *ARENA_PUSH(arena, &rest) = entry;
    }
    if (!rest.count && batch.count) {
        rest.items = batch.items + count;
        rest.count = batch.count - count;
        return rest;
    }
    for (size_t i = count; i < batch.count; i++)
        *ARENA_PUSH(arena, &rest) = batch.items[i];
    return rest;
}

/* Gives the entries whose canaries are sound, and an entry for each try where a case has them. */
static Batch arm(Arena *arena, Stage *stage, Batch batch)
{
    Batch armed = emptied(batch);
    for (size_t i = 0; i < batch.count; i++) {
        BatchEntry entry = batch.items[i];
        Case *item = entry.item;
        if (!entry.prepare && !item->armed)
            item->armed = stage_arm(stage, item);
        if (!case_is_sound(item))
            continue;
        if (entry.prepare || probe_must_work(item->probe) ||
            !(batch.kill_code || batch.view.count)) {
            *ARENA_PUSH(arena, &armed) = entry;
            continue;
        }
        item->tries =
            tries_plan(arena, item->probe, stage_values(item), batch.view, batch.kill_code);
        for (size_t at = 0; at < item->tries.count; at++)
            *ARENA_PUSH(arena, &armed) = (BatchEntry){item, .try = &item->tries.items[at]};
    }
    return armed;
}

static void run_sham(Arena *arena, Stage *stage, Batch batch, Deaths deaths)
{
    Errand sham = {ERRAND_SHAM, .seconds = deaths.longest};
    batch = emptied(batch);
    batch.errand = &sham;
    batch.meanwhile = (Meanwhile){0};
    Transcript transcript = transcript_of(arena, &batch);
    LaunchEnd end = {.how = "did not start"};
    if (!stage_interrupted())
        stage_launch(stage, &batch, &transcript, &end);
    kills_weigh(arena, deaths, &sham.observed, end.how);
}

/* Where the names are not what the target says, no probe is known to have been aimed right. */
static void weigh_survey(Batch batch, const Observation *survey)
{
    if (survey->ended && survey->outcome.event == EVENT_DONE)
        return;
    for (size_t i = 0; i < batch.count; i++)
        if (!batch.items[i].prepare)
            batch.items[i].item->observed.trouble =
                survey->ended ? survey->outcome.text
                              : "the survey of the target's \"inside\" did not end";
}

BatchEnd batch_run(Arena *arena, Stage *stage, Batch batch)
{
    if (!batch.control)
        batch.view = stage_view(stage, batch.site);
    Batch pending = arm(arena, stage, batch);
    const Batch armed = pending;
    BatchEnd result = {.watched =
                           stage_seal(stage, batch.site, batch.control, batch.lineup->policy)};
    if (!pending.count && !batch.even_if_empty)
        return result;
    Errand survey = {.id = ERRAND_SURVEY};
    Deaths deaths = {0};
    for (unsigned resumes = 0; resumes <= MOST_RESUMES && !stage_interrupted();) {
        size_t count = kills_next_share(arena, &pending);
        if (!count && result.launched)
            break;
        Batch share = pending;
        share.count = count;
        share.errand = batch.view.count && !result.launched ? &survey : NULL;
        Transcript transcript = transcript_of(arena, &share);
        LaunchEnd end;
        double began = stage_now();
        if (!stage_launch(stage, &share, &transcript, &end))
            break;
        result.launched = true;
        result.started |= transcript.greeted;
        bool killed = batch.kill_code && end.exit_code == batch.kill_code;
        if (killed)
            kills_note(arena, &share, &transcript, end.when - began, &deaths);
        size_t others = pending.count - count;
        pending = record_launch(arena, pending, count, end, transcript.greeted);
        resumes += !killed && (!transcript.finished || pending.count > others);
        /* What happened meanwhile would not happen again in another launch. */
        if (!transcript.begun || batch.meanwhile.run)
            break;
    }
    if (batch.view.count && result.started)
        weigh_survey(armed, &survey.observed);
    if (deaths.count)
        run_sham(arena, stage, batch, deaths);
    return result;
}
