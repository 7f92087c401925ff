#include "sandbox/win/backend.h"

#include "sandbox/win/wine/backend.h"

static const Backend elevated = {.name = "elevated"};

static const Backend unelevated = {
    .name = "unelevated",
    .no_deny_read = "its token is the user's own, and restricts only writes",
};

const Backend *backend_get(BackendKind kind)
{
    static const Backend *const backends[BACKEND_COUNT] = {
        [BACKEND_ELEVATED] = &elevated,
        [BACKEND_UNELEVATED] = &unelevated,
        [BACKEND_WINE] = &wine_backend,
    };
    return backends[kind];
}
