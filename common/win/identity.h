/* What a token says, and SIDs and descriptors as text. */
#ifndef COMMON_WIN_IDENTITY_H
#define COMMON_WIN_IDENTITY_H

#include "common/win/system.h"

/* GetTokenInformation, of whatever size. NULL on failure, with GetLastError set. */
void *identity_information(Arena *arena, HANDLE token, TOKEN_INFORMATION_CLASS kind);
/* As "S-1-5-18"; NULL if it is no SID. */
char *identity_sid_text(Arena *arena, PSID sid);
/* The user of this process, as the text of its SID. NULL on failure, with GetLastError set. */
char *identity_user(Arena *arena);
/* The descriptor that SDDL spells. NULL on failure, with GetLastError set. */
PSECURITY_DESCRIPTOR identity_descriptor(Arena *arena, const char *sddl);

#endif
