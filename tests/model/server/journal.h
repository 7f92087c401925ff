/* The change journal of each volume: its records, and the answers to those who read it. */
#pragma once

#include "server/wine.h"

typedef enum { VOLUME_C, VOLUME_Z, VOLUME_COUNT } Volume;

/* A folder, as a record names it. */
typedef struct {
    uint64_t id;
    Volume volume;
} Parent;

/* USN_REASON_*, which Wine's headers lack. */
enum {
    REASON_CREATE = 0x100,
    REASON_DELETE = 0x200,
    REASON_SECURITY = 0x800,
    REASON_OLD_NAME = 0x1000,
    REASON_NEW_NAME = 0x2000,
    REASON_HARD_LINK = 0x10000,
    REASON_REPARSE_POINT = 0x100000,
};
#define REASON_CLOSE 0x80000000U

/* `path` is a resolved one. */
Volume journal_volume_of(const char *path);

void journal_write(uint64_t file, Parent parent, uint32_t reasons, uint32_t attributes);

/* Says that changes were missed: each journal loses its records and gets a new id. */
void journal_restamp(void);

/* Each of these sets the request's reply, or its status. */
void journal_query(Volume volume);
void journal_read(Volume volume, const JournalRead *asked);
void journal_control(Volume volume, JournalAction action);
