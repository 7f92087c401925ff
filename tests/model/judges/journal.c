/* What Microsoft's pages and public measurements say of the change journal. It uses only Windows'
 * interface, and runs as any user in an empty folder.
 *
 *   journal                  prints one line for each fact
 *   journal mark FOLDER...   opens the folders, and prints the journal's id and its next USN
 *   journal since ID USN     prints each later record's file, parent and reasons, or the error
 *   journal id PATH...       prints each file's id
 */
#include <windows.h>

#include <sddl.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <winioctl.h>

#define FACT(text, holds) printf("%s %s\n", (holds) ? "holds:" : "FAILS:", text)
/* Whether these are all the new records of a file. Each is a parent and its reasons. */
#define WROTE(file, ...) wrote(file, (const Expected[]){__VA_ARGS__, {0}})

enum { READ_UNPRIVILEGED = 0x000903AB };
enum {
    CREATE = USN_REASON_FILE_CREATE,
    GONE = USN_REASON_FILE_DELETE,
    OLD = USN_REASON_RENAME_OLD_NAME,
    NEW = USN_REASON_RENAME_NEW_NAME,
    LINK = USN_REASON_HARD_LINK_CHANGE,
    REPARSE = USN_REASON_REPARSE_POINT_CHANGE,
    SECURITY = USN_REASON_SECURITY_CHANGE,
};
#define CLOSE USN_REASON_CLOSE

typedef struct {
    DWORDLONG parent;
    DWORD reasons;
} Expected;

static HANDLE here;
static USN_JOURNAL_DATA journal;
static DWORDLONG a, b; /* the ids of two folders */
static DWORD given;
static union {
    USN next;
    char bytes[0x100000];
} answer;

static HANDLE hold(const char *path, DWORD access)
{
    return CreateFileA(path, access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                       OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT,
                       NULL);
}

static DWORDLONG id_of(const char *path)
{
    BY_HANDLE_FILE_INFORMATION facts = {0};
    HANDLE file = hold(path, 0);
    GetFileInformationByHandle(file, &facts);
    CloseHandle(file);
    return (DWORDLONG)facts.nFileIndexHigh << 32 | facts.nFileIndexLow;
}

static DWORDLONG make(const char *path)
{
    CloseHandle(CreateFileA(path, GENERIC_WRITE, 0, NULL, CREATE_NEW, 0, NULL));
    return id_of(path);
}

static DWORD ask(DWORD code, void *input, DWORD input_size, void *output, DWORD size)
{
    given = 0;
    return DeviceIoControl(here, code, input, input_size, output, size, &given, NULL)
               ? 0
               : GetLastError();
}

static DWORD mark(void)
{
    return ask(FSCTL_QUERY_USN_JOURNAL, NULL, 0, &journal, sizeof journal);
}

static READ_USN_JOURNAL_DATA since_mark(void)
{
    return (READ_USN_JOURNAL_DATA){journal.NextUsn, MAXDWORD, .UsnJournalID = journal.UsnJournalID};
}

static DWORD read_records(READ_USN_JOURNAL_DATA asked, DWORD room)
{
    return ask(READ_UNPRIVILEGED, &asked, sizeof asked, &answer, room);
}

/* The first record of the answer, or the one after `record`. */
static const USN_RECORD *after(const USN_RECORD *record)
{
    const char *at =
        record ? (const char *)record + record->RecordLength : answer.bytes + sizeof(USN);
    return at < answer.bytes + given ? (const USN_RECORD *)at : NULL;
}

static bool answer_has(DWORDLONG file, const Expected *expected)
{
    for (const USN_RECORD *record = NULL; (record = after(record));) {
        if (record->FileReferenceNumber != file)
            continue;
        if (!expected->reasons || record->ParentFileReferenceNumber != expected->parent ||
            record->Reason != expected->reasons)
            return false;
        expected++;
    }
    return !expected->reasons;
}

static bool wrote(DWORDLONG file, const Expected *expected)
{
    bool holds = !read_records(since_mark(), sizeof answer) && answer_has(file, expected);
    return !mark() && holds;
}

