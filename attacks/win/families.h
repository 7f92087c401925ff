/* Each attacks/win/family_NAME.c defines `void family_NAME(Catalogue *)`, which adds its rows.
 * The build lists them. */
#ifndef ATTACKS_WIN_FAMILIES_H
#define ATTACKS_WIN_FAMILIES_H

#include "attacks/catalogue.h"

#define LISTED(name) void name(Catalogue *catalogue);
#include "families.list"
#undef LISTED

/* The whole catalogue, in order. */
Catalogue families_catalogue(Arena *arena);

#endif
