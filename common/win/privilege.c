#include "common/win/privilege.h"

#include <stdlib.h>

bool privilege_borrow(Privilege privilege)
{
    HANDLE token = NULL;
    if (!OpenThreadToken(GetCurrentThread(), TOKEN_ADJUST_PRIVILEGES, TRUE, &token)) {
        if (!ImpersonateSelf(SecurityImpersonation))
            return false;
        if (!OpenThreadToken(GetCurrentThread(), TOKEN_ADJUST_PRIVILEGES, TRUE, &token))
            return true;
    }
    TOKEN_PRIVILEGES wanted = {1, {{{.LowPart = privilege}, SE_PRIVILEGE_ENABLED}}};
    AdjustTokenPrivileges(token, FALSE, &wanted, 0, NULL, NULL);
    CloseHandle(token);
    return true;
}

void privilege_return(void)
{
    if (!RevertToSelf())
        abort();
}
