/* machine.exe is how a test looks at the modelled machine, and acts on it, past every check.
 *
 *   machine get PATH...          prints each file's descriptor, in SDDL
 *   machine set PATH SDDL        replaces the parts that SDDL has, and propagates nothing
 *   machine list                 prints the accounts, groups, filters and rules that were added
 *   machine as USER LINE         runs a command line as Administrator, or as a plain user whom it
 *                                makes if need be, with that user's profile
 */
#include "dll/accounts.h"
#include "dll/conditions.h"
#include "dll/logons.h"
#include "dll/rule.h"

#include <fcntl.h>
#include <io.h>
#include <lm.h>
#include <sddl.h>
#include <stdio.h>

enum { FAILED_ITSELF = 125 };

static void require(BOOL done, const wchar_t *object)
{
    if (!done) {
        fprintf(stderr, "machine: %ls: error %lu\n", object, GetLastError());
        exit(FAILED_ITSELF);
    }
}

static void get(const wchar_t *path)
{
    static uint32_t descriptor[0x10000];
    const DWORD parts = OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION;
    char *sddl = NULL;
    require(GetFileSecurityW(path, parts, descriptor, sizeof descriptor, &(DWORD){0}) &&
                ConvertSecurityDescriptorToStringSecurityDescriptorA(descriptor, SDDL_REVISION_1,
                                                                     parts, &sddl, NULL),
            path);
    puts(sddl);
    LocalFree(sddl);
}

static void set(const wchar_t *path, const wchar_t *sddl)
{
    SECURITY_DESCRIPTOR_RELATIVE *descriptor = NULL;
    require(ConvertStringSecurityDescriptorToSecurityDescriptorW(sddl, SDDL_REVISION_1,
                                                                 (void **)&descriptor, NULL),
            sddl);
    descriptor->Control |= SE_DACL_AUTO_INHERIT_REQ;
    DWORD parts = (descriptor->Owner ? OWNER_SECURITY_INFORMATION : 0) |
                  (wcsstr(sddl, L"D:") ? DACL_SECURITY_INFORMATION : 0) |
                  (descriptor->Sacl ? LABEL_SECURITY_INFORMATION : 0);
    HANDLE file = CreateFileW(path, WRITE_DAC | WRITE_OWNER, 0, NULL, OPEN_EXISTING,
                              FILE_FLAG_BACKUP_SEMANTICS, NULL);
    require(file != INVALID_HANDLE_VALUE && SetKernelObjectSecurity(file, parts, descriptor), path);
}

static void list(void)
{
    static const char *const kinds[] = {"filter", "sublayer", "provider"};
    Accounts *accounts = table_read(TABLE_ACCOUNTS);
    Filters *filters = table_read(TABLE_FILTERS), *rules = table_read(TABLE_RULES);
    for (const Account *row = accounts->rows; row < accounts->rows + accounts->head.count; row++)
        if (row->sid.parts[4] > 1000)
            printf("%s %ls S-1-5-21-0-0-0-%u\n", row->is_group ? "group" : "account", row->name,
                   row->sid.parts[4]);
    for (Filter *row = filters->rows; row < filters->rows + filters->head.count; row++)
        printf("%s %ls\n", kinds[row->kind],
               ((FWPM_PROVIDER0 *)record_open(&row->given))->displayData.name);
    for (Filter *row = rules->rows; row < rules->rows + rules->head.count; row++)
        printf("rule %ls\n", rule_name(row));
    free(accounts);
    free(filters);
    free(rules);
}

static DWORD run_as(wchar_t *name, wchar_t *line)
{
    wchar_t password[] = L"known only to machine.exe";
    USER_INFO_1 user = {name, password, .usri1_priv = USER_PRIV_USER};
    if (LAZY(netapi32, NetUserAdd)(NULL, 1, (BYTE *)&user, NULL) == NERR_UserExists)
        LAZY(netapi32, NetUserSetInfo)(NULL, name, 1003, (BYTE *)&(USER_INFO_1003){password}, NULL);
    Start start = {.line = line,
                   .flags = CREATE_NO_WINDOW,
                   .with_profile = true,
                   .startup = {.dwFlags = STARTF_USESTDHANDLES,
                               .hStdInput = GetStdHandle(STD_INPUT_HANDLE),
                               .hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE),
                               .hStdError = GetStdHandle(STD_ERROR_HANDLE)}};
    HANDLE token = NULL;
    PROCESS_INFORMATION started = {0};
    require(dll_succeeded(logon_token(name, password, LOGON32_LOGON_INTERACTIVE, true, &token)),
            name);
    require(dll_succeeded(logon_start(token, start, &started)), line);
    DWORD code = FAILED_ITSELF;
    WaitForSingleObject(started.hProcess, INFINITE);
    GetExitCodeProcess(started.hProcess, &code);
    return code;
}

int wmain(int count, wchar_t **words)
{
    const wchar_t *command = count > 1 ? words[1] : L"";
    _setmode(_fileno(stdout), _O_BINARY);
    dll_become(NULL);
    if (wcscmp(command, L"as") == 0 && count == 4)
        return (int)run_as(words[2], words[3]);
    if (wcscmp(command, L"set") == 0 && count == 4) {
        set(words[2], words[3]);
    } else if (wcscmp(command, L"list") == 0 && count == 2) {
        list();
    } else {
        require(dll_succeeded(wcscmp(command, L"get") == 0 ? 0 : ERROR_BAD_ARGUMENTS), command);
        for (int i = 2; i < count; i++)
            get(words[i]);
    }
    return 0;
}
