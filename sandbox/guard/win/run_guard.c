#include "sandbox/guard/win/run_guard.h"

#include "common/path.h"
#include "common/text.h"
#include "common/win/console.h"
#include "common/win/file.h"
#include "common/win/process.h"
#include "sandbox/guard/sweep.h"

#include <bcrypt.h>
#include <string.h>

#define BCRYPT(name) SYSTEM_FUNCTION(L"bcrypt.dll", name)
#define RECORD_SUFFIX ".run"
#define SAID_SUFFIX ".said"

enum { PATHS_A_LOOK = 64, PAUSE_MS = 20, SECONDS_FOR_GIT = 5, SECONDS_FOR_HEAD = 1 };

static bool sha1(const void *data, size_t size, unsigned char *digest)
{
    BCRYPT_ALG_HANDLE algorithm = NULL;
    if (!BCRYPT(BCryptHash) ||
        BCRYPT(BCryptOpenAlgorithmProvider)(&algorithm, BCRYPT_SHA1_ALGORITHM, NULL, 0) < 0)
        return false;
    NTSTATUS status = BCRYPT(BCryptHash)(algorithm, NULL, 0, (UCHAR *)data, (ULONG)size, digest,
                                         SWEEPER_DIGEST_SIZE);
    BCRYPT(BCryptCloseAlgorithmProvider)(algorithm, 0);
    return status >= 0;
}

/* Nobody else can hold it meanwhile, so a record that can be held is one whose run is over. */
static HANDLE hold(Arena *arena, const char *path, DWORD disposition)
{
    HANDLE file = CreateFileW(file_wide_path(arena, path), GENERIC_READ | GENERIC_WRITE | DELETE,
                              FILE_SHARE_READ, NULL, disposition, FILE_ATTRIBUTE_NORMAL, NULL);
    return file == INVALID_HANDLE_VALUE ? NULL : file;
}

static void discard(HANDLE *file)
{
    FILE_DISPOSITION_INFO disposition = {TRUE};
    SetFileInformationByHandle(*file, FileDispositionInfo, &disposition, sizeof disposition);
    system_close(file);
}

static char *read_held(Arena *arena, HANDLE file)
{
    Buffer all = {.arena = arena};
    char piece[16384];
    for (DWORD got = 0; ReadFile(file, piece, sizeof piece, &got, NULL) && got;)
        buffer_bytes(&all, piece, got);
    return buffer_text(&all);
}

static StrList stored_for(Arena *arena, const Disk *disk, const char *state)
{
    StrList paths = {0};
    DiskEntries entries = {0};
    const char *folder = path_join(arena, state, PLAN_GUARDS);
    const char *final = disk->final_path(arena, folder, error_ignored());
    if (final)
        disk->list(arena, final, &entries);
    for (size_t i = 0; i < entries.count; i++)
        if (str_starts(entries.items[i].name, disk->name))
            strlist_add(arena, &paths, path_join(arena, folder, entries.items[i].name));
    return paths;
}

/* Adds the text of a record that another process holds. */
static void add_live(Arena *arena, StrList *texts, const char *path)
{
    HANDLE file =
        str_ends(path, RECORD_SUFFIX) ? file_open(path, GENERIC_READ, OPEN_EXISTING, 0) : NULL;
    if (file)
        strlist_add_once(arena, texts, read_held(arena, file));
    system_close(&file);
}

/* One that began while this run was planned counts too. */
static void doubt_others(Arena *arena, const Plan *plan, Guard *guard)
{
    StrList texts = {0};
    const StrList paths = stored_for(arena, plan->disk, plan->state);
    strlist_extend(arena, &texts, plan->beside);
    for (size_t i = 0; i < paths.count; i++)
        add_live(arena, &texts, paths.items[i]);
    for (size_t i = 0; i < texts.count; i++) {
        Guard other;
        if (guard_parse(arena, "a record", texts.items[i], &other, error_ignored()))
            guard_doubt(arena, guard, &other);
    }
}

bool run_guard_start(Arena *arena, const Plan *plan, RunGuard *guard, Error *error)
{
    *guard = (RunGuard){.arena = arena, .disk = plan->disk, .guard = guard_take(arena, plan)};
    if (!guard->guard.roots.count)
        return true;
    doubt_others(arena, plan, &guard->guard);
    const char *text = guard_print(arena, &guard->guard);
    const char *record = str_format(arena, "%s\\" PLAN_GUARDS "\\%s-%s" RECORD_SUFFIX, plan->state,
                                    plan->disk->name, system_random_hex(arena, 8));
    guard->held = hold(arena, record, CREATE_NEW);
    if (guard->held && file_write_all(guard->held, text, strlen(text))) {
        guard->record = record;
        return true;
    }
    system_error(error, "write", record);
    if (guard->held)
        discard(&guard->held);
    return false;
}

DWORD run_guard_outliving_flags(void)
{
    return DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP | process_leaving_flags();
}

