/* stopwatch PROGRAM ARGS...: runs it on a Windows pipe, and prints its exit code, the seconds
 * taken, the bytes of output, and its own peak memory in bytes (0 if it ended too soon to be
 * asked). */
#include "common/win/console.h"
#include "common/win/file.h"
#include "common/win/process.h"

#include <psapi.h>

enum { PIPE_BYTES = 1 << 16, SAMPLE_MS = 20 };

static size_t peak;

/* Wine forgets the figure when the process ends. */
static DWORD WINAPI sample_memory(void *process)
{
    PROCESS_MEMORY_COUNTERS counters;
    while (WaitForSingleObject(process, SAMPLE_MS) == WAIT_TIMEOUT)
        if (GetProcessMemoryInfo(process, &counters, sizeof counters) &&
            counters.PeakWorkingSetSize > peak)
            peak = counters.PeakWorkingSetSize;
    return 0;
}

int wmain(int count, wchar_t **arguments);

int wmain(int count, wchar_t **arguments)
{
    static char piece[PIPE_BYTES];
    Arena arena = {0};
    Error error = {0};
    ProcessSpec spec = {.arguments = wide_arguments(&arena, count, arguments),
                        .input = file_open("\\\\.\\NUL", GENERIC_READ, OPEN_EXISTING, 0),
                        .errors = GetStdHandle(STD_ERROR_HANDLE)};
    PROCESS_INFORMATION child;
    HANDLE output = NULL;
    if (!spec.arguments.count || !CreatePipe(&output, &spec.output, NULL, PIPE_BYTES))
        return 2;
    double start = system_seconds();
    if (!process_start(&spec, &child, &error)) {
        console_error("stopwatch", &error);
        return 2;
    }
    system_close(&spec.output);
    HANDLE sampler = CreateThread(NULL, 0, sample_memory, child.hProcess, 0, NULL);
    unsigned long long bytes = 0;
    for (DWORD got = 0; ReadFile(output, piece, sizeof piece, &got, NULL);)
        bytes += got;
    WaitForSingleObject(sampler, INFINITE);
    double seconds = system_seconds() - start;
    DWORD code = 0;
    GetExitCodeProcess(child.hProcess, &code);
    return !console_out("%lu %.6f %llu %zu\n", code, seconds, bytes, peak);
}
