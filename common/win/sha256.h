/* SHA-256, by the system's library, which is loaded only when it is needed. */
#ifndef COMMON_WIN_SHA256_H
#define COMMON_WIN_SHA256_H

#include "common/error.h"

enum { SHA256_SIZE = 32 };

/* `size` is under 4 GB. */
bool sha256(const void *data, size_t size, unsigned char digest[SHA256_SIZE], Error *error);

#endif
