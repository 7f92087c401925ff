#include "tests/doubles/doubles.h"

#include "common/path.h"
#include "common/win/console.h"
#include "common/win/file.h"
#include "common/win/process.h"

#include <string.h>

typedef struct {
    const char *program;
    const char *fail, *die, *lie;
    HANDLE log;
    volatile LONG *count; /* mapped, so that all processes share it */
} Steering;

static _Noreturn void give_up(const char *why)
{
    console_err("doubles: %s\n", why);
    ExitProcess(DOUBLES_DIED - 1);
}

static HANDLE open_in(Arena *arena, const char *folder, const char *name, DWORD access)
{
    return file_open(path_join(arena, folder, name), access, OPEN_ALWAYS, 0);
}

static BOOL CALLBACK read_steering(INIT_ONCE *once, void *result, void **unused)
{
    (void)once, (void)unused;
    static Arena arena;
    Steering *self = result;
    const char *folder = process_variable(&arena, "SBX_DOUBLES");
    if (!folder)
        give_up("SBX_DOUBLES must name a folder");
    self->fail = process_variable(&arena, "SBX_DOUBLES_FAIL");
    self->die = process_variable(&arena, "SBX_DOUBLES_DIE");
    self->lie = process_variable(&arena, "SBX_DOUBLES_LIE");
    wchar_t program[1024];
    GetModuleFileNameW(NULL, program, COUNT_OF(program));
    self->program = path_name(wide_to(&arena, program));

    self->log = open_in(&arena, folder, "calls.log", FILE_APPEND_DATA);
    HANDLE count = open_in(&arena, folder, "count", GENERIC_READ | GENERIC_WRITE);
    if (!self->log || !count)
        give_up("cannot write in the SBX_DOUBLES folder");
    HANDLE mapping = CreateFileMappingW(count, NULL, PAGE_READWRITE, 0, sizeof(LONG), NULL);
    self->count = MapViewOfFile(mapping, FILE_MAP_WRITE, 0, 0, 0);
    if (!self->count)
        give_up("cannot map the count of calls");
    return TRUE;
}

static const Steering *steering(void)
{
    static INIT_ONCE once = INIT_ONCE_STATIC_INIT;
    static Steering self;
    InitOnceExecuteOnce(&once, read_steering, &self, NULL);
    return &self;
}

CallFate doubles_call(const char *function, const char *detail)
{
    const Steering *self = steering();
    Arena scratch = {0};
    const char *number = str_format(&scratch, "%ld", InterlockedIncrement(self->count));
    const char *line =
        str_format(&scratch, "%s\t%s\t%s\t%s\n", number, self->program, function, detail);
    file_write_all(self->log, line, strlen(line));

    if (str_equal(self->die, number) || str_equal(self->die, function))
        TerminateProcess(GetCurrentProcess(), DOUBLES_DIED);
    CallFate fate = CALL_WORKS;
    if (str_equal(self->fail, number) || str_equal(self->fail, function))
        fate = CALL_FAILS;
    else if (str_equal(self->lie, number) || str_equal(self->lie, function))
        fate = CALL_LIES;
    arena_free(&scratch);
    return fate;
}
