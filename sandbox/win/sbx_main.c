/* sbx.exe: runs a command in a sandbox. */
#include "common/win/console.h"
#include "sandbox/win/backend.h"

int wmain(void);

int wmain(void)
{
    console_err("sbx: no back end can run a command\n");
    return SBX_EXIT_FAILURE;
}
