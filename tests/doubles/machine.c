#include "tests/doubles/machine.h"

#include "common/path.h"
#include "common/win/file.h"
#include "common/win/process.h"

#include <stdlib.h>
#include <string.h>

Arena machine_arena;

cJSON *machine_open(void)
{
    doubles_lock();
    Error absent = {0};
    const char *text = file_read(&machine_arena, doubles_path(&machine_arena, "machine.json"),
                                 1 << 20, NULL, &absent);
    error_free(&absent);
    cJSON *machine = cJSON_Parse(text ? text : "{}");
    if (!machine)
        abort();
    return machine;
}

DWORD machine_close(cJSON *machine, bool changed, DWORD result)
{
    Error error = {0};
    const char *text = json_finish(&machine_arena, machine, true);
    if (changed &&
        !file_write(doubles_path(&machine_arena, "machine.json"), text, strlen(text), &error))
        abort();
    doubles_unlock();
    return result;
}

cJSON *machine_object(cJSON *parent, const char *name)
{
    cJSON *member = cJSON_GetObjectItem(parent, name);
    return member ? member : cJSON_AddObjectToObject(parent, name);
}

void machine_put(cJSON *object, const char *name, cJSON *value)
{
    cJSON_DeleteItemFromObject(object, name);
    cJSON_AddItemToObject(object, name, value);
}

char *machine_text(const cJSON *object, const char *name)
{
    const char *text = cJSON_GetStringValue(json_get(object, name));
    return str_copy(&machine_arena, text ? text : "");
}

DWORD machine_number(const cJSON *object, const char *name)
{
    const cJSON *node = json_get(object, name);
    return cJSON_IsNumber(node) ? (DWORD)(int64_t)node->valuedouble : 0;
}

bool machine_lists(const cJSON *array, const char *text)
{
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, array)
        if (str_equal(item->valuestring, text))
            return true;
    return false;
}

char *machine_narrow(const wchar_t *text)
{
    return wide_to(&machine_arena, text ? text : L"");
}

wchar_t *machine_wide(const char *text)
{
    return wide_from(&machine_arena, text);
}

bool machine_is_administrator(void)
{
    return !process_variable(&machine_arena, "SBX_DOUBLES_STANDARD") &&
           !process_variable(&machine_arena, "SBX_DOUBLES_ACCOUNT");
}

/* Wine sets these from its registry when a Linux program starts a Windows one. */
__attribute__((constructor)) static void use_own_folders(void)
{
    static const char *const folders[][2] = {{"ProgramData", "ProgramData"},
                                             {"USERPROFILE", "Profile"},
                                             {"LOCALAPPDATA", "Profile\\AppData\\Local"}};
    const char *machine = process_variable(&machine_arena, "SBX_DOUBLES");
    for (size_t i = 0; machine && i < COUNT_OF(folders); i++) {
        const char *folder = path_join(&machine_arena, machine, folders[i][1]);
        if (file_is_folder(folder))
            SetEnvironmentVariableW(machine_wide(folders[i][0]), machine_wide(folder));
    }
}
