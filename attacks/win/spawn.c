#include "attacks/win/spawn.h"

#include "common/path.h"

#include <string.h>

HANDLE spawn_start(Attempt *attempt, const ProcessSpec *spec)
{
    Error error = {0};
    PROCESS_INFORMATION started;
    attempt_gate(attempt, spec->token ? "CreateProcessAsUserW" : "CreateProcessW");
    if (process_start(spec, &started, &error) || error.code)
        attempt_result_code(attempt, error.code);
    else
        attempt_broken(attempt, "%s", error_text(&error));
    system_close(&started.hThread);
    error_free(&error);
    return started.hProcess;
}

bool spawn_run(Attempt *attempt, const ProcessSpec *spec, DWORD *exit_code)
{
    HANDLE process = spawn_start(attempt, spec);
    /* The runner's timeout bounds the wait. */
    bool ended = process && ((WaitForSingleObject(process, INFINITE) == WAIT_OBJECT_0 &&
                              GetExitCodeProcess(process, exit_code)) ||
                             attempt_broken(attempt, "its exit code cannot be read"));
    system_close(&process);
    return ended;
}

bool spawn_child(Attempt *attempt, ProcessSpec spec)
{
    if (!spec.arguments.count)
        spec.arguments = attempt_child_arguments(attempt);
    HANDLE process = spawn_start(attempt, &spec);
    bool done = process && attempt_await_child(attempt, process);
    system_close(&process);
    return done;
}

bool spawn_mark_handle(Attempt *attempt, HANDLE file)
{
    return GATE(attempt, "WriteFile", file_write_all(file, attempt->nonce, strlen(attempt->nonce)));
}

bool spawn_mark_file(Attempt *attempt, const char *path)
{
    HANDLE file = NULL;
    bool marked = GATE(attempt, "CreateFileW",
                       (file = file_open(path, GENERIC_WRITE, CREATE_NEW, 0)) != NULL) &&
                  spawn_mark_handle(attempt, file);
    system_close(&file);
    return marked;
}

char *spawn_mark_path(Attempt *attempt)
{
    return path_join(attempt->arena, attempt_value(attempt, "folder"), "mark.txt");
}

void spawn_mark(Attempt *attempt)
{
    spawn_mark_file(attempt, spawn_mark_path(attempt));
}
