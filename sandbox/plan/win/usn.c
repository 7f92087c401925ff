#include "sandbox/plan/win/usn.h"

#include "common/win/file.h"

#include <string.h>

/* The Windows SDK has it, and MinGW does not. It is FSCTL_READ_USN_JOURNAL for any user. */
#ifndef FSCTL_READ_UNPRIVILEGED_USN_JOURNAL
#define FSCTL_READ_UNPRIVILEGED_USN_JOURNAL                                                        \
    CTL_CODE(FILE_DEVICE_FILE_SYSTEM, 234, METHOD_NEITHER, FILE_ANY_ACCESS)
#endif

#define REASONS                                                                                    \
    (USN_REASON_FILE_CREATE | USN_REASON_FILE_DELETE | USN_REASON_RENAME_OLD_NAME |                \
     USN_REASON_RENAME_NEW_NAME | USN_REASON_HARD_LINK_CHANGE | USN_REASON_SECURITY_CHANGE |       \
     USN_REASON_REPARSE_POINT_CHANGE | USN_REASON_TRANSACTED_CHANGE)

enum { RECORD_VERSION = 2, BATCH_BYTES = 1 << 16 };

HANDLE usn_open(const char *path, DWORD serial)
{
    const char top[] = {path[0], ':', '\\', '\0'};
    wchar_t system[MAX_PATH + 1];
    DWORD found = 0;
    HANDLE volume =
        path[1] == ':' && GetDriveTypeA(top) == DRIVE_FIXED
            ? file_open(top, FILE_READ_ATTRIBUTES, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS)
            : NULL;
    if (volume && !(GetVolumeInformationByHandleW(volume, NULL, 0, &found, NULL, NULL, system,
                                                  COUNT_OF(system)) &&
                    found == serial && !wcscmp(system, L"NTFS")))
        system_close(&volume);
    return volume;
}

static bool query(HANDLE volume, USN_JOURNAL_DATA *data)
{
    DWORD got = 0;
    return DeviceIoControl(volume, FSCTL_QUERY_USN_JOURNAL, NULL, 0, data, sizeof *data, &got,
                           NULL) &&
           got == sizeof *data;
}

bool usn_end(HANDLE volume, UsnPlace *end)
{
    USN_JOURNAL_DATA data = {0};
    const bool told = query(volume, &data);
    *end = (UsnPlace){data.UsnJournalID, data.NextUsn};
    return told;
}

static bool visit_batch(const char *at, const char *end, UsnVisit *visit, void *context)
{
    const ptrdiff_t least = offsetof(USN_RECORD, FileName);
    while (at < end) {
        const USN_RECORD *record = (const void *)at;
        if (end - at < least || record->RecordLength < least || record->RecordLength > end - at ||
            record->MajorVersion != RECORD_VERSION)
            return false;
        visit(context, record);
        at += record->RecordLength;
    }
    return true;
}

bool usn_read(HANDLE volume, UsnPlace *place, UsnVisit *visit, void *context)
{
    static USN batch[BATCH_BYTES / sizeof(USN)]; /* where to go on, and then the records */
    USN_JOURNAL_DATA data = {0};
    if (!query(volume, &data) || data.UsnJournalID != place->journal || place->at < data.FirstUsn ||
        place->at < data.LowestValidUsn || place->at > data.NextUsn)
        return false;
    while (place->at < data.NextUsn) {
        READ_USN_JOURNAL_DATA wanted = {place->at, REASONS, .UsnJournalID = place->journal};
        DWORD got = 0;
        if (!DeviceIoControl(volume, FSCTL_READ_UNPRIVILEGED_USN_JOURNAL, &wanted, sizeof wanted,
                             batch, sizeof batch, &got, NULL) ||
            got < sizeof(USN) || batch[0] <= place->at ||
            !visit_batch((const char *)&batch[1], (const char *)batch + got, visit, context))
            return false;
        place->at = batch[0];
    }
    return true;
}
