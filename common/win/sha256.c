#include "common/win/sha256.h"

#include "common/win/system.h"

#include <bcrypt.h>

#define BCRYPT(name) SYSTEM_FUNCTION(L"bcrypt.dll", name)

static struct {
    INIT_ONCE once;
    __typeof__(&BCryptHash) hash;
    BCRYPT_ALG_HANDLE algorithm;
} provider;

static BOOL CALLBACK open_provider(INIT_ONCE *once, void *unused, void **result)
{
    (void)once, (void)unused, (void)result;
    provider.hash = BCRYPT(BCryptHash);
    return provider.hash && BCRYPT(BCryptOpenAlgorithmProvider)(
                                &provider.algorithm, BCRYPT_SHA256_ALGORITHM, NULL, 0) >= 0;
}

bool sha256(const void *data, size_t size, unsigned char digest[SHA256_SIZE], Error *error)
{
    if (!InitOnceExecuteOnce(&provider.once, open_provider, NULL, NULL))
        return system_error(error, "load", "SHA-256 from bcrypt.dll");
    const NTSTATUS status =
        provider.hash(provider.algorithm, NULL, 0, (UCHAR *)data, (ULONG)size, digest, SHA256_SIZE);
    return status >= 0 || system_error_code(error, "compute", "a SHA-256 hash", (DWORD)status);
}
