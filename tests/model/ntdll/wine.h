/* The headers of the Unix half of Wine's ntdll, which the model joins as it does the server. The
 * table of system calls lies in a file of its own, so each call can be wrapped. */
#pragma once

#include "config.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "ntstatus.h"
#define WIN32_NO_STATUS
#include "windef.h"
#include "winternl.h"

#include "unix/unix_private.h"
#include "wine/server.h"
#include "winioctl.h"

#include "call.h"

#define WRAP(name) extern __typeof__(name) __wrap_##name, __real_##name

NTSTATUS model_call(Call call, const void *input, size_t input_size, void *output,
                    size_t output_size);

/* Whether a handle has any of these rights. */
bool handle_allows(HANDLE handle, ACCESS_MASK rights);

/* Ends a system call that reports through `io` as well. */
static inline NTSTATUS finish_io(IO_STATUS_BLOCK *io, NTSTATUS status, size_t information)
{
    *(NTSTATUS *)io = status;
    io->Information = information;
    return status;
}
