#include "sandbox/launcher/win/launcher.h"

#include "common/path.h"
#include "common/win/console.h"
#include "common/win/file.h"
#include "common/win/process.h"
#include "common/win/sha256.h"
#include "common/win/socket.h"
#include "sandbox/acl/win/grants.h"
#include "sandbox/channel/win/channel_pipe.h"
#include "sandbox/guard/win/run_guard.h"
#include "sandbox/launcher/win/streams.h"
#include "sandbox/setup/win/state.h"
#include "sandbox/token/win/session.h"
#include "sandbox/token/win/token.h"

#include <stdlib.h>

enum {
    SECONDS_TO_START = 120,
    SECONDS_TO_END = 15,
    SECONDS_FOR_A_TRIAL = 30,
    MILLISECONDS_A_TICK = 50
};

/* Empty files in Plan.state: a terminal has worked under this back end's token. */
static const char *const terminal_notes[] = {"terminal-unelevated", "terminal-elevated"};

/* How Python reports WSAEACCES. No filter can tell a run's own listener from the host's, so the
 * socket pair that every asyncio loop makes is refused offline. */
#define REFUSED_SOCKET "WinError 10013"

/* All that one run holds open. */
typedef struct {
    Arena *arena;
    const RunnerSpec *spec;
    TokenFacts caller;
    Desktop desktop;
    SOCKET listener;
    uint16_t port; /* the listener's, or 0 */
    RunGuard guard;
    StreamsKind kind;
    Streams streams;
    bool offline, refused_socket;
    HANDLE runner, to_runner, from_runner;
    HANDLE done; /* an event: the runner has ended its job, and has said how the command ended */
    bool ready, started, holds_report;
    Error failure; /* why it is not ready */
} Launcher;

static volatile LONG interrupts;

static BOOL WINAPI count_interrupt(DWORD event)
{
    if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT)
        return FALSE;
    InterlockedIncrement(&interrupts);
    return TRUE;
}

/* The channel is two nameless pipes whose far ends only the runner is given, so there is no name
 * for another process to connect to, or to take first. Each holds a whole message, so that no write
 * waits on a peer that has hung. */
static bool start_runner(Launcher *run, Error *error)
{
    const RunnerSpec *spec = run->spec;
    const DWORD capacity = 2 * CHANNEL_MOST_BYTES;
    HANDLE input = NULL, output = NULL;
    PROCESS_INFORMATION started = {0};
    bool running = (CreatePipe(&input, &run->to_runner, NULL, capacity) &&
                    CreatePipe(&run->from_runner, &output, NULL, capacity)) ||
                   system_error(error, "make", "the runner's channel");
    const char *program = spec->runner;
    ProcessSpec as_caller = {.arguments = {&program, 1},
                             .folder = path_parent(run->arena, program),
                             .input = input,
                             .output = output,
                             .errors = output,
                             .flags = run_guard_outliving_flags()};
    if (running && spec->account)
        running = logon_start(run->arena, &spec->logon, program, run->desktop.path, input, output,
                              &started, error);
    else if (running)
        running = process_start(&as_caller, &started, error);
    system_close(&input);
    system_close(&output);
    system_close(&started.hThread);
    run->runner = started.hProcess;
    for (size_t i = 0; running && i < COUNT_OF(spec->lease); i++)
        running = !spec->lease[i] ||
                  DuplicateHandle(GetCurrentProcess(), spec->lease[i], run->runner, &(HANDLE){NULL},
                                  0, FALSE, DUPLICATE_SAME_ACCESS) ||
                  system_error(error, "hand over", "the account's lease");
    return running;
}

/* With a listener there, only a filter can stop the runner's connect. */
static bool listen_for_selftest(Launcher *run, Error *error)
{
    if (!system_succeeded(socket_start(), "start", "Windows Sockets", error))
        return false;
    Address address = address_from_number(SANDBOX_ADDRESS, 0);
    run->listener = socket_bound(&address, SOCK_STREAM, IPPROTO_TCP);
    run->port = (uint16_t)address_port(&address);
    return run->listener != INVALID_SOCKET ||
           system_error(error, "listen for", "the network canary");
}

static bool prepare(Launcher *run, Error *error)
{
    const RunnerSpec *spec = run->spec;
    if (!run->caller.logons.count)
        return token_check_system(run->arena, error); /* which says why that will not do */
    /* The desktop must name a SID that passes both checks of the command's token. */
    const char *guest = spec->account ? spec->account : run->caller.logons.items[0];
    StrList guests = {&guest, 1};
    if (!session_admit(run->arena, spec->account ? spec->all_accounts : guests, error) ||
        !session_make_desktop(run->arena, run->caller.user, guests, &run->desktop, error))
        return false;
    return (!spec->filtered || listen_for_selftest(run, error)) &&
           streams_open(&run->streams, run->kind, error);
}