static void protect(const char *path, const char *sddl)
{
    void *descriptor = NULL;
    ConvertStringSecurityDescriptorToSecurityDescriptorA(sddl, SDDL_REVISION_1, &descriptor, NULL);
    SetFileSecurityA(path, DACL_SECURITY_INFORMATION, descriptor);
    LocalFree(descriptor);
}

static void changes(void)
{
    DWORDLONG file = make("a\\file");
    FACT("a new file has a record, and one for its closing",
         WROTE(file, {a, CREATE}, {a, CREATE | CLOSE}));
    MoveFileA("a\\file", "b\\file");
    FACT("a move names both folders", WROTE(file, {a, OLD}, {b, NEW}, {b, NEW | CLOSE}));
    CreateHardLinkA("a\\second", "b\\file", NULL);
    FACT("a hard link names its own folder", WROTE(file, {a, LINK}, {a, LINK | CLOSE}));
    DeleteFileA("b\\file");
    FACT("removing one of two names deletes no file", WROTE(file, {b, LINK | CLOSE}));
    protect("a\\second", "D:P(A;;FA;;;WD)");
    FACT("new permissions are recorded", WROTE(file, {a, SECURITY}, {a, SECURITY | CLOSE}));
    DeleteFileA("a\\second");
    FACT("removing the last name deletes it", WROTE(file, {a, GONE | CLOSE}));
    DWORDLONG next = make("a\\second");
    FACT("the next file has another id", next != file);
    make("a\\third");
    mark();
    MoveFileExA("a\\third", "a\\second", MOVEFILE_REPLACE_EXISTING);
    FACT("a file that a rename replaces is deleted", WROTE(next, {a, GONE | CLOSE}));

    CreateDirectoryA("a\\folder", NULL);
    DWORDLONG folder = id_of("a\\folder"), inner = make("a\\folder\\file");
    FACT("a folder has records too, and none for what it holds",
         WROTE(folder, {a, CREATE}, {a, CREATE | CLOSE}));
    MoveFileA("a\\folder", "b\\folder");
    FACT("moving it writes none for its files", WROTE(inner, {0}));
    DeleteFileA("b\\folder\\file");
    FACT("which still name it", WROTE(inner, {folder, GONE | CLOSE}));
}

static void accumulation(void)
{
    DWORDLONG file = make("a\\held");
    HANDLE held = hold("a\\held", GENERIC_READ);
    mark();
    CreateHardLinkA("a\\held-2", "a\\held", NULL);
    FACT("an open file has no closing record", WROTE(file, {a, LINK}));
    CreateHardLinkA("a\\held-3", "a\\held", NULL);
    FACT("nor a second one for the same reason", WROTE(file, {0}));
    protect("a\\held", "D:P(A;;FA;;;WD)");
    FACT("a new reason is added to the others", WROTE(file, {a, LINK | SECURITY}));
    CloseHandle(held);
    FACT("the last close sums them up", WROTE(file, {a, LINK | SECURITY | CLOSE}));
    protect("a\\held", "D:P(A;;FA;;;WD)(A;;FA;;;SY)");
    FACT("and the next change starts anew", WROTE(file, {a, SECURITY}, {a, SECURITY | CLOSE}));

    held = hold("a\\held", GENERIC_READ | DELETE);
    struct {
        FILE_RENAME_INFO head;
        wchar_t rest[MAX_PATH];
    } name = {0};
    wchar_t *text = (wchar_t *)((char *)&name + offsetof(FILE_RENAME_INFO, FileName));
    for (const wchar_t *const *path = (const wchar_t *[]){L"b\\held", L"a\\held", NULL}; *path;
         path++) {
        name.head.FileNameLength = GetFullPathNameW(*path, MAX_PATH, text, NULL) * sizeof *text;
        SetFileInformationByHandle(held, FileRenameInfo, &name, sizeof name);
    }
    CloseHandle(held);
    FACT("each rename of an open file has its two records",
         WROTE(file, {a, OLD}, {b, NEW}, {b, OLD}, {a, NEW}, {a, NEW | CLOSE}));
}

