/* Each call here goes to the system unless a test has chosen it to fail, lie or end the process.
 * On x64 every argument is one word, so one wrapper fits all of their signatures. */
#include "tests/doubles/doubles.h"

#define WORDS                                                                                      \
    uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e, uintptr_t f, uintptr_t g,     \
        uintptr_t h, uintptr_t i, uintptr_t j, uintptr_t k
#define PASS a, b, c, d, e, f, g, h, i, j, k

/* What a function returns when it fails, and when it succeeds. */
typedef struct {
    uintptr_t failure, success;
} Returns;

static const Returns flag = {FALSE, TRUE}, code = {ERROR_IO_DEVICE, 0};
static const Returns result = {0x80070000 | ERROR_IO_DEVICE, 0};

/* False if the call is to be made. A call that hands something back cannot lie: it would crash. */
static bool is_fated(const char *name, Returns returns, uintptr_t *returned)
{
    DWORD earlier = GetLastError();
    CallFate fate = doubles_call(name, "");
    *returned = fate == CALL_LIES ? returns.success : returns.failure;
    SetLastError(fate == CALL_FAILS ? ERROR_IO_DEVICE : earlier);
    return fate != CALL_WORKS;
}

#define WRAP(name, returns, first)                                                                 \
    uintptr_t __wrap_##name(WORDS);                                                                \
    extern uintptr_t (*__real___imp_##name)(WORDS);                                                \
    uintptr_t (*__wrap___imp_##name)(WORDS) = __wrap_##name;                                       \
    uintptr_t __wrap_##name(WORDS)                                                                 \
    {                                                                                              \
        uintptr_t returned = 0;                                                                    \
        first;                                                                                     \
        return is_fated(#name, returns, &returned) ? returned : __real___imp_##name(PASS);         \
    }
#define FAULT(name, returns) WRAP(name, returns, (void)0)

FAULT(NetUserAdd, code)
FAULT(NetUserDel, code)
FAULT(NetUserGetInfo, code)
FAULT(NetUserSetInfo, code)
FAULT(NetLocalGroupAdd, code)
FAULT(NetLocalGroupDel, code)
FAULT(NetLocalGroupGetInfo, code)
FAULT(NetLocalGroupAddMembers, code)
FAULT(LookupAccountNameW, flag)
FAULT(LookupAccountSidW, flag)
FAULT(LogonUserW, flag)
FAULT(RegSetKeyValueW, code)
FAULT(RegDeleteKeyValueW, code)
FAULT(CoCreateInstance, result)

FAULT(FwpmEngineOpen0, code)
FAULT(FwpmTransactionBegin0, code)
FAULT(FwpmTransactionCommit0, code)
FAULT(FwpmSubLayerAdd0, code)
FAULT(FwpmSubLayerDeleteByKey0, code)
FAULT(FwpmSubLayerGetByKey0, code)
FAULT(FwpmFilterAdd0, code)
FAULT(FwpmFilterDeleteByKey0, code)
FAULT(FwpmFilterGetByKey0, code)

FAULT(OpenProcessToken, flag)
FAULT(CreateRestrictedToken, flag)
FAULT(SetTokenInformation, flag)
FAULT(ImpersonateLoggedOnUser, flag)
FAULT(RevertToSelf, flag)
FAULT(SetKernelObjectSecurity, flag)
FAULT(GetKernelObjectSecurity, flag)
FAULT(SetInformationJobObject, flag)
FAULT(CreateProcessAsUserW, flag)
FAULT(FlushFileBuffers, flag)
FAULT(connect, ((Returns){(uintptr_t)-1, 0}))
/* The runner gets this process's environment, and with it the variables that steer the faults. */
WRAP(CreateProcessWithLogonW, flag, h = (uintptr_t)GetEnvironmentStringsW())
