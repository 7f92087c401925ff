/* A command for the tests of the Windows back ends. Each verb that tries something exits with the
 * system's code for it, which is 0 if it was allowed. */
#include "common/win/console.h"
#include "common/win/file.h"
#include "common/win/identity.h"
#include "common/win/process.h"

#include <sddl.h>
#include <stdlib.h>
#include <string.h>
#include <winsock2.h>
#include <winternl.h>

enum { INTERRUPTED = 42 };

static Arena arena;

static DWORD copy(const char *unused)
{
    (void)unused;
    static char chunk[1 << 16];
    DWORD got = 0;
    while (ReadFile(GetStdHandle(STD_INPUT_HANDLE), chunk, sizeof chunk, &got, NULL) && got)
        if (!file_write_all(GetStdHandle(STD_OUTPUT_HANDLE), chunk, got))
            return GetLastError();
    console_err("copied\n");
    return 0;
}

static DWORD flood(const char *mebibytes)
{
    static char chunk[1 << 20];
    for (unsigned long left = strtoul(mebibytes, NULL, 0); left; left--)
        if (!file_write_all(GetStdHandle(STD_OUTPUT_HANDLE), chunk, sizeof chunk))
            return GetLastError();
    return 0;
}

static DWORD alternate(const char *count)
{
    for (unsigned long i = 0; i < strtoul(count, NULL, 0); i++)
        (i % 2 ? console_err : console_out)("%lu\n", i);
    return 0;
}

static DWORD exit_with(const char *code)
{
    return strtoul(code, NULL, 0);
}

static DWORD show(const char *variable)
{
    const char *value = process_variable(&arena, variable);
    return !console_out("%s", value ? value : "(unset)");
}

static DWORD write_file(const char *path)
{
    return file_open(path, GENERIC_WRITE, OPEN_ALWAYS, 0) ? 0 : GetLastError();
}

static DWORD read_file(const char *path)
{
    return file_open(path, GENERIC_READ, OPEN_EXISTING, 0) ? 0 : GetLastError();
}

static DWORD delete_file(const char *path)
{
    return DeleteFileW(file_wide_path(&arena, path)) ? 0 : GetLastError();
}

static const char *logon_sid(void)
{
    HANDLE own = NULL;
    OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &own);
    const TOKEN_GROUPS *groups = identity_information(&arena, own, TokenRestrictedSids);
    for (const SID_AND_ATTRIBUTES *at = groups->Groups; at < groups->Groups + groups->GroupCount;
         at++)
        if (str_starts(identity_sid_text(&arena, at->Sid), "S-1-5-5-"))
            return identity_sid_text(&arena, at->Sid);
    return "";
}

/* Each line is PATH or PATH|SDDL, where LOGON stands for the logon SID. A folder's path ends in a
 * slash. */
static DWORD make_all(const char *lines)
{
    const StrList all = str_split(&arena, lines, '\n');
    for (size_t i = 0; i < all.count; i++) {
        const StrList parts =
            str_split(&arena, str_replace(&arena, all.items[i], "LOGON", logon_sid()), '|');
        SECURITY_ATTRIBUTES chosen = {sizeof chosen, NULL, FALSE};
        if (parts.count > 1 &&
            !ConvertStringSecurityDescriptorToSecurityDescriptorA(
                parts.items[1], SDDL_REVISION_1, &chosen.lpSecurityDescriptor, NULL))
            return GetLastError();
        if (str_ends(parts.items[0], "/")
                ? !CreateDirectoryA(parts.items[0], &chosen)
                : !CloseHandle(CreateFileA(parts.items[0], 0, 0, &chosen, CREATE_NEW, 0, NULL)))
            return GetLastError();
    }
    return 0;
}

/* Tries under each token that lacks one of this one's restricting SIDs. */
static DWORD write_without_a_sid(const char *path)
{
    HANDLE own = NULL;
    OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY | TOKEN_DUPLICATE, &own);
    const TOKEN_GROUPS *groups = identity_information(&arena, own, TokenRestrictedSids);
    const SID_AND_ATTRIBUTES *all = groups->Groups;
    DWORD code = ERROR_ACCESS_DENIED;
    for (DWORD dropped = 0; code == ERROR_ACCESS_DENIED && dropped < groups->GroupCount;
         dropped++) {
        SID_AND_ATTRIBUTES *kept = ARENA_NEW(&arena, SID_AND_ATTRIBUTES, groups->GroupCount);
        for (DWORD i = 0; i + 1 < groups->GroupCount; i++)
            kept[i].Sid = all[i + (i >= dropped)].Sid;
        HANDLE weaker = NULL;
        if (!CreateRestrictedToken(own, WRITE_RESTRICTED, 0, NULL, 0, NULL, groups->GroupCount - 1,
                                   kept, &weaker) ||
            !ImpersonateLoggedOnUser(weaker))
            return ERROR_BAD_TOKEN_TYPE;
        code = write_file(path);
        RevertToSelf();
    }
    return code;
}