static void reading(void)
{
    DWORDLONG file = make("a\\read");
    MoveFileA("a\\read", "b\\read");
    READ_USN_JOURNAL_DATA asked = since_mark();
    asked.ReasonMask = OLD;
    FACT("a mask chooses records",
         !read_records(asked, sizeof answer) && answer_has(file, (Expected[]){{a, OLD}, {0}}));
    asked.ReasonMask = NEW;
    asked.ReturnOnlyOnClose = TRUE;
    FACT("and so does ReturnOnlyOnClose",
         !read_records(asked, sizeof answer) &&
             answer_has(file, (Expected[]){{b, NEW | CLOSE}, {0}}));
    asked = since_mark();
    const USN_RECORD *first = read_records(asked, 100) ? NULL : after(NULL);
    FACT("a small buffer gets whole records, without names",
         first && !after(first) && first->MajorVersion == 2 && first->RecordLength == 64 &&
             !first->FileNameLength && first->Usn == asked.StartUsn);
    asked.StartUsn = answer.next;
    FACT("and the USN to go on from",
         !read_records(asked, 100) && after(NULL) && after(NULL)->Usn == asked.StartUsn);
    FACT("one that holds no record is refused",
         read_records(asked, 16) == ERROR_INSUFFICIENT_BUFFER);
    struct {
        READ_USN_JOURNAL_DATA first;
        WORD least, most;
    } longer = {asked, 3, 3};
    FACT("version 3 can be asked for",
         !ask(READ_UNPRIVILEGED, &longer, sizeof longer, &answer, 100) && after(NULL) &&
             after(NULL)->MajorVersion == 3 && after(NULL)->RecordLength == 80);
    asked.StartUsn = 0;
    FACT("0 means the first record",
         !read_records(asked, 100) && after(NULL) && after(NULL)->Usn == journal.FirstUsn);
    asked.UsnJournalID++;
    FACT("another journal's id is refused", read_records(asked, 100) == ERROR_INVALID_PARAMETER);
    asked = since_mark();
    while (!read_records(asked, sizeof answer) && after(NULL))
        asked.StartUsn = answer.next;
    FACT("at the end there is only the USN", given == sizeof(USN) && answer.next == asked.StartUsn);
}

/* Whether the listing of "a", and each question about the file, give this id. */
static bool is_known_as(const char *path, const wchar_t *name, DWORDLONG id, DWORD tag)
{
    HANDLE folder = hold("a", FILE_LIST_DIRECTORY), file = hold(path, 0);
    FILE_ID_INFO wide = {0};
    bool listed = false;
    while (GetFileInformationByHandleEx(folder, FileIdBothDirectoryInfo, &answer, sizeof answer))
        for (const char *at = answer.bytes; at;) {
            const FILE_ID_BOTH_DIR_INFO *entry = (const void *)at;
            if (entry->FileNameLength == wcslen(name) * sizeof *name &&
                memcmp(entry->FileName, name, entry->FileNameLength) == 0)
                listed = (DWORDLONG)entry->FileId.QuadPart == id && entry->EaSize == tag;
            at = entry->NextEntryOffset ? at + entry->NextEntryOffset : NULL;
        }
    GetFileInformationByHandleEx(file, FileIdInfo, &wide, sizeof wide);
    CloseHandle(folder);
    CloseHandle(file);
    return listed && id_of(path) == id &&
           memcmp(&wide.FileId, (DWORDLONG[]){id, 0}, sizeof wide.FileId) == 0;
}

static void make_junction(const char *path)
{
    struct {
        DWORD tag;
        WORD size, unused, target_at, target_size, shown_at, shown_size;
        wchar_t names[16];
    } point = {IO_REPARSE_TAG_MOUNT_POINT, sizeof point - 8, 0, 0, 28, 30, 0, L"\\??\\C:\\windows"};
    HANDLE folder = hold(path, GENERIC_WRITE);
    DeviceIoControl(folder, FSCTL_SET_REPARSE_POINT, &point, sizeof point, NULL, 0, &given, NULL);
    CloseHandle(folder);
}