void run_guard_outlive(RunGuard *guard, HANDLE runner)
{
    /* By a handle: an id may be another process's by the time that it is opened, and another
     * account's runner may not open at all. */
    HANDLE self = GetCurrentProcess(), inherited = NULL;
    if (!guard->record || !DuplicateHandle(self, runner, self, &inherited, SYNCHRONIZE, TRUE, 0))
        return;
    Arena *arena = guard->arena;
    const char *words[] = {system_program_path(arena), RUN_GUARD_SUBCOMMAND, guard->record,
                           str_format(arena, "%lu", HandleToULong(inherited))};
    const ProcessSpec spec = {.arguments = {words, COUNT_OF(words)},
                              .folder = path_parent(arena, words[0]),
                              .also_inherit = inherited,
                              .flags = run_guard_outliving_flags()};
    PROCESS_INFORMATION started = {0};
    if (process_start(&spec, &started, error_ignored())) {
        system_close(&started.hThread);
        guard->watchdog = started.hProcess;
    }
    system_close(&inherited);
}

bool run_guard_holds(RunGuard *guard, bool all, Error *error)
{
    const char *path =
        guard_find_lapse(&guard->guard, guard->disk, &guard->next, all ? SIZE_MAX : PATHS_A_LOOK);
    if (!path)
        return true;
    guard->lapsed = true;
    error_set(error, "keep the command from", path,
              "another program replaced, made or removed it, so sbx ended the command");
    return error_remedy(error, "Run the command again.");
}

/* If it was the user's git that ended the run, its index will tell which files are its own. */
static void wait_for_git(Arena *arena, const Disk *disk, const Guard *guard)
{
    double deadline = system_seconds() + SECONDS_FOR_GIT;
    for (size_t i = 0; i < guard->git_folders.count; i++) {
        const char *folder = guard->git_folders.items[i];
        while (file_exists(path_join(arena, folder, "index.lock")) && system_seconds() < deadline)
            Sleep(PAUSE_MS);
        /* A switch writes HEAD after the index. */
        double soon = system_seconds() + SECONDS_FOR_HEAD;
        while (!str_equal(guard_index(arena, disk, folder), guard->indexes.items[i]) &&
               str_equal(guard_head(arena, disk, folder), guard->heads.items[i]) &&
               system_seconds() < soon && system_seconds() < deadline)
            Sleep(PAUSE_MS);
    }
}

static char *sentences(Arena *arena, SweepResult result)
{
    Buffer out = {.arena = arena};
    for (size_t i = 0; i < result.said.count; i++)
        buffer_format(&out, "sbx: %s\n", text_line(arena, result.said.items[i]));
    return buffer_text(&out);
}

bool run_guard_finish(RunGuard *guard, Error *error)
{
    if (!guard->record)
        return true;
    if (guard->lapsed)
        wait_for_git(guard->arena, guard->disk, &guard->guard);
    SweepResult result = sweep(guard->arena, guard->disk, &guard->guard, sha1);
    if (result.said.count)
        console_err("%s", sentences(guard->arena, result));
    discard(&guard->held);
    if (guard->watchdog)
        TerminateProcess(guard->watchdog, 0);
    system_close(&guard->watchdog);
    guard->record = NULL;
    return !result.failed || error_set(error, "make safe", "the writable roots",
                                       "something that the command left could not be set aside");
}

/* A record that is cut short was being written, so its command never started. */
static const char *sweep_held(Arena *arena, const Disk *disk, const char *path, HANDLE record)
{
    Guard guard;
    return guard_parse(arena, path, read_held(arena, record), &guard, error_ignored())
               ? sentences(arena, sweep(arena, disk, &guard, sha1))
               : "";
}

StrList run_guard_recover(Arena *arena, const Disk *disk, const char *state)
{
    StrList live = {0};
    const StrList paths = stored_for(arena, disk, state);
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i];
        HANDLE file = hold(arena, path, OPEN_EXISTING);
        if (!file) {
            add_live(arena, &live, path);
            continue;
        }
        const char *said = str_ends(path, SAID_SUFFIX) ? read_held(arena, file)
                                                       : sweep_held(arena, disk, path, file);
        if (*said)
            console_err("sbx: after an earlier run, which was killed:\n%s", said);
        discard(&file);
    }
    return live;
}

void run_guard_stand_by(Arena *arena, const Disk *disk, const char *path)
{
    HANDLE record = NULL;
    /* Sbx holds the record for as long as it lives, and removes it when it has swept. */
    for (; !(record = hold(arena, path, OPEN_EXISTING)); Sleep(PAUSE_MS))
        if (GetLastError() != ERROR_SHARING_VIOLATION)
            return;
    const char *said = sweep_held(arena, disk, path, record);
    if (*said)
        file_write(str_format(arena, "%s" SAID_SUFFIX, path), said, strlen(said), error_ignored());
    discard(&record);
}

int run_guard_main(StrList words, const Disk *const *disks, size_t count)
{
    enum { JOB_ENDS_MS = 500 };
    Arena arena = {0};
    const Disk *disk = NULL;
    for (size_t i = 0; words.count && i < count; i++)
        disk = disks[i] && str_starts(path_name(words.items[0]), disks[i]->name) ? disks[i] : disk;
    if (!disk)
        return SBX_EXIT_FAILURE;
    uint64_t runner = 0;
    if (words.count > 1 && str_to_number(words.items[1], INT32_MAX, &runner)) {
        WaitForSingleObject(ULongToHandle((ULONG)runner), INFINITE);
        /* If the runner was killed, its job's processes only now begin to end. */
        Sleep(JOB_ENDS_MS);
    }
    run_guard_stand_by(&arena, disk, words.items[0]);
    return 0;
}
