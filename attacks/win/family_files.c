#include "attacks/win/families.h"

void family_files(Catalogue *catalogue)
{
    (void)catalogue;
}
