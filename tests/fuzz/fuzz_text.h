/* The frame of a fuzzer whose input is text: the file defines fuzz_text. */
#ifndef TESTS_FUZZ_FUZZ_TEXT_H
#define TESTS_FUZZ_FUZZ_TEXT_H

#include "common/error.h"

#include <stdlib.h>
#include <string.h>

static void fuzz_text(Arena *arena, const char *text, Error *error);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void require(bool holds)
{
    if (!holds)
        abort();
}

/* NOLINTNEXTLINE(misc-definitions-in-headers): each fuzzer is a single file. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {0};
    Error error = {0};
    /* On the heap and of the exact size, so that a read past its end is seen. */
    char *text = strndup((const char *)data, size);
    require(text);
    fuzz_text(&arena, text, &error);
    require(!strchr(error_text(&error), '\x1b'));
    free(text);
    error_free(&error);
    arena_free(&arena);
    return 0;
}

#endif
