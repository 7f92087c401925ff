/* An environment as a list of "NAME=value". Names are compared without case, as Windows does. */
#ifndef COMMON_ENV_H
#define COMMON_ENV_H

#include "common/str.h"

/* The name in "NAME=value". A leading '=' belongs to it, as in cmd's "=C:". */
char *env_name(Arena *arena, const char *entry);
/* NULL if it is not set. */
const char *env_get(StrList env, const char *name);
/* Replaces every spelling of the name; a NULL value unsets it. Copies of `env` stay as they were.
 */
void env_set(Arena *arena, StrList *env, const char *name, const char *value);

#endif