static bool send_request(Launcher *run, RunRequest request, Error *error)
{
    const RunnerSpec *spec = run->spec;
    if (run->streams.terminal) {
        StrList hosted = {0};
        strlist_add(run->arena, &hosted, spec->runner);
        strlist_add(run->arena, &hosted, TERMINAL_HOST_OPTION);
        strlist_extend(run->arena, &hosted, request.command);
        request.command = hosted;
    }
    HANDLE done = NULL;
    run->done = CreateEventW(NULL, TRUE, FALSE, NULL);
    if (!run->done || !DuplicateHandle(GetCurrentProcess(), run->done, run->runner, &done,
                                       EVENT_MODIFY_STATE, FALSE, 0))
        return system_error(error, "hand over", "the runner's channel");
    request.done = (uintptr_t)done;
    request.desktop = run->desktop.path;
    request.user = spec->account ? spec->account : run->caller.user;
    request.group = spec->group;
    request.selftest_file = spec->selftest_file;
    request.selftest_port = run->port;
    run->streams.sought = run->offline ? REFUSED_SOCKET : NULL;
    return streams_connect(run->arena, &run->streams, run->runner, request.streams, error) &&
           channel_send(run->to_runner, &(ChannelMessage){.kind = MESSAGE_RUN, .run = request},
                        error);
}

/* The first Ctrl-C is the command's to handle. The second ends it. */
static void pass_interrupts(Launcher *run, LONG *passed, Error *error)
{
    LONG count = interrupts;
    if (count == 1 && !*passed)
        channel_send(run->to_runner, &(ChannelMessage){.kind = MESSAGE_INTERRUPT}, error);
    else if (count > 1)
        system_close(&run->to_runner);
    *passed = count;
}

/* Whether the runner has ended, or has no more to say. */
static bool runner_is_done(const Launcher *run, DWORD milliseconds)
{
    const HANDLE signs[] = {run->runner, run->done};
    return WaitForMultipleObjects(run->done ? 2 : 1, signs, FALSE, milliseconds) != WAIT_TIMEOUT;
}

/* Watches the process, and not only its channel: whoever started the runner for us may still hold
 * the far end, and then no read would ever fail. */
static bool await_done(Launcher *run, ChannelMessage *done, Error *error)
{
    LONG passed = 0;
    for (double deadline = system_seconds() + SECONDS_TO_START;;) {
        bool ended = runner_is_done(run, MILLISECONDS_A_TICK);
        while (channel_has_message(run->from_runner)) {
            if (!channel_receive(run->arena, run->from_runner, done, error))
                return false;
            if (done->kind == MESSAGE_DONE)
                return true;
            run->started = true;
        }
        DWORD code = 0;
        if (ended && GetExitCodeProcess(run->runner, &code))
            return error_set(error, "hear from", run->spec->runner,
                             "it ended without a word, with exit code 0x%lX", code);
        if (!run->started && system_seconds() > deadline)
            return error_set(error, "hear from", run->spec->runner,
                             "it started nothing in %d seconds", SECONDS_TO_START);
        if (!run_guard_holds(&run->guard, false, error))
            return false;
        pass_interrupts(run, &passed, error);
        streams_tick(&run->streams);
    }
}

/* When the channel closes, the runner ends its job and waits until that is empty. Ending the runner
 * ends the job too, but without the wait. A second call does nothing. */
static void finish(Launcher *run)
{
    system_close(&run->to_runner);
    if (run->runner && !runner_is_done(run, 1000 * SECONDS_TO_END)) {
        TerminateProcess(run->runner, SBX_EXIT_FAILURE);
        WaitForSingleObject(run->runner, INFINITE);
    }
    system_close(&run->from_runner);
    run->refused_socket |= streams_close(&run->streams);
    socket_close(&run->listener);
    session_close_desktop(&run->desktop);
}

/* After the sweep, for which the user's own runner has stood by. An account's holds the lease. */
static void dismiss_runner(Launcher *run)
{
    if (run->runner && run->spec->account)
        WaitForSingleObject(run->runner, 1000 * SECONDS_TO_END);
    if (run->runner)
        TerminateProcess(run->runner, 0);
    if (run->holds_report)
        WaitForSingleObject(run->runner, 1000 * SECONDS_TO_END);
    system_close(&run->runner);
    system_close(&run->done);
}