/* Connects to [ADDRESS:]PORT, by default on 127.0.0.1. With port 0, listens there. */
static DWORD use_socket(const char *endpoint)
{
    const char *colon = strchr(endpoint, ':'), *port = colon ? colon + 1 : endpoint;
    const char *host =
        colon ? str_slice(&arena, endpoint, (size_t)(colon - endpoint)) : "127.0.0.1";
    WSADATA data;
    WSAStartup(MAKEWORD(2, 2), &data);
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((u_short)strtoul(port, NULL, 0)),
                                  .sin_addr.s_addr = inet_addr(host)};
    const struct sockaddr *name = (struct sockaddr *)&address;
    SOCKET made = socket(AF_INET, SOCK_STREAM, 0);
    bool failed = made == INVALID_SOCKET ||
                  (address.sin_port ? connect(made, name, sizeof address)
                                    : bind(made, name, sizeof address) || listen(made, 1));
    return failed ? (DWORD)WSAGetLastError() : 0;
}

/* The same under a token whose user, and if asked each group too, matches only deny entries. */
static DWORD use_weakened_socket(const char *endpoint, bool groups_too)
{
    WSADATA data;
    HANDLE own = NULL, weaker = NULL;
    WSAStartup(MAKEWORD(2, 2), &data);
    OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY | TOKEN_DUPLICATE, &own);
    const TOKEN_USER *user = identity_information(&arena, own, TokenUser);
    const TOKEN_GROUPS *groups = identity_information(&arena, own, TokenGroups);
    if (!user || !groups)
        return GetLastError();
    SID_AND_ATTRIBUTES *sids = ARENA_NEW(&arena, SID_AND_ATTRIBUTES, groups->GroupCount + 1);
    const SID_AND_ATTRIBUTES *group = groups->Groups;
    DWORD count = groups_too ? groups->GroupCount : 0;
    for (DWORD i = 0; i < count; i++)
        sids[i].Sid = group[i].Sid;
    sids[count].Sid = user->User.Sid;
    return CreateRestrictedToken(own, 0, count + 1, sids, 0, NULL, 0, NULL, &weaker) &&
                   ImpersonateLoggedOnUser(weaker)
               ? use_socket(endpoint)
               : GetLastError();
}

static DWORD use_socket_without_user(const char *endpoint)
{
    return use_weakened_socket(endpoint, false);
}

static DWORD use_socket_without_sids(const char *endpoint)
{
    return use_weakened_socket(endpoint, true);
}

/* Prints its id and its proxy, and lasts until its input ends. */
static DWORD announce(const char *unused)
{
    const char *proxy = process_variable(&arena, "HTTP_PROXY");
    console_out("%lu %s\n", GetCurrentProcessId(), proxy ? proxy : "none");
    return copy(unused);
}

/* With 0, its own. */
static DWORD open_process(const char *id)
{
    DWORD number = strtoul(id, NULL, 0);
    return OpenProcess(PROCESS_CREATE_THREAD | PROCESS_VM_WRITE, FALSE,
                       number ? number : GetCurrentProcessId())
               ? 0
               : GetLastError();
}

/* What Node, Ninja and Git Bash do for every child. */
static DWORD use_pipe(const char *unused)
{
    (void)unused;
    const char *name = str_format(&arena, "\\\\.\\pipe\\%s", system_random_hex(&arena, 8));
    if (CreateNamedPipeA(name, PIPE_ACCESS_DUPLEX, 0, 1, 0, 0, 0, NULL) == INVALID_HANDLE_VALUE)
        return GetLastError();
    return file_open(name, GENERIC_READ | GENERIC_WRITE, OPEN_EXISTING, 0) ? 0 : GetLastError();
}

static DWORD open_parent(const char *rights)
{
    PROCESS_BASIC_INFORMATION about = {0};
    NtQueryInformationProcess(GetCurrentProcess(), ProcessBasicInformation, &about, sizeof about,
                              NULL);
    return OpenProcess(strtoul(rights, NULL, 0), FALSE, (DWORD)about.InheritedFromUniqueProcessId)
               ? 0
               : GetLastError();
}

static DWORD surroundings(const char *unused)
{
    (void)unused;
    STARTUPINFOW startup;
    GetStartupInfoW(&startup);
    BOOL in_job = FALSE;
    IsProcessInJob(GetCurrentProcess(), NULL, &in_job);
    return !console_out("desktop=%s\nin_job=%d\nfolder=%s\n", wide_to(&arena, startup.lpDesktop),
                        in_job, file_full_path(&arena, "."));
}

