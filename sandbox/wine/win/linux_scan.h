/* Lists folders. What a scan finds is remembered by the folder's change time, which no command can
 * set: a warm run makes one system call for each folder, and none for a file. */
#ifndef SANDBOX_WINE_WIN_LINUX_SCAN_H
#define SANDBOX_WINE_WIN_LINUX_SCAN_H

#include "sandbox/plan/disk.h"
#include "sandbox/wine/abi.h"

/* As in Disk. `memory` is a file that no command can write. */
bool linux_scan_list(Arena *arena, const char *folder, DiskEntries *entries);
bool linux_scan(Arena *arena, const char *folder, DiskEntries *entries);
void linux_scan_recall(const char *memory);
/* Writes what has been scanned so far to that file. Without it a scan is only slower. */
void linux_scan_remember(void);

DiskKind linux_scan_kind(const LinuxStat *stat);
/* As DiskEntry.shared. */
uint64_t linux_scan_number(const LinuxStat *stat);

/* Steps through an open folder, without "." and "..". Starts zeroed, and is large. */
typedef struct {
    int at, size; /* `size` is negative after an error */
    const char *name;
    uint64_t inode;
    DiskKind kind;
    uint64_t block[1 << 12];
} LinuxListing;

bool linux_scan_next(int fd, LinuxListing *listing);

#endif