static void ids(void)
{
    DWORDLONG file = make("a\\plain");
    FACT("a file has one id everywhere", is_known_as("a\\plain", L"plain", file, 0));
    FACT("which its streams share", make("a\\plain:stream") == file);
    FILE_ID_DESCRIPTOR by_id = {sizeof by_id, FileIdType, .FileId.QuadPart = (LONGLONG)file};
    HANDLE opened = OpenFileById(here, &by_id, 0, FILE_SHARE_READ, NULL, 0);
    FACT("and which opens it", opened != INVALID_HANDLE_VALUE && CloseHandle(opened));

    CreateDirectoryA("a\\junction", NULL);
    DWORDLONG folder = id_of("a\\junction");
    FACT("so has a folder", is_known_as("a\\junction", L"junction", folder, 0));
    mark();
    make_junction("a\\junction");
    FACT("making it a junction is recorded", WROTE(folder, {a, REPARSE}, {a, REPARSE | CLOSE}));
    FACT("and keeps its id",
         is_known_as("a\\junction", L"junction", folder, IO_REPARSE_TAG_MOUNT_POINT));
    MoveFileA("a\\junction", "b\\junction");
    RemoveDirectoryA("b\\junction");
    FACT("to the end", WROTE(folder, {a, OLD}, {b, NEW}, {b, NEW | CLOSE}, {b, GONE | CLOSE}));
    if (CreateSymbolicLinkW(L"a\\link", L"plain", 0)) {
        DWORDLONG link = id_of("a\\link");
        FACT("a symbolic link has its own id",
             link != file && is_known_as("a\\link", L"link", link, IO_REPARSE_TAG_SYMLINK));
        FACT("and its records",
             WROTE(link, {a, CREATE}, {a, CREATE | REPARSE}, {a, CREATE | REPARSE | CLOSE}));
    }

    wchar_t system[16] = L"";
    DWORD serial = 0, flags = 0;
    BY_HANDLE_FILE_INFORMATION facts = {0};
    GetVolumeInformationByHandleW(here, NULL, 0, &serial, NULL, &flags, system, ARRAYSIZE(system));
    FACT("the volume is NTFS, with a journal",
         wcscmp(system, L"NTFS") == 0 && flags & FILE_SUPPORTS_USN_JOURNAL);
    FACT("and has one serial number", GetFileInformationByHandle(here, &facts) && serial &&
                                          facts.dwVolumeSerialNumber == serial);
}

static void facts(void)
{
    CreateDirectoryA("a", NULL);
    CreateDirectoryA("b", NULL);
    a = id_of("a");
    b = id_of("b");
    FACT("a folder's handle answers for its volume", !mark() && given == sizeof journal);
    DWORDLONG id = journal.UsnJournalID;
    here = hold("\\", 0);
    FACT("and so does the root's", !mark() && journal.UsnJournalID == id);
    here = hold(".", 0);
    changes();
    accumulation();
    reading();
    ids();
    puts("end");
}

static DWORD print_since(const char *id, const char *usn)
{
    journal.UsnJournalID = strtoull(id, NULL, 10);
    journal.NextUsn = strtoll(usn, NULL, 10);
    DWORD code = 0;
    for (; !(code = read_records(since_mark(), sizeof answer)) && after(NULL);
         journal.NextUsn = answer.next)
        for (const USN_RECORD *record = NULL; (record = after(record));)
            printf("%llu %llu %lu\n", record->FileReferenceNumber,
                   record->ParentFileReferenceNumber, record->Reason);
    return code;
}

int main(int count, char **words)
{
    DWORD code = 0;
    here = hold(".", 0);
    if (count == 1) {
        facts();
    } else if (strcmp(words[1], "since") == 0 && count == 4) {
        code = print_since(words[2], words[3]);
    } else if (strcmp(words[1], "mark") == 0) {
        for (int i = 2; i < count; i++)
            id_of(words[i]);
        if (!(code = mark()))
            printf("%llu %lld\n", journal.UsnJournalID, journal.NextUsn);
    } else {
        for (int i = 2; i < count; i++)
            printf("%llu\n", id_of(words[i]));
    }
    if (code)
        printf("error %lu\n", code);
    return 0;
}
