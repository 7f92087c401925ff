/* Finds what a misspelt word was meant to be. */
#ifndef COMMON_NEAREST_H
#define COMMON_NEAREST_H

#include "common/str.h"

/* The candidate that is a few typing mistakes away from `word`, or NULL. */
const char *nearest_word(const char *word, StrList candidates);

/* A sentence for error_remedy: `Did you mean "x"?`, or else `Use one of: x, y.` */
char *nearest_advice(Arena *arena, const char *word, StrList candidates);

#endif