static bool report(const Launcher *run, const ChannelMessage *done, DWORD *exit_code, Error *error)
{
    *exit_code = (DWORD)done->exit_code;
    if (run->refused_socket && *exit_code)
        console_err("sbx: an offline command cannot use sockets even on this machine, which "
                    "Python's asyncio needs. --allow-loopback allows that.\n");
    if (!done->failure.step)
        return true;
    error_copy(error, &done->failure);
    /* Once the command has run, its exit code stands. */
    if (run->started)
        console_error("sbx: warning", error);
    return run->started;
}

/* What launcher_warm_up has begun. */
static struct {
    HANDLE thread;
    Arena arena;
    RunnerSpec spec;
    Launcher run;
} early;

static DWORD WINAPI warm_up(void *unused)
{
    (void)unused;
    if (early.spec.runner)
        start_runner(&early.run, &early.run.failure);
    /* The grants need the first, and the desktop the second. While a library loads, any thread that
     * asks the loader for something waits, so the slow one comes last. */
    sha256("", 0, (unsigned char[SHA256_SIZE]){0}, error_ignored());
    system_function(L"user32.dll", "CreateDesktopW");
    return 0;
}

/* Also at exit, where a runner that is half made would stay suspended for ever. */
static void await_warm_up(void)
{
    if (early.thread)
        WaitForSingleObject(early.thread, INFINITE);
    system_close(&early.thread);
}

void launcher_warm_up(bool as_user)
{
    atexit(await_warm_up);
    early.spec.runner = as_user ? system_beside_program(&early.arena, RUNNER_PROGRAM) : NULL;
    early.run = (Launcher){.arena = &early.arena, .spec = &early.spec};
    early.thread = CreateThread(NULL, 0, warm_up, NULL, 0, NULL);
}

/* The first to ask gets the early runner. */
static bool take_runner(Launcher *run, Error *error)
{
    if (!early.thread || !early.spec.runner)
        return start_runner(run, error);
    await_warm_up();
    run->runner = early.run.runner;
    run->to_runner = early.run.to_runner;
    run->from_runner = early.run.from_runner;
    if (!run->runner)
        error_copy(error, &early.run.failure);
    return run->runner != NULL;
}

static DWORD WINAPI get_ready(void *context)
{
    Launcher *run = context;
    run->ready = prepare(run, &run->failure) && take_runner(run, &run->failure);
    return 0;
}

/* After get_ready. */
static bool is_ready(Launcher *run, Error *error)
{
    if (!run->ready)
        error_copy(error, &run->failure);
    error_free(&run->failure);
    return run->ready;
}

/* Nobody can write, remove or move a file that is held so, and the runner outlasts the command. */
static bool hand_over_report(Launcher *run, const char *path, Error *error)
{
    HANDLE file = CreateFileW(file_wide_path(run->arena, path), FILE_READ_DATA, FILE_SHARE_READ,
                              NULL, OPEN_EXISTING, 0, NULL);
    run->holds_report = file != INVALID_HANDLE_VALUE &&
                        DuplicateHandle(GetCurrentProcess(), file, run->runner, &(HANDLE){NULL}, 0,
                                        FALSE, DUPLICATE_SAME_ACCESS);
    const bool held = run->holds_report || system_error(error, "hold", path);
    system_close(&file);
    return held;
}

static bool supervise(Launcher *run, RunRequest request, DWORD *exit_code, Error *error)
{
    ChannelMessage done = {0};
    interrupts = 0;
    SetConsoleCtrlHandler(count_interrupt, TRUE);
    if (run->spec->account)
        run_guard_outlive(&run->guard, run->runner);
    else
        request.record = run->guard.record;
    /* A runner that fails early closes the channel, and its own account of that is the better one.
     */
    bool heard = send_request(run, request, error)
                     ? await_done(run, &done, error)
                     : WaitForSingleObject(run->runner, 1000) == WAIT_OBJECT_0 &&
                           await_done(run, &done, error_ignored());
    finish(run);
    SetConsoleCtrlHandler(count_interrupt, FALSE);
    return heard && report(run, &done, exit_code, error);
}

static bool try_command(Arena *arena, const RunnerSpec *spec, StreamsKind kind, StrList command,
                        Error *error)
{
    Launcher run = {.arena = arena, .spec = spec, .listener = INVALID_SOCKET, .kind = kind};
    RunRequest request = {.command = command,
                          .env = process_environment(arena),
                          .folder = path_parent(arena, system_file(arena, "cmd.exe")),
                          .timeout = SECONDS_FOR_A_TRIAL};
    DWORD code = 0;
    if (!token_own_facts(arena, &run.caller, error))
        return false;
    get_ready(&run);
    bool ran = is_ready(&run, error) && supervise(&run, request, &code, error);
    finish(&run);
    dismiss_runner(&run);
    return ran && (!code || error_set(error, "run", "a trial program",
                                      "inside the sandbox it ended with 0x%lX, not 0", code));
}

