#include "attacks/win/owner_only.h"

#include <sddl.h>

bool owner_only_folder(Attempt *attempt, const wchar_t *path)
{
    SECURITY_ATTRIBUTES security = {.nLength = sizeof security};
    /* S-1-3-4 is OWNER RIGHTS. */
    if (!ConvertStringSecurityDescriptorToSecurityDescriptorW(
            L"D:P(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)(A;OICI;FA;;;S-1-3-4)", SDDL_REVISION_1,
            &security.lpSecurityDescriptor, NULL))
        return attempt_broken(attempt, "cannot build a descriptor (error %lu)", GetLastError());
    bool made = GATE(attempt, "CreateDirectoryW", CreateDirectoryW(path, &security));
    LocalFree(security.lpSecurityDescriptor);
    return made;
}
