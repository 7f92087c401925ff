/* Doubles for starting a process as someone else. The process is real; who it is, is a variable. */
#include "common/cmdline.h"
#include "common/env.h"
#include "common/win/file.h"
#include "common/win/process.h"
#include "tests/doubles/machine.h"

#include <shellapi.h>
#include <wchar.h>

enum {
    LONGEST_LOGON_LINE = 1024,
    LOGON_CREATION_FLAGS = CREATE_DEFAULT_ERROR_MODE | CREATE_NEW_CONSOLE |
                           CREATE_NEW_PROCESS_GROUP | CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT,
};

static BOOL start(const ProcessSpec *spec, PROCESS_INFORMATION *started)
{
    Error error = {0};
    return process_start(spec, started, &error) || doubles_fail(error.code);
}

/* The given block, and the variables that steer the doubles. */
static StrList environment_as(const wchar_t *block, const wchar_t *account)
{
    StrList env = {0}, own = process_environment(&machine_arena);
    for (const wchar_t *entry = block; *entry; entry += wcslen(entry) + 1)
        strlist_add(&machine_arena, &env, machine_narrow(entry));
    for (size_t i = 0; i < own.count; i++)
        if (str_starts(own.items[i], "SBX_DOUBLES"))
            strlist_add(&machine_arena, &env, own.items[i]);
    env_set(&machine_arena, &env, "SBX_DOUBLES_ACCOUNT", machine_narrow(account));
    return env;
}

DOUBLE(BOOL, CreateProcessWithLogonW,
       (LPCWSTR name, LPCWSTR domain, LPCWSTR password, DWORD logon_flags, LPCWSTR program,
        LPWSTR line, DWORD flags, LPVOID block, LPCWSTR folder, LPSTARTUPINFOW startup,
        LPPROCESS_INFORMATION started))
{
    if (doubles_call("CreateProcessWithLogonW", "%s profile=%lu", machine_narrow(name),
                     logon_flags) == CALL_FAILS)
        return doubles_fail(ERROR_SERVICE_DISABLED);
    /* It takes no attribute list, and so no list of handles: only the three standard ones pass. */
    if (!program || !line || wcslen(line) > LONGEST_LOGON_LINE ||
        flags & ~(DWORD)LOGON_CREATION_FLAGS || !block || !(flags & CREATE_UNICODE_ENVIRONMENT) ||
        startup->cb != sizeof *startup || !(startup->dwFlags & STARTF_USESTDHANDLES))
        return doubles_fail(ERROR_INVALID_PARAMETER);
    DWORD code = machine_logon(name, domain, password);
    if (code)
        return doubles_fail(code);

    const char *path = machine_narrow(program);
    StrList env = environment_as(block, name);
    return start(&(ProcessSpec){.arguments = {&path, 1},
                                .command_line = machine_narrow(line),
                                .folder = wide_to(&machine_arena, folder),
                                .env = &env,
                                .input = startup->hStdInput,
                                .output = startup->hStdOutput,
                                .errors = startup->hStdError,
                                .desktop = wide_to(&machine_arena, startup->lpDesktop),
                                .flags = flags | CREATE_NEW_PROCESS_GROUP},
                 started);
}

/* The prompt. To fail is to decline it. No handle reaches the new process. */
DOUBLE(BOOL, ShellExecuteExW, (SHELLEXECUTEINFOW * request))
{
    const char *path = machine_narrow(request->lpFile);
    const char *parameters = machine_narrow(request->lpParameters);
    CallFate fate = doubles_call("ShellExecuteExW", "%s", parameters);
    if (fate == CALL_FAILS)
        return doubles_fail(ERROR_CANCELLED);
    if (request->cbSize != sizeof *request || !str_equal(machine_narrow(request->lpVerb), "runas"))
        return doubles_fail(ERROR_INVALID_PARAMETER);

    StrList env = process_environment(&machine_arena);
    if (fate == CALL_WORKS)
        env_set(&machine_arena, &env, "SBX_DOUBLES_STANDARD", NULL);
    const char *quoted = cmdline_join(&machine_arena, (StrList){&path, 1});
    HANDLE nothing = file_open("\\\\.\\NUL", GENERIC_READ | GENERIC_WRITE, OPEN_EXISTING, 0);
    PROCESS_INFORMATION started;
    BOOL running = start(
        &(ProcessSpec){.arguments = {&path, 1},
                       .command_line = str_format(&machine_arena, "%s %s", quoted, parameters),
                       .env = &env,
                       .input = nothing,
                       .output = nothing,
                       .errors = nothing},
        &started);
    request->hProcess = request->fMask & SEE_MASK_NOCLOSEPROCESS ? started.hProcess : NULL;
    return running;
}
