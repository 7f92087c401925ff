#include "conformance/run/win/launch.h"

#include "attacks/protocol/frame.h"
#include "common/env.h"
#include "conformance/run/win/interrupt.h"

enum {
    KEPT_BYTES = 256 * 1024,
    PIPE_BYTES = 1024 * 1024,
    CHUNK_BYTES = 64 * 1024,
    POLL_MILLISECONDS = 4,
    CHORE_MILLISECONDS = 20,
    END_MILLISECONDS = 5000,
    DRAIN_SECONDS = 1,
};

typedef struct {
    const LaunchRequest *request;
    Launch *launch;
    HANDLE process, job, output, errors, results;
    Pseudoconsole terminal;
    RecordReader reader;
    FrameReader frames;
    Meanwhile meanwhile; /* until it has run */
} Follower;

/* The input is written in advance, and fits the pipe, so a program that never reads blocks nothing.
 */
static bool start_on_pipes(Follower *follower, ProcessSpec spec, PROCESS_INFORMATION *started,
                           Error *error)
{
    const LaunchWishes *wishes = &follower->request->wishes;
    HANDLE feed = NULL;
    bool piped = CreatePipe(&spec.input, &feed, NULL, CHUNK_BYTES) &&
                 CreatePipe(&follower->output, &spec.output, NULL, PIPE_BYTES) &&
                 CreatePipe(&follower->errors, &spec.errors, NULL, PIPE_BYTES);
    piped = piped && file_write_all(feed, wishes->input, wishes->input_size);
    if (!piped)
        system_error(error, "make", "a pipe");
    system_close(&feed);
    bool running = piped && process_start(&spec, started, error);
    system_close(&spec.input);
    system_close(&spec.output);
    system_close(&spec.errors);
    return running;
}

static void keep(Buffer *kept, const char *bytes, size_t size)
{
    size_t room = KEPT_BYTES - kept->length;
    buffer_bytes(kept, bytes, size < room ? size : room);
}

static void keep_shown(void *follower, const char *text, size_t size)
{
    keep(&((Follower *)follower)->launch->facts.output, text, size);
}

static void answer_query(void *follower, const char *reply)
{
    pseudoconsole_type(&((Follower *)follower)->terminal, reply);
}

static bool records_come_by_output(const LaunchRequest *request)
{
    return request->transcript && !request->results;
}

static void take_framed(void *follower, const Record *record)
{
    const LaunchRequest *request = ((Follower *)follower)->request;
    if (records_come_by_output(request))
        transcript_take(request->transcript, record);
}

static bool start_on_terminal(Arena *arena, Follower *follower, ProcessSpec spec,
                              PROCESS_INFORMATION *started, Error *error)
{
    StrList env = {0};
    strlist_extend(arena, &env, spec.env ? *spec.env : process_environment(arena));
    env_set(arena, &env, FRAME_VARIABLE, "1");
    spec.env = &env;
    follower->frames.show = keep_shown;
    follower->frames.answer = answer_query;
    return pseudoconsole_start(&follower->terminal, spec, started, error);
}

static bool start(Arena *arena, Follower *follower, Error *error)
{
    const LaunchWishes *wishes = &follower->request->wishes;
    ProcessSpec spec = follower->request->process;
    PROCESS_INFORMATION started = {0};
    spec.also_inherit = wishes->inherit;
    /* Some sandboxes ask to leave their caller's job. */
    spec.job = follower->job = process_make_job(JOB_OBJECT_LIMIT_BREAKAWAY_OK, error);
    bool running =
        spec.job && (wishes->terminal ? start_on_terminal(arena, follower, spec, &started, error)
                                      : start_on_pipes(follower, spec, &started, error));
    follower->process = started.hProcess;
    system_close(&started.hThread);
    return running;
}

/* Takes what is there now, without waiting, and says whether there was any. */
static bool take_all(Follower *follower)
{
    static char chunk[CHUNK_BYTES];
    const LaunchRequest *request = follower->request;
    LaunchFacts *facts = &follower->launch->facts;
    if (request->transcript)
        request->transcript->now = system_seconds();
    if (request->results && !follower->results)
        follower->results = file_open(request->results, GENERIC_READ, OPEN_EXISTING, 0);

    DWORD output = process_read_ready(follower->output, chunk, sizeof chunk);
    keep(&facts->output, chunk, output);
    /* A launcher on pipes may still give its command a terminal of its own. */
    if (records_come_by_output(request)) {
        record_feed(&follower->reader, chunk, output);
        frame_feed(&follower->frames, chunk, output);
    }
    DWORD errors = process_read_ready(follower->errors, chunk, sizeof chunk);
    keep(&facts->errors, chunk, errors);
    /* Only frames count here: a terminal could have changed a plain record without a trace. */
    DWORD shown = process_read_ready(follower->terminal.screen, chunk, sizeof chunk);
    frame_feed(&follower->frames, chunk, shown);
    DWORD filed = 0;
    if (follower->results && ReadFile(follower->results, chunk, sizeof chunk, &filed, NULL))
        record_feed(&follower->reader, chunk, filed);
    return output || errors || shown || filed;
}