bool launcher_trial(Arena *arena, const RunnerSpec *spec, Error *error)
{
    const char *command[] = {spec->runner, TRIAL_OPTION};
    return try_command(arena, spec, STREAMS_TRIAL_PIPES, (StrList){command, COUNT_OF(command)},
                       error);
}

static char *terminal_note(Arena *arena, const RunnerSpec *spec, const char *state)
{
    return path_join(arena, state, terminal_notes[spec->account != NULL]);
}

bool launcher_try_terminal(Arena *arena, const RunnerSpec *spec, const char *state)
{
    const char *command[] = {system_file(arena, "cmd.exe"), "/d", "/c", "exit", "0"};
    const char *note = terminal_note(arena, spec, state);
    Error error = {0};
    bool works = try_command(arena, spec, STREAMS_TRIAL_TERMINAL,
                             (StrList){command, COUNT_OF(command)}, &error);
    if (!works) {
        console_error("sbx: a terminal does not work here, so commands get pipes", &error);
        state_remove_file(arena, note, &error);
    } else if (file_make_folders(state, &error)) {
        state_keep_file(note, "", 0, &error);
    }
    error_free(&error);
    return works;
}

bool launcher_forget_terminal(Arena *arena, const char *state, Error *error)
{
    bool removed = true;
    for (size_t i = 0; removed && i < COUNT_OF(terminal_notes); i++)
        removed = state_remove_file(arena, path_join(arena, state, terminal_notes[i]), error);
    return removed;
}

/* A command that died on a terminal could not safely be run again, so the terminal is tried first.
 */
static StreamsKind choose_streams(Arena *arena, const RunnerSpec *spec, const char *state)
{
    bool terminal = streams_are_a_console() && (file_exists(terminal_note(arena, spec, state)) ||
                                                launcher_try_terminal(arena, spec, state));
    return terminal ? STREAMS_TERMINAL : STREAMS_PIPES;
}

bool launcher_run(Arena *arena, const RunnerSpec *spec, const Plan *plan, DWORD *exit_code,
                  Error *error)
{
    /* With an arena of its own, since it gets ready on another thread. */
    Launcher run = {.arena = ARENA_NEW(arena, Arena, 1),
                    .spec = spec,
                    .listener = INVALID_SOCKET,
                    .kind = choose_streams(arena, spec, plan->state),
                    .offline = spec->filtered && plan->network == NETWORK_OFFLINE};
    Grants grants = {0};
    if (!token_own_facts(arena, &run.caller, error))
        return false;
    /* A runner does nothing until it has its request, so it can start while the grants are made. */
    HANDLE starting = CreateThread(NULL, 0, get_ready, &run, 0, NULL);
    if (!starting)
        return system_error(error, "start", spec->runner);
    Grantees who = {run.caller.user, spec->group, spec->account, spec->all_accounts};
    bool granted = grants_apply(arena, plan, who, &grants, error) &&
                   run_guard_start(arena, plan, &run.guard, error);
    WaitForSingleObject(starting, INFINITE);
    system_close(&starting);
    RunRequest request = {.command = plan->command,
                          .env = plan->env,
                          .folder = plan->folder,
                          .timeout = plan->timeout,
                          .synthetic = grants.sids};
    /* What the real user's command makes is the real user's already. */
    for (size_t i = 0; spec->account && i < plan->roots.count; i++)
        strlist_add(arena, &request.roots, plan->roots.items[i].path);
    bool ran = granted && is_ready(&run, error) &&
               (!plan->report || hand_over_report(&run, plan->report, error)) &&
               supervise(&run, request, exit_code, error);
    finish(&run);
    grants_release(&grants);
    bool swept = run_guard_finish(&run.guard, error);
    dismiss_runner(&run);
    if (swept)
        return ran;
    *exit_code = SBX_EXIT_FAILURE;
    return false;
}

bool launcher_describe(Arena *arena, const Plan *plan, const char *account, const char *group,
                       StrList *changes, Error *error)
{
    TokenFacts caller;
    if (!token_own_facts(arena, &caller, error) ||
        !grants_describe(arena, plan, (Grantees){.user = caller.user, .group = group}, changes,
                         error))
        return false;
    strlist_add(arena, changes,
                str_format(arena,
                           "Run the command as %s, under a write-restricted token, in a job, on a "
                           "desktop of its own.",
                           account ? account : "you"));
    return true;
}
