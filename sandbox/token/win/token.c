#include "sandbox/token/win/token.h"

#include "sandbox/token/win/security.h"

#define OWN_TOKEN "this process's token"
#define NEW_TOKEN "the command's token"

static void *query(Arena *arena, HANDLE token, TOKEN_INFORMATION_CLASS kind, const char *step,
                   Error *error)
{
    void *data = identity_information(arena, token, kind);
    if (!data)
        system_error(error, step, "a token");
    return data;
}

static void sort_groups(Arena *arena, const TOKEN_GROUPS *groups, TokenFacts *facts)
{
    const SID_AND_ATTRIBUTES *group = groups->Groups;
    for (DWORD i = 0; i < groups->GroupCount; i++, group++) {
        const char *sid = identity_sid_text(arena, group->Sid);
        if ((group->Attributes & SE_GROUP_LOGON_ID) == SE_GROUP_LOGON_ID)
            strlist_add(arena, &facts->logons, sid);
        if (group->Attributes & SE_GROUP_ENABLED &&
            !(group->Attributes & SE_GROUP_USE_FOR_DENY_ONLY))
            strlist_add(arena, &facts->granting, sid);
    }
}

static bool read_identity(Arena *arena, HANDLE token, TokenFacts *facts, Error *error)
{
    *facts = (TokenFacts){0};
    const TOKEN_USER *user = query(arena, token, TokenUser, "read the user of", error);
    const TOKEN_GROUPS *groups =
        user ? query(arena, token, TokenGroups, "read the groups of", error) : NULL;
    const TOKEN_MANDATORY_LABEL *label =
        groups ? query(arena, token, TokenIntegrityLevel, "read the integrity level of", error)
               : NULL;
    if (!label)
        return false;
    facts->user = identity_sid_text(arena, user->User.Sid);
    facts->integrity = *GetSidSubAuthority(label->Label.Sid, 0);
    sort_groups(arena, groups, facts);
    return true;
}

/* By number: asking the system for a privilege's name is a round trip to another process. */
static const char *privilege_name(Arena *arena, LUID privilege)
{
    enum { CHANGE_NOTIFY = 23 };
    return privilege.LowPart == CHANGE_NOTIFY && !privilege.HighPart
               ? "SeChangeNotifyPrivilege"
               : str_format(arena, "number %lu", privilege.LowPart);
}

static bool read_restrictions(Arena *arena, HANDLE token, TokenFacts *facts, Error *error)
{
    const TOKEN_GROUPS *restricting =
        query(arena, token, TokenRestrictedSids, "read back the restricting SIDs of", error);
    const TOKEN_PRIVILEGES *privileges =
        restricting ? query(arena, token, TokenPrivileges, "read the privileges of", error) : NULL;
    const TOKEN_DEFAULT_DACL *defaults =
        privileges ? query(arena, token, TokenDefaultDacl, "read the default DACL of", error)
                   : NULL;
    if (!defaults)
        return false;
    const SID_AND_ATTRIBUTES *sids = restricting->Groups;
    for (DWORD i = 0; i < restricting->GroupCount; i++)
        strlist_add(arena, &facts->restricting, identity_sid_text(arena, sids[i].Sid));
    const LUID_AND_ATTRIBUTES *held = privileges->Privileges;
    for (DWORD i = 0; i < privileges->PrivilegeCount; i++)
        strlist_add(arena, &facts->privileges, privilege_name(arena, held[i].Luid));
    facts->default_grantees = security_grantees(arena, defaults->DefaultDacl, SECURITY_ANY_RIGHT);
    return true;
}

static HANDLE open_own(DWORD access, Error *error)
{
    HANDLE token = NULL;
    if (OpenProcessToken(GetCurrentProcess(), access, &token))
        return token;
    system_error(error, "open", OWN_TOKEN);
    return NULL;
}

bool token_own_facts(Arena *arena, TokenFacts *facts, Error *error)
{
    HANDLE token = open_own(TOKEN_QUERY, error);
    bool read = token && read_identity(arena, token, facts, error);
    system_close(&token);
    return read;
}

static SID_AND_ATTRIBUTES *sid_array(Arena *arena, StrList sids)
{
    /* The attributes must be zero. */
    SID_AND_ATTRIBUTES *array = ARENA_NEW(arena, SID_AND_ATTRIBUTES, sids.count);
    for (size_t i = 0; i < sids.count; i++)
        array[i].Sid = security_sid(arena, sids.items[i]);
    return array;
}

static bool set_default(Arena *arena, HANDLE token, const char *name, const char *sddl,
                        Error *error)
{
    PSECURITY_DESCRIPTOR descriptor = security_parse(arena, sddl, error);
    if (!descriptor)
        return false;
    TOKEN_DEFAULT_DACL defaults = {security_dacl(descriptor)};
    return SetTokenInformation(token, TokenDefaultDacl, &defaults, sizeof defaults) ||
           system_error(error, "set the default DACL of", name);
}