static BOOL WINAPI on_interrupt(DWORD event)
{
    (void)event;
    ExitProcess(INTERRUPTED);
}

/* Holds the file open against deletion, and waits for Ctrl-C. */
static DWORD hold(const char *path)
{
    SetConsoleCtrlHandler(on_interrupt, TRUE);
    if (CreateFileW(file_wide_path(&arena, path), GENERIC_WRITE, FILE_SHARE_READ, NULL, OPEN_ALWAYS,
                    0, NULL) == INVALID_HANDLE_VALUE)
        return GetLastError();
    console_out("holding\n");
    Sleep(600000);
    return 0;
}

/* Empties the file as soon as it can. */
static DWORD forge(const char *path)
{
    console_out("trying\n");
    while (!file_open(path, GENERIC_WRITE, CREATE_ALWAYS, 0))
        Sleep(0);
    return 0;
}

static DWORD start_holder(const char *path, DWORD flags)
{
    const char *arguments[] = {system_program_path(&arena), "hold", path};
    ProcessSpec spec = {.arguments = {arguments, COUNT_OF(arguments)},
                        .input = GetStdHandle(STD_INPUT_HANDLE),
                        .output = GetStdHandle(STD_OUTPUT_HANDLE),
                        .errors = GetStdHandle(STD_ERROR_HANDLE),
                        .flags = flags};
    PROCESS_INFORMATION started;
    Error error = {0};
    if (!process_start(&spec, &started, &error))
        return error.code;
    while (!file_exists(path) && WaitForSingleObject(started.hProcess, 10) == WAIT_TIMEOUT) {
    }
    return 0;
}

static DWORD leave_holder(const char *path)
{
    return start_holder(path, DETACHED_PROCESS);
}

static DWORD break_away(const char *path)
{
    return start_holder(path, DETACHED_PROCESS | CREATE_BREAKAWAY_FROM_JOB);
}

/* Reports the console's width, and again with each line typed, until one says "quit". */
static DWORD use_terminal(const char *unused)
{
    (void)unused;
    /* Wine 8 gives a pseudoconsole's child no standard handles. */
    const DWORD both = GENERIC_READ | GENERIC_WRITE;
    SetStdHandle(STD_INPUT_HANDLE,
                 CreateFileA("CONIN$", both, FILE_SHARE_ALL, NULL, OPEN_EXISTING, 0, NULL));
    SetStdHandle(STD_OUTPUT_HANDLE,
                 CreateFileA("CONOUT$", both, FILE_SHARE_ALL, NULL, OPEN_EXISTING, 0, NULL));
    wchar_t line[64] = L"";
    for (DWORD got = 0; wcsncmp(line, L"quit", 4) != 0;) {
        CONSOLE_SCREEN_BUFFER_INFO screen;
        if (!GetConsoleScreenBufferInfo(GetStdHandle(STD_OUTPUT_HANDLE), &screen))
            return GetLastError();
        console_out("width=%d;first=%x;\n", screen.dwSize.X, line[0]);
        if (!ReadConsoleW(GetStdHandle(STD_INPUT_HANDLE), line, COUNT_OF(line) - 1, &got, NULL))
            return GetLastError();
    }
    return INTERRUPTED + 1;
}

int wmain(int count, wchar_t **arguments);

int wmain(int count, wchar_t **arguments)
{
    static const struct {
        const char *name;
        DWORD (*perform)(const char *argument);
    } verbs[] = {
        {"copy", copy},
        {"flood", flood},
        {"alternate", alternate},
        {"exit", exit_with},
        {"show", show},
        {"write", write_file},
        {"write-without-a-sid", write_without_a_sid},
        {"make", make_all},
        {"read", read_file},
        {"delete", delete_file},
        {"socket", use_socket},
        {"socket-without-user", use_socket_without_user},
        {"socket-without-sids", use_socket_without_sids},
        {"announce", announce},
        {"open-process", open_process},
        {"pipe", use_pipe},
        {"open-parent", open_parent},
        {"surroundings", surroundings},
        {"hold", hold},
        {"forge", forge},
        {"leave-holder", leave_holder},
        {"break-away", break_away},
        {"terminal", use_terminal},
    };
    StrList words = wide_arguments(&arena, count, arguments);
    for (size_t i = 0; words.count && i < COUNT_OF(verbs); i++)
        if (str_equal(words.items[0], verbs[i].name))
            ExitProcess(verbs[i].perform(words.items[1]));
    return ERROR_BAD_ARGUMENTS;
}
