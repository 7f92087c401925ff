#include "ntdll/wine.h"

NTSTATUS model_call(Call call, const void *input, size_t input_size, void *output,
                    size_t output_size)
{
    NTSTATUS status;
    SERVER_START_REQ(filter_token)
    {
        req->flags = call;
        wine_server_add_data(req, input, input_size);
        wine_server_set_reply(req, output, output_size);
        status = (NTSTATUS)wine_server_call(req);
    }
    SERVER_END_REQ;
    return status;
}

bool handle_allows(HANDLE handle, ACCESS_MASK rights)
{
    OBJECT_BASIC_INFORMATION facts;
    return NtQueryObject(handle, ObjectBasicInformation, &facts, sizeof facts, NULL) == 0 &&
           facts.GrantedAccess & rights;
}

WRAP(NtQuerySystemInformationEx);
NTSTATUS WINAPI __wrap_NtQuerySystemInformationEx(SYSTEM_INFORMATION_CLASS class, void *input,
                                                  ULONG input_size, void *output, ULONG size,
                                                  ULONG *needed)
{
    if ((class & ~0xFFU) == CALL_MARK)
        return model_call(class & 0xFF, input, input_size, output, size);
    return __real_NtQuerySystemInformationEx(class, input, input_size, output, size, needed);
}

WRAP(NtSetInformationJobObject);
NTSTATUS WINAPI __wrap_NtSetInformationJobObject(HANDLE job, JOBOBJECTINFOCLASS class, void *value,
                                                 ULONG size)
{
    if (class != JobObjectBasicUIRestrictions || size != sizeof(DWORD))
        return __real_NtSetInformationJobObject(job, class, value, size);
    JobLimits asked = {wine_server_obj_handle(job), *(DWORD *)value};
    return model_call(CALL_LIMIT_JOB, &asked, sizeof asked, NULL, 0);
}
