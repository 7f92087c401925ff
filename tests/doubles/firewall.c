/* Doubles for Windows Firewall's COM objects. A method that sbx does not call is NULL. */
#include "tests/doubles/machine.h"

#include <netfw.h>

typedef struct {
    INetFwRule3 interface_;
    cJSON *properties;
} Rule;

#define FAILURE HRESULT_FROM_WIN32(EPT_S_NOT_REGISTERED)

static ULONG STDMETHODCALLTYPE release(void *self)
{
    (void)self;
    return 0;
}
#define RELEASE(type) (ULONG(STDMETHODCALLTYPE *)(type *)) release

static HRESULT put(INetFwRule3 *self, const char *name, cJSON *value)
{
    CallFate fate = doubles_call("INetFwRule3::put", "%s", name);
    if (fate == CALL_WORKS)
        machine_put(((Rule *)self)->properties, name, value);
    return fate == CALL_FAILS ? E_OUTOFMEMORY : S_OK;
}

static bool may_get(const char *name)
{
    return doubles_call("INetFwRule3::get", "%s", name) != CALL_FAILS;
}

#define NUMBER(name, type)                                                                         \
    static HRESULT STDMETHODCALLTYPE put_##name(INetFwRule3 *self, type value)                     \
    {                                                                                              \
        return put(self, #name, cJSON_CreateNumber(value));                                        \
    }                                                                                              \
    static HRESULT STDMETHODCALLTYPE get_##name(INetFwRule3 *self, __typeof__(type) *value)        \
    {                                                                                              \
        *value = (type)machine_number(((Rule *)self)->properties, #name);                          \
        return may_get(#name) ? S_OK : E_OUTOFMEMORY;                                              \
    }

#define TEXT_OF(name)                                                                              \
    static HRESULT STDMETHODCALLTYPE put_##name(INetFwRule3 *self, BSTR value)                     \
    {                                                                                              \
        return put(self, #name, cJSON_CreateString(machine_narrow(value)));                        \
    }                                                                                              \
    static HRESULT STDMETHODCALLTYPE get_##name(INetFwRule3 *self, BSTR *value)                    \
    {                                                                                              \
        const char *text = machine_text(((Rule *)self)->properties, #name);                        \
        *value = *text ? SysAllocString(machine_wide(text)) : NULL;                                \
        return may_get(#name) ? S_OK : E_OUTOFMEMORY;                                              \
    }

NUMBER(Enabled, VARIANT_BOOL)
NUMBER(Action, NET_FW_ACTION)
NUMBER(Direction, NET_FW_RULE_DIRECTION)
NUMBER(Protocol, LONG)
NUMBER(Profiles, LONG)
TEXT_OF(Name)
TEXT_OF(LocalUserAuthorizedList)
TEXT_OF(RemoteAddresses)
TEXT_OF(LocalAddresses)
TEXT_OF(ApplicationName)

static HRESULT STDMETHODCALLTYPE query_rule(INetFwRule3 *self, REFIID wanted, void **out)
{
    *out = IsEqualIID(wanted, &IID_INetFwRule3) ? self : NULL;
    return *out ? S_OK : E_NOINTERFACE;
}

#define PROPERTY(name) .get_##name = get_##name, .put_##name = put_##name
static INetFwRule3Vtbl rule_methods = {.QueryInterface = query_rule,
                                       .Release = RELEASE(INetFwRule3),
                                       PROPERTY(Enabled),
                                       PROPERTY(Action),
                                       PROPERTY(Direction),
                                       PROPERTY(Protocol),
                                       PROPERTY(Profiles),
                                       PROPERTY(Name),
                                       PROPERTY(LocalUserAuthorizedList),
                                       PROPERTY(RemoteAddresses),
                                       PROPERTY(LocalAddresses),
                                       PROPERTY(ApplicationName)};

static void *make_rule(cJSON *properties)
{
    Rule *rule = ARENA_NEW(&machine_arena, Rule, 1);
    *rule = (Rule){{&rule_methods}, properties};
    return rule;
}

/* An object whose keys, the rules' names, need not be unique. */
static cJSON *rules_of(cJSON *machine)
{
    return machine_object(machine, "rules");
}

/* Adds `added`, or else removes one rule called `name`. */
static HRESULT change_rules(const char *function, const char *name, const cJSON *added)
{
    CallFate fate = doubles_call(function, "%s", name);
    if (fate != CALL_WORKS)
        return fate == CALL_LIES ? S_OK : FAILURE;
    if (!machine_is_administrator())
        return E_ACCESSDENIED;
    if (!*name)
        return E_INVALIDARG;
    cJSON *machine = machine_open();
    if (added)
        cJSON_AddItemToObject(rules_of(machine), name, cJSON_Duplicate(added, true));
    else
        cJSON_DeleteItemFromObject(rules_of(machine), name);
    return (HRESULT)machine_close(machine, true, S_OK);
}

static HRESULT STDMETHODCALLTYPE add_rule(INetFwRules *self, INetFwRule *rule)
{
    (void)self;
    const cJSON *properties = ((Rule *)rule)->properties;
    return change_rules("INetFwRules::Add", machine_text(properties, "Name"), properties);
}

static HRESULT STDMETHODCALLTYPE remove_rule(INetFwRules *self, BSTR name)
{
    (void)self;
    return change_rules("INetFwRules::Remove", machine_narrow(name), NULL);
}

static HRESULT STDMETHODCALLTYPE find_rule(INetFwRules *self, BSTR name, INetFwRule **rule)
{
    (void)self;
    if (doubles_call("INetFwRules::Item", "%s", machine_narrow(name)) == CALL_FAILS)
        return FAILURE;
    cJSON *machine = machine_open();
    const cJSON *found = json_get(rules_of(machine), machine_narrow(name));
    *rule = found ? make_rule(cJSON_Duplicate(found, true)) : NULL;
    machine_close(machine, false, 0);
    return *rule ? S_OK : HRESULT_FROM_WIN32(ERROR_FILE_NOT_FOUND);
}

static HRESULT STDMETHODCALLTYPE get_rules(INetFwPolicy2 *self, INetFwRules **out)
{
    (void)self;
    static INetFwRulesVtbl methods = {
        .Release = RELEASE(INetFwRules), .Add = add_rule, .Remove = remove_rule, .Item = find_rule};
    static INetFwRules rules = {&methods};
    if (doubles_call("INetFwPolicy2::get_Rules", "%s", "") == CALL_FAILS)
        return FAILURE;
    *out = &rules;
    return S_OK;
}

static int com_users;

/* Wine's two are real, and slow. */
DOUBLE(HRESULT, CoInitializeEx, (LPVOID reserved, DWORD model))
{
    (void)model;
    return reserved ? E_INVALIDARG : (com_users++ ? S_FALSE : S_OK);
}

DOUBLE(void, CoUninitialize, (void))
{
    com_users--;
}

DOUBLE(HRESULT, CoCreateInstance,
       (REFCLSID kind, LPUNKNOWN outer, DWORD context, REFIID wanted, LPVOID *out))
{
    static INetFwPolicy2Vtbl methods = {.Release = RELEASE(INetFwPolicy2), .get_Rules = get_rules};
    static INetFwPolicy2 policy = {&methods};
    *out = NULL;
    if (doubles_call("CoCreateInstance", "%08lx", kind->Data1) == CALL_FAILS || outer ||
        !(context & CLSCTX_INPROC_SERVER))
        return REGDB_E_CLASSNOTREG;
    if (com_users <= 0)
        return CO_E_NOTINITIALIZED;
    if (IsEqualCLSID(kind, &CLSID_NetFwPolicy2) && IsEqualIID(wanted, &IID_INetFwPolicy2))
        *out = &policy;
    /* A new rule is disabled, inbound, and allows. */
    if (IsEqualCLSID(kind, &CLSID_NetFwRule) && IsEqualIID(wanted, &IID_INetFwRule3))
        *out = make_rule(cJSON_Parse("{\"Direction\": 1, \"Action\": 1, \"Protocol\": 256, "
                                     "\"LocalAddresses\": \"*\", \"RemoteAddresses\": \"*\"}"));
    return *out ? S_OK : E_NOINTERFACE;
}
