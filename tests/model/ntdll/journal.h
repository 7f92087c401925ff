/* The change journal, and the ids by which it names files. */
#pragma once

#include "ntdll/wine.h"

/* FSCTL_QUERY_USN_JOURNAL or FSCTL_READ_UNPRIVILEGED_USN_JOURNAL. */
NTSTATUS journal_ask(HANDLE folder, IO_STATUS_BLOCK *io, ULONG code, const void *input,
                     ULONG input_size, void *output, ULONG size);

/* Wine gives an inode's number as the id. These two mend its answers, about an open file and about
 * the entries of a listing. */
void journal_mend_id(HANDLE file, void *answer, FILE_INFORMATION_CLASS class);
void journal_mend_listing(HANDLE folder, void *answer, size_t size, FILE_INFORMATION_CLASS class);

/* For FILE_OPEN_BY_FILE_ID: the number by which Wine finds a file, and whether it found that one.
 */
uint64_t journal_inode_in(uint64_t id);
bool journal_has_id(HANDLE file, uint64_t id);
