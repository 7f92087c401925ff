#include "ntdll/journal.h"

NTSTATUS journal_ask(HANDLE folder, IO_STATUS_BLOCK *io, ULONG code, const void *input,
                     ULONG input_size, void *output, ULONG size)
{
    JournalCall asked = {wine_server_obj_handle(folder),
                         code == FSCTL_QUERY_USN_JOURNAL ? JOURNAL_QUERY : JOURNAL_READ,
                         {.least_version = 2, .most_version = 2}};
    if (asked.action == JOURNAL_READ) {
        size_t first_form = offsetof(JournalRead, least_version);
        if (!input || input_size < first_form)
            return finish_io(io, STATUS_INVALID_PARAMETER, 0);
        memcpy(&asked.read, input, input_size < sizeof asked.read ? first_form : sizeof asked.read);
    }
    size_t given = output ? size : 0;
    NTSTATUS status = model_call_sized(CALL_JOURNAL, &asked, sizeof asked, output, &given);
    return finish_io(io, status, given);
}

static bool id_of(HANDLE file, void *id)
{
    obj_handle_t handle = wine_server_obj_handle(file);
    return model_call(CALL_FILE_ID, &handle, sizeof handle, id, sizeof(uint64_t)) == 0;
}

void journal_mend_id(HANDLE file, void *answer, FILE_INFORMATION_CLASS class)
{
    enum { STAT_INFORMATION = 68 /* which begins with the id */ };
    if (class == FileInternalInformation || (int)class == STAT_INFORMATION)
        id_of(file, answer);
    else if (class == FileAllInformation)
        id_of(file, &((FILE_ALL_INFORMATION *)answer)->InternalInformation);
    else if (class == FileIdInformation)
        id_of(file, &((FILE_ID_INFORMATION *)answer)->FileId);
}

static char *entry_after(char *entry)
{
    ULONG offset = ((FILE_DIRECTORY_INFORMATION *)entry)->NextEntryOffset;
    return offset ? entry + offset : NULL;
}

/* In both classes the name follows the id. */
void journal_mend_listing(HANDLE folder, void *answer, size_t size, FILE_INFORMATION_CLASS class)
{
    if (!size ||
        (class != FileIdBothDirectoryInformation && class != FileIdFullDirectoryInformation))
        return;
    size_t id_at = class == FileIdBothDirectoryInformation
                       ? offsetof(FILE_ID_BOTH_DIRECTORY_INFORMATION, FileId)
                       : offsetof(FILE_ID_FULL_DIRECTORY_INFORMATION, FileId);
    size_t used = sizeof(Listed), room = 2 * size;
    Listed *asked = allocate(room);
    asked->handle = wine_server_obj_handle(folder);
    for (char *entry = answer; entry; entry = entry_after(entry), asked->count++) {
        size_t letters = ((FILE_DIRECTORY_INFORMATION *)entry)->FileNameLength / sizeof(WCHAR);
        int length = ntdll_wcstoumbs((WCHAR *)(entry + id_at + sizeof(uint64_t)), letters,
                                     (char *)asked + used, room - used - 1, FALSE);
        used += max(length, 0) + 1;
    }
    uint64_t *ids = allocate(asked->count * sizeof *ids), *id = ids;
    model_call(CALL_LISTED_IDS, asked, used, ids, asked->count * sizeof *ids);
    for (char *entry = answer; entry; entry = entry_after(entry), id++)
        if (*id)
            memcpy(entry + id_at, id, sizeof *id);
    free(ids);
    free(asked);
}

uint64_t journal_inode_in(uint64_t id)
{
    return id & (((uint64_t)1 << INODE_BITS) - 1);
}

bool journal_has_id(HANDLE file, uint64_t id)
{
    uint64_t own = 0;
    return id_of(file, &own) && own == id;
}

WRAP(NtQueryVolumeInformationFile);
NTSTATUS WINAPI __wrap_NtQueryVolumeInformationFile(HANDLE file, IO_STATUS_BLOCK *io, void *answer,
                                                    ULONG size, FS_INFORMATION_CLASS class)
{
    NTSTATUS status = __real_NtQueryVolumeInformationFile(file, io, answer, size, class);
    if (!status && class == FileFsAttributeInformation)
        ((FILE_FS_ATTRIBUTE_INFORMATION *)answer)->FileSystemAttributes |=
            FILE_SUPPORTS_USN_JOURNAL;
    return status;
}
