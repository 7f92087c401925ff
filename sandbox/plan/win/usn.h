/* Reads the change journal, in which NTFS notes each change to a volume. Unlike a folder's times,
 * no command can forge it, and unlike a change notice it does not depend on how a file was opened.
 */
#ifndef SANDBOX_PLAN_WIN_USN_H
#define SANDBOX_PLAN_WIN_USN_H

#include "common/win/system.h"

#include <winioctl.h>

typedef struct {
    uint64_t journal; /* a journal that is made anew has another id */
    USN at;
} UsnPlace;

/* By which records name a file or a folder. */
static inline uint64_t usn_file_id(const BY_HANDLE_FILE_INFORMATION *info)
{
    return (uint64_t)info->nFileIndexHigh << 32 | info->nFileIndexLow;
}

/* The top folder of a final path's drive. NULL unless that is a fixed NTFS volume with this serial
 * number. */
HANDLE usn_open(const char *path, DWORD serial);

/* Where the next record will go. False if the volume has no journal, or will not tell. */
bool usn_end(HANDLE volume, UsnPlace *end);

typedef void UsnVisit(void *context, const USN_RECORD *record);

/* Visits each record from `place` on that can change a folder's entries, or the right to list them,
 * and moves `place` past them. False if any may be missing. The records have no names. */
bool usn_read(HANDLE volume, UsnPlace *place, UsnVisit *visit, void *context);

#endif
