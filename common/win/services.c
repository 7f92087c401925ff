/* MinGW's libraries lack these services' GUIDs: this has the headers define them. */
#define INITGUID
#include "common/win/services.h"

#include "common/cmdline.h"

enum { WAKE_SECONDS = 5, POLL_MILLISECONDS = 5 };

void services_wake(const wchar_t *name)
{
    SC_HANDLE manager = OpenSCManagerW(NULL, NULL, SC_MANAGER_CONNECT);
    SC_HANDLE service =
        manager ? OpenServiceW(manager, name, SERVICE_START | SERVICE_QUERY_STATUS) : NULL;
    SERVICE_STATUS status;
    double end = system_seconds() + WAKE_SECONDS;
    if (service && StartServiceW(service, 0, NULL))
        while (QueryServiceStatus(service, &status) &&
               status.dwCurrentState == SERVICE_START_PENDING && system_seconds() < end)
            Sleep(POLL_MILLISECONDS);
    if (service)
        CloseServiceHandle(service);
    if (manager)
        CloseServiceHandle(manager);
}

HRESULT services_task_folder(ITaskFolder **folder)
{
    Arena scratch = {0};
    const VARIANT empty = {0};
    ITaskService *service = NULL;
    HRESULT result =
        com_create(&CLSID_TaskScheduler, CLSCTX_INPROC_SERVER, &IID_ITaskService, &service);
    if (SUCCEEDED(result))
        result = ITaskService_Connect(service, empty, empty, empty, empty);
    if (SUCCEEDED(result))
        result = ITaskService_GetFolder(service, com_text(&scratch, "\\"), folder);
    com_release(service);
    arena_free(&scratch);
    return result;
}

static const char *as_xml(Arena *arena, const char *text)
{
    return str_replace(arena, str_replace(arena, text, "&", "&amp;"), "<", "&lt;");
}

HRESULT services_add_task(ITaskFolder *folder, const char *name, StrList command,
                          IRegisteredTask **task)
{
    Arena scratch = {0};
    const VARIANT empty = {0};
    const char *program = cmdline_join(&scratch, (StrList){command.items, 1});
    const char *arguments = cmdline_join(&scratch, (StrList){command.items + 1, command.count - 1});
    /* By default a task runs at low priority, and not at all on battery. */
    const char *definition = str_format(
        &scratch,
        "<Task version=\"1.2\" xmlns=\"http://schemas.microsoft.com/windows/2004/02/mit/task\">"
        "<Settings><DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>"
        "<Priority>5</Priority></Settings>"
        "<Actions><Exec><Command>%s</Command><Arguments>%s</Arguments></Exec></Actions></Task>",
        as_xml(&scratch, program), as_xml(&scratch, arguments));
    HRESULT result = ITaskFolder_RegisterTask(folder, com_text(&scratch, name),
                                              com_text(&scratch, definition), TASK_CREATE, empty,
                                              empty, TASK_LOGON_INTERACTIVE_TOKEN, empty, task);
    arena_free(&scratch);
    return result;
}

HRESULT services_transfer_manager(IBackgroundCopyManager **manager)
{
    return com_create(&CLSID_BackgroundCopyManager, CLSCTX_LOCAL_SERVER,
                      &IID_IBackgroundCopyManager, manager);
}
