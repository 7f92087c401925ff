/* Calls sandbox/acl/win/grants.h for tests/blackbox/support/acl_machine.py: a JSON request on each
 * line of standard input, and a JSON answer on each line of standard output. The requests "get" and
 * "set" do what `wine machine` does, without a new process for each file. */
#include "common/json.h"
#include "common/win/console.h"
#include "common/win/file.h"
#include "common/win/privilege.h"
#include "sandbox/acl/win/grants.h"
#include "sandbox/acl/win/open_folders.h"
#include "sandbox/acl/win/reads.h"
#include "sandbox/acl/win/undo.h"
#include "sandbox/token/token_recipe.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    Arena *arena;
    const cJSON *request;
    cJSON *answer;
    Error *error;
} Call;

/* The runs that are going, by the request's "run". */
static struct {
    Arena arena;
    Grants grants;
} runs[4];
static Arena watching;
static GrantsWatch *watch;

enum { PARTS = OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION };
static _Alignas(DWORD) BYTE packed[128 * 1024];

static const char *text(const cJSON *object, const char *key)
{
    return cJSON_GetStringValue(json_get(object, key));
}

static int number(const cJSON *object, const char *key)
{
    return json_get(object, key) ? json_get(object, key)->valueint : 0;
}

static StrList texts(const Call *call, const char *key)
{
    StrList list = {0};
    const cJSON *item;
    cJSON_ArrayForEach (item, json_get(call->request, key))
        strlist_add(call->arena, &list, item->valuestring);
    return list;
}

static Grantees grantees(const Call *call)
{
    return (Grantees){.user = text(call->request, "user"),
                      .group = text(call->request, "group"),
                      .all_accounts = texts(call, "all_accounts")};
}

static Plan read_plan(const Call *call)
{
    const cJSON *request = call->request, *item;
    Plan plan = {.workspace = text(request, "workspace"),
                 .read_only = cJSON_IsTrue(json_get(request, "read_only")),
                 .allow_git = cJSON_IsTrue(json_get(request, "allow_git")),
                 .deny_read = texts(call, "deny_read"),
                 .temp = text(request, "temp"),
                 .state = text(request, "state")};
    cJSON_ArrayForEach (item, json_get(request, "roots"))
        *ARENA_PUSH(call->arena, &plan.roots) =
            (PlanRoot){.path = text(item, "path"), .kind = (RootKind)number(item, "kind")};
    cJSON_ArrayForEach (item, json_get(request, "protected"))
        *ARENA_PUSH(call->arena, &plan.protected_paths) =
            (PlanProtected){.path = text(item, "path"),
                            .kind = (ProtectedKind)number(item, "kind"),
                            .is_folder = !text(item, "filler"),
                            .filler = text(item, "filler")};
    return plan;
}

static bool apply(const Call *call)
{
    Plan plan = read_plan(call);
    int run = number(call->request, "run");
    if (!grants_apply(&runs[run].arena, &plan, grantees(call), &runs[run].grants, call->error))
        return false;
    TokenBasis source = {.dedicated = grantees(call).group != NULL,
                         .user = text(call->request, "account"),
                         .logon = text(call->request, "logon"),
                         .synthetic = runs[run].grants.sids};
    TokenRecipe recipe = token_recipe(call->arena, &source);
    cJSON_AddItemToObject(call->answer, "sids", json_from_texts(source.synthetic));
    cJSON_AddItemToObject(call->answer, "restricting", json_from_texts(recipe.restricting));
    cJSON_AddItemToObject(call->answer, "deny_only", json_from_texts(recipe.deny_only));
    return true;
}

static bool release(const Call *call)
{
    int run = number(call->request, "run");
    grants_release(&runs[run].grants);
    arena_free(&runs[run].arena);
    return true;
}

static bool describe(const Call *call)
{
    Plan plan = read_plan(call);
    StrList changes = {0};
    bool done = grants_describe(call->arena, &plan, grantees(call), &changes, call->error);
    cJSON_AddItemToObject(call->answer, "changes", json_from_texts(changes));
    return done;
}

static bool allow_reads(const Call *call)
{
    return reads_allow_profile(text(call->request, "state"), grantees(call).user,
                               grantees(call).group, text(call->request, "profile"),
                               texts(call, "shared"), call->error);
}

static bool undo(const Call *call)
{
    return undo_all(text(call->request, "state"), call->error);
}

static bool start_watching(const Call *call)
{
    watch = grants_watch(&watching, texts(call, "places"));
    return true;
}

static bool repair(const Call *call)
{
    return grants_repair(call->arena, watch, text(call->request, "account"), call->error);
}

