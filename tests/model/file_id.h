/* A file's id, which NTFS also calls its reference number. Linux reuses an inode's number at once,
 * so the upper bits tell one use from the next, as NTFS's sequence number does. */
#pragma once

#include <fcntl.h>
#include <stdint.h>
#include <sys/stat.h>

enum { INODE_BITS = 40 };

/* Follows no link. An empty `path` means `folder` itself, which may then be any open file. */
static inline uint64_t file_id(int folder, const char *path, uint64_t inode)
{
    union {
        struct file_handle head;
        unsigned char room[sizeof(struct file_handle) + MAX_HANDLE_SZ];
    } handle = {.head.handle_bytes = MAX_HANDLE_SZ};
    const uint64_t mixer = 0x9E3779B97F4A7C15;
    uint64_t use = 0;
    struct statx facts;
    /* A handle holds the inode's generation. The time of birth is coarser, but more widely kept. */
    if (name_to_handle_at(folder, path, &handle.head, &(int){0}, AT_EMPTY_PATH) == 0)
        for (size_t i = 0; i < handle.head.handle_bytes; i++)
            use = (use + handle.room[sizeof handle.head + i]) * mixer;
    else if (statx(folder, path, AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW, STATX_BTIME, &facts) == 0)
        use = ((uint64_t)facts.stx_btime.tv_sec << 32 | facts.stx_btime.tv_nsec) * mixer;
    return inode ^ (use >> INODE_BITS << INODE_BITS);
}
