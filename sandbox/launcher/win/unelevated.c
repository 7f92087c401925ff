#include "sandbox/launcher/win/backends.h"

#include "common/path.h"
#include "common/win/console.h"
#include "common/win/erase.h"
#include "common/win/file.h"
#include "sandbox/acl/win/grants.h"
#include "sandbox/acl/win/reads.h"
#include "sandbox/acl/win/undo.h"
#include "sandbox/launcher/advisory.h"
#include "sandbox/launcher/tool_settings.h"
#include "sandbox/launcher/win/launcher.h"
#include "sandbox/proxy/win/proxy.h"
#include "sandbox/setup/win/checkup.h"
#include "sandbox/setup/win/read_grants.h"
#include "sandbox/setup/win/state.h"
#include "sandbox/token/win/token.h"

#include <string.h>

/* Both lie in the user's state folder, which no root holds. */
#define SELFTEST_FILE "canary"
#define DENYBIN "denybin"

static bool make_denybin(Arena *arena, const char *folder, Error *error)
{
    bool made = file_make_folders(folder, error);
    for (size_t i = 0; made && i < ADVISORY_STUBS; i++)
        made = state_keep_file(path_join(arena, folder, advisory_stub_names[i]), advisory_stub,
                               strlen(advisory_stub), error);
    return made;
}

/* The token first: where it cannot be made, nothing on the disk should change. */
static bool prepare(Arena *arena, const char *state, RunnerSpec *spec, Error *error)
{
    *spec = (RunnerSpec){.runner = system_beside_program(arena, RUNNER_PROGRAM),
                         .selftest_file = path_join(arena, state, SELFTEST_FILE)};
    return token_check_system(arena, error) &&
           make_denybin(arena, path_join(arena, state, DENYBIN), error) &&
           state_keep_file(spec->selftest_file, "", 0, error);
}

/* The command has the user's FILE_DELETE_CHILD, and without config.toml later runs would have none
 * of its rules. A file that is held so cannot be deleted, nor a folder above it renamed. */
static bool hold_files(Arena *arena, StrList paths, HANDLE *held, Error *error)
{
    for (size_t i = 0; i < paths.count; i++) {
        held[i] = CreateFileW(file_wide_path(arena, paths.items[i]), FILE_READ_DATA,
                              FILE_SHARE_READ | FILE_SHARE_WRITE, NULL, OPEN_EXISTING, 0, NULL);
        if (held[i] == INVALID_HANDLE_VALUE && !file_was_absent(GetLastError()))
            return system_error(error, "hold", paths.items[i]);
    }
    return true;
}

/* It refuses every host, and so lets sbx name those that a polite command asked for. */
static bool start_proxy(Proxy *proxy, SOCKET *listener, StrList *env, Error *error)
{
    Address address = address_from_number(INADDR_LOOPBACK, 0);
    if (!system_succeeded(socket_start(), "start", "Windows Sockets", error))
        return false;
    *listener = socket_bound(&address, SOCK_STREAM, IPPROTO_TCP);
    return *listener == INVALID_SOCKET ? system_error(error, "start", "the run's proxy")
                                       : proxy_listen(proxy, *listener, env, error);
}

/* These two ask the loader for things, so they come before it gets busy. */
static void warm_up(void)
{
    Arena scratch = {0};
    launcher_warm_up(true);
    token_check_system(&scratch, error_ignored());
    socket_start();
    arena_free(&scratch);
}

static bool run(Arena *arena, const Plan *plan, DWORD *exit_code, Error *error)
{
    RunnerSpec spec;
    Plan advised = *plan;
    advised.env = tool_settings(arena, plan, NULL);
    if (plan->network != NETWORK_ONLINE)
        advised.env =
            advisory_environment(arena, advised.env, path_join(arena, plan->state, DENYBIN));
    HANDLE *held = ARENA_NEW(arena, HANDLE, plan->own_files.count);
    SOCKET listener = INVALID_SOCKET;
    bool ran = prepare(arena, plan->state, &spec, error) &&
               hold_files(arena, plan->own_files, held, error) &&
               (!plan->proxy || start_proxy(plan->proxy, &listener, &advised.env, error)) &&
               launcher_run(arena, &spec, &advised, exit_code, error);
    for (size_t i = 0; i < plan->own_files.count; i++)
        system_close(&held[i]);
    socket_close(&listener);
    return ran;
}

static bool describe(Arena *arena, const Plan *plan, StrList *changes, Error *error)
{
    if (!launcher_describe(arena, plan, NULL, NULL, changes, error))
        return false;
    if (plan->network != NETWORK_ONLINE)
        strlist_add(arena, changes,
                    "Discourage use of the network with proxy variables and stubs for ssh and scp. "
                    "Nothing stops a program that ignores them.");
    return true;
}

static bool setup(Arena *arena, const char *state, Error *error)
{
    (void)state;
    return token_check_system(arena, error) &&
           console_out("The unelevated back end needs no setup.\n");
}

static bool doctor(Arena *arena, const Plan *plan, Error *error)
{
    RunnerSpec spec;
    bool sound =
        checkup_line(prepare(arena, plan->state, &spec, error), "restricted tokens read back",
                     error) &&
        checkup_line(launcher_trial(arena, &spec, error), "a program runs on its desktop", error);
    if (sound && launcher_try_terminal(arena, &spec, plan->state))
        checkup_line(true, "a program on a terminal runs", error);
    console_out("note   this back end cannot close the network; the elevated one can\n");
    return checkup_finish(arena, &unelevated_backend, plan, NULL, sound, error);
}

static bool uninstall(Arena *arena, const char *state, Error *error)
{
    /* One journal has both back ends' changes to files, so this undoes setup's grants too. */
    return read_grants_stop(arena, state, error) && undo_all(state, error) &&
           erase_by_handles(path_join(arena, state, DENYBIN), error) &&
           erase_by_handles(path_join(arena, state, READS_STAND_INS), error) &&
           launcher_forget_terminal(arena, state, error) &&
           state_remove_file(arena, path_join(arena, state, SELFTEST_FILE), error);
}

const Backend unelevated_backend = {
    .no_deny_read = "its token is the user's own, and restricts only writes",
    .no_allow_loopback = "it cannot close the network, and so cannot open only a part of it",
    .grants_reads = true,
    .warm_up = warm_up,
    .run = run,
    .describe = describe,
    .withholds = grants_withholds,
    .setup = setup,
    .doctor = doctor,
    .uninstall = uninstall,
};
