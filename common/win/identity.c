#include "common/win/identity.h"

#include <sddl.h>

void *identity_information(Arena *arena, HANDLE token, TOKEN_INFORMATION_CLASS kind)
{
    DWORD size = 0;
    if (!GetTokenInformation(token, kind, NULL, 0, &size) && !size)
        return NULL;
    void *information = arena_alloc(arena, size, 1);
    return GetTokenInformation(token, kind, information, size, &size) ? information : NULL;
}

char *identity_sid_text(Arena *arena, PSID sid)
{
    wchar_t *wide = NULL;
    char *text = sid && ConvertSidToStringSidW(sid, &wide) ? wide_to(arena, wide) : NULL;
    LocalFree(wide);
    return text;
}

char *identity_user(Arena *arena)
{
    const TOKEN_USER *user = identity_information(arena, GetCurrentProcessToken(), TokenUser);
    return user ? identity_sid_text(arena, user->User.Sid) : NULL;
}

PSECURITY_DESCRIPTOR identity_descriptor(Arena *arena, const char *sddl)
{
    PSECURITY_DESCRIPTOR made = NULL;
    ULONG size = 0;
    if (!ConvertStringSecurityDescriptorToSecurityDescriptorW(wide_from(arena, sddl),
                                                              SDDL_REVISION_1, &made, &size))
        return NULL;
    void *copy = arena_copy(arena, made, size);
    LocalFree(made);
    return copy;
}