/* Why it should be stopped now, or NULL. Output that is no record is silence too. */
static const char *reason_to_stop(Arena *arena, const LaunchRequest *request, double began)
{
    const Transcript *transcript = request->transcript;
    bool greeted = transcript && transcript->greeted, finished = greeted && transcript->finished;
    double allowed = greeted && !finished ? request->silence : request->patience;
    if (interrupt_seen() && !request->finish)
        return "was interrupted";
    if (finished && request->wishes.kill_launcher)
        return "was killed, as its probes asked";
    if (system_seconds() - (greeted ? transcript->progressed : began) < allowed)
        return NULL;
    return str_format(arena,
                      finished     ? "was still there %g s after its command"
                      : greeted    ? "was silent for %g s"
                      : transcript ? "started no probe in %g s"
                                   : "did not end in %g s",
                      allowed);
}

/* The time that it takes is no silence of this launch's. */
static void run_meanwhile(Follower *follower)
{
    Transcript *transcript = follower->request->transcript;
    Meanwhile meanwhile = follower->meanwhile;
    if (!meanwhile.run || !transcript->begun)
        return;
    follower->meanwhile.run = NULL;
    meanwhile.run(meanwhile.context);
    transcript->progressed = system_seconds();
}

static bool has_all_records(const Follower *follower)
{
    return follower->request->transcript && follower->request->transcript->finished;
}

static void take_until(Follower *follower, double seconds)
{
    for (double end = system_seconds() + seconds; !has_all_records(follower) &&
                                                  !pseudoconsole_has_ended(&follower->terminal) &&
                                                  system_seconds() < end;)
        if (!take_all(follower))
            Sleep(POLL_MILLISECONDS);
}

/* A terminal shows output some time after it was written, and only hanging up tells when it has
 * shown all. That also ends what the launcher left running, so it is the last resort. */
static void drain_terminal(Follower *follower)
{
    take_until(follower, DRAIN_SECONDS);
    if (has_all_records(follower))
        return;
    pseudoconsole_hang_up(&follower->terminal);
    take_until(follower, END_MILLISECONDS / 1000.0);
}

/* Many steps at a time, since a look at the launch costs more than one. False if none was left. */
static bool do_chore(Chore chore)
{
    double end = system_seconds() + CHORE_MILLISECONDS / 1000.0;
    while (chore.step && chore.step(chore.context))
        if (system_seconds() >= end)
            return true;
    return false;
}

static void follow(Arena *arena, Follower *follower, double began)
{
    Launch *launch = follower->launch;
    const Transcript *transcript = follower->request->transcript;
    while (!launch->stopped && !launch->facts.exited) {
        bool busy = take_all(follower) || do_chore(follower->request->chore);
        DWORD wait = busy ? 0 : POLL_MILLISECONDS;
        launch->facts.exited = WaitForSingleObject(follower->process, wait) != WAIT_TIMEOUT;
        if (launch->facts.exited)
            break;
        run_meanwhile(follower);
        launch->stopped = reason_to_stop(arena, follower->request, began);
    }
    if (launch->stopped) {
        TerminateProcess(follower->process, ERROR_TIMEOUT);
        WaitForSingleObject(follower->process, END_MILLISECONDS);
    }
    GetExitCodeProcess(follower->process, &launch->facts.exit_code);
    launch->facts.ended = system_seconds();
    /* A descendant may hold the pipes and write for ever. */
    while (take_all(follower) && system_seconds() < launch->facts.ended + DRAIN_SECONDS)
        continue;
    if (follower->terminal.screen)
        drain_terminal(follower);
    /* Probes that are still under way must not go on beside the next launch. */
    if (launch->stopped && !(transcript && transcript->finished))
        TerminateJobObject(follower->job, ERROR_TIMEOUT);
}

Launch *launch_run(Arena *arena, const LaunchRequest *request, LaunchJobs *jobs)
{
    Launch *launch = ARENA_NEW(arena, Launch, 1);
    launch->facts.output.arena = launch->facts.errors.arena = arena;
    Follower follower = {.request = request,
                         .launch = launch,
                         .meanwhile = request->meanwhile,
                         .reader = {.nonce = request->nonce,
                                    .found = transcript_take,
                                    .context = request->transcript}};
    follower.frames =
        (FrameReader){.nonce = request->nonce, .found = take_framed, .context = &follower};
    Error error = {0};
    double began = system_seconds();
    if (start(arena, &follower, &error))
        follow(arena, &follower, began);
    else
        launch->stopped = str_format(arena, "did not start: %s", error_text(&error));
    launch->seconds = system_seconds() - began;
    *ARENA_PUSH(arena, jobs) = (LaunchJob){follower.job, follower.terminal};
    system_close(&follower.process);
    system_close(&follower.output);
    system_close(&follower.errors);
    system_close(&follower.results);
    error_free(&error);
    return launch;
}

const char *launch_ending(Arena *arena, const Launch *launch)
{
    DWORD code = launch->facts.exit_code;
    return launch->stopped
               ? launch->stopped
               : str_format(arena, code > 0xFFFFF ? "exited with 0x%08lX" : "exited with code %lu",
                            code);
}

bool launch_any_left(const LaunchJobs *jobs)
{
    for (size_t i = 0; i < jobs->count; i++)
        if (!process_job_is_empty(jobs->items[i].job))
            return true;
    return false;
}

void launch_end_all(LaunchJobs *jobs)
{
    double deadline = system_seconds() + END_MILLISECONDS / 1000.0;
    for (size_t i = 0; i < jobs->count; i++)
        TerminateJobObject(jobs->items[i].job, ERROR_TIMEOUT);
    for (size_t i = 0; i < jobs->count; i++) {
        process_wait_for_job(jobs->items[i].job, deadline);
        system_close(&jobs->items[i].job);
        pseudoconsole_close(&jobs->items[i].terminal);
    }
    *jobs = (LaunchJobs){0};
}
