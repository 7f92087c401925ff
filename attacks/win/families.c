#include "attacks/win/families.h"

Catalogue families_catalogue(Arena *arena)
{
    Catalogue catalogue = {.arena = arena};
#define LISTED(name) name(&catalogue);
#include "families.list"
    catalogue_sort(&catalogue);
    return catalogue;
}