static bool find_open(const Call *call)
{
    StrList found = {0};
    StrList paths = texts(call, "places");
    SearchPlaces places = {0};
    for (size_t i = 0; i < paths.count; i++)
        *ARENA_PUSH(call->arena, &places) =
            (SearchPlace){paths.items[i], (unsigned)number(call->request, "depth")};
    bool whole =
        open_folders_find(call->arena, places, NULL, number(call->request, "seconds"), &found);
    cJSON_AddItemToObject(call->answer, "found", json_from_texts(found));
    cJSON_AddBoolToObject(call->answer, "whole", whole);
    return true;
}

/* From here on, no descriptor keeps this process from "get" and "set". */
static bool borrow_privileges(const Call *call)
{
    (void)call;
    return privilege_borrow(PRIVILEGE_BACKUP) && privilege_borrow(PRIVILEGE_RESTORE);
}

/* The prefix keeps a name's trailing dots and spaces. */
static HANDLE open_itself(const Call *call, const char *path, DWORD access)
{
    return file_open(str_format(call->arena, "\\\\?\\%s", path), access, OPEN_EXISTING,
                     FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT);
}

/* Descriptors travel in the self-relative form, in hexadecimal. */
static bool get(const Call *call)
{
    StrList paths = texts(call, "paths"), found = {0};
    for (size_t i = 0; i < paths.count; i++) {
        HANDLE file = open_itself(call, paths.items[i], READ_CONTROL);
        DWORD size = 0;
        bool done = (file && GetKernelObjectSecurity(file, PARTS, packed, sizeof packed, &size)) ||
                    system_error(call->error, "get", paths.items[i]);
        system_close(&file);
        if (!done)
            return false;
        strlist_add(call->arena, &found, str_hex(call->arena, packed, size));
    }
    cJSON_AddItemToObject(call->answer, "descriptors", json_from_texts(found));
    return true;
}

static bool set(const Call *call)
{
    const char *path = text(call->request, "path"), *hex = text(call->request, "descriptor");
    for (size_t i = 0; hex[2 * i]; i++)
        packed[i] = (BYTE)strtoul((char[]){hex[2 * i], hex[2 * i + 1], 0}, NULL, 16);
    /* Without this request, the mark of automatic inheritance would be dropped. */
    ((SECURITY_DESCRIPTOR_RELATIVE *)packed)->Control |= SE_DACL_AUTO_INHERIT_REQ;
    HANDLE file = open_itself(call, path, WRITE_DAC | WRITE_OWNER);
    bool done = (file && SetKernelObjectSecurity(file, PARTS, packed)) ||
                system_error(call->error, "set", path);
    system_close(&file);
    return done;
}

static const struct {
    const char *name;
    bool (*run)(const Call *call);
} operations[] = {{"apply", apply},
                  {"release", release},
                  {"describe", describe},
                  {"allow_reads", allow_reads},
                  {"undo", undo},
                  {"watch", start_watching},
                  {"repair", repair},
                  {"find_open", find_open},
                  {"get", get},
                  {"set", set},
                  {"borrow_privileges", borrow_privileges}};

/* An administrator's new files would belong to the group. As the user's they are the worse case,
 * because an unelevated command is then their owner. */
static bool own_new_files(void)
{
    struct {
        TOKEN_USER head;
        BYTE sid[SECURITY_MAX_SID_SIZE];
    } user;
    HANDLE token = NULL;
    bool done = OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY | TOKEN_ADJUST_DEFAULT, &token) &&
                GetTokenInformation(token, TokenUser, &user, sizeof user, &(DWORD){0}) &&
                SetTokenInformation(token, TokenOwner, &(TOKEN_OWNER){user.head.User.Sid},
                                    sizeof(TOKEN_OWNER));
    system_close(&token);
    return done;
}

int wmain(void);
int wmain(void)
{
    static char line[2 * sizeof packed];
    if (!own_new_files())
        return EXIT_FAILURE;
    while (fgets(line, sizeof line, stdin)) {
        Arena arena = {0};
        Error error = {0};
        cJSON *request = cJSON_Parse(line);
        Call call = {&arena, request, cJSON_CreateObject(), &error};
        for (size_t i = 0; i < COUNT_OF(operations); i++)
            if (str_equal(operations[i].name, text(request, "op")) && !operations[i].run(&call))
                json_add_text(call.answer, "error", error_text(&error));
        console_out("%s\n", json_finish(&arena, call.answer, false));
        cJSON_Delete(request);
        error_free(&error);
        arena_free(&arena);
    }
    return 0;
}