/* LUA_TOKEN takes away an administrator's groups, and not the high integrity level. */
static bool lower_integrity(Arena *arena, HANDLE token, Error *error)
{
    PSID medium = security_sid(arena, str_format(arena, "S-1-16-%d", TOKEN_RECIPE_INTEGRITY));
    TOKEN_MANDATORY_LABEL label = {{medium, SE_GROUP_INTEGRITY}};
    return SetTokenInformation(token, TokenIntegrityLevel, &label,
                               (DWORD)sizeof label + GetLengthSid(medium)) ||
           system_error(error, "lower the integrity level of", NEW_TOKEN);
}

static bool follow_recipe(Arena *arena, HANDLE own, const TokenFacts *before,
                          const TokenRecipe *recipe, HANDLE *token, Error *error)
{
    if (!CreateRestrictedToken(own, TOKEN_RECIPE_FLAGS, (DWORD)recipe->deny_only.count,
                               sid_array(arena, recipe->deny_only), 0, NULL,
                               (DWORD)recipe->restricting.count,
                               sid_array(arena, recipe->restricting), token))
        return system_error(error, "make", NEW_TOKEN);
    /* A token is an object too, and the command must be able to open its own. */
    const char *sddl =
        str_format(arena, "D:%s", security_allow(arena, "GA", recipe->default_grantees));
    if (!set_default(arena, *token, NEW_TOKEN, sddl, error) ||
        !security_set(arena, *token, NEW_TOKEN, sddl, error) ||
        (before->integrity > TOKEN_RECIPE_INTEGRITY && !lower_integrity(arena, *token, error)))
        return false;

    TokenFacts after;
    return (read_identity(arena, *token, &after, error) &&
            read_restrictions(arena, *token, &after, error) &&
            token_recipe_verify(recipe, &after, error)) ||
           error_remedy(error, "This back end needs a system that enforces restricted tokens, and "
                               "a caller whose own token is not restricted.");
}

static bool restrict_own(Arena *arena, HANDLE own, TokenBasis source, HANDLE *token, Error *error)
{
    TokenFacts before;
    if (!read_identity(arena, own, &before, error))
        return false;
    if (!before.logons.count) {
        error_set(error, "restrict", OWN_TOKEN, "it has no logon SID");
        return error_remedy(error, "Run sbx as a user, not as LocalSystem.");
    }
    source.user = before.user;
    source.logon = before.logons.items[0];
    source.other_logons = (StrList){before.logons.items + 1, before.logons.count - 1};
    TokenRecipe recipe = token_recipe(arena, &source);
    return follow_recipe(arena, own, &before, &recipe, token, error);
}

HANDLE token_restrict(Arena *arena, bool dedicated, StrList synthetic, Error *error)
{
    /* The new handle gets the rights of this one. */
    HANDLE own = open_own(TOKEN_QUERY | TOKEN_DUPLICATE | TOKEN_ASSIGN_PRIMARY |
                              TOKEN_ADJUST_DEFAULT | READ_CONTROL | WRITE_DAC,
                          error);
    HANDLE token = NULL;
    TokenBasis source = {.dedicated = dedicated, .synthetic = synthetic};
    if (own && !restrict_own(arena, own, source, &token, error))
        system_close(&token);
    system_close(&own);
    return token;
}

HANDLE token_weaken(Arena *arena, HANDLE token, bool groups_too)
{
    TokenFacts facts;
    HANDLE weaker = NULL;
    if (!read_identity(arena, token, &facts, error_ignored()))
        return NULL;
    StrList sids = groups_too ? facts.granting : (StrList){0};
    strlist_add(arena, &sids, facts.user);
    return CreateRestrictedToken(token, 0, (DWORD)sids.count, sid_array(arena, sids), 0, NULL, 0,
                                 NULL, &weaker)
               ? weaker
               : NULL;
}

bool token_check_system(Arena *arena, Error *error)
{
    /* Once is enough, and a failure stands. */
    static bool tried, made;
    static Error failure;
    HANDLE token = tried ? NULL : token_restrict(arena, false, (StrList){0}, &failure);
    tried = true;
    made |= token != NULL;
    system_close(&token);
    if (!made)
        error_copy(error, &failure);
    return made;
}

bool token_set_own_default(Arena *arena, const char *sddl, Error *error)
{
    HANDLE own = open_own(TOKEN_QUERY | TOKEN_ADJUST_DEFAULT, error);
    const TOKEN_DEFAULT_DACL *now =
        own && set_default(arena, own, OWN_TOKEN, sddl, error)
            ? query(arena, own, TokenDefaultDacl, "read the default DACL of", error)
            : NULL;
    bool set = now && security_verify_dacl(arena, now->DefaultDacl, "what this process makes", sddl,
                                           error);
    system_close(&own);
    return set;
}
