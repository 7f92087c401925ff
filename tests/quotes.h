/* Lets a test write JSON with single quotes. */
#ifndef TESTS_QUOTES_H
#define TESTS_QUOTES_H

#include "tests/test.h"

static inline const char *double_quotes(const char *text)
{
    char *copy = str_copy(&arena, text);
    for (char *at = copy; *at; at++)
        if (*at == '\'')
            *at = '"';
    return copy;
}

#endif
