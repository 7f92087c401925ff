/* What Windows says about itself and this process, and its errors as ours. */
#ifndef COMMON_WIN_SYSTEM_H
#define COMMON_WIN_SYSTEM_H

#include "common/error.h"
#include "common/win/wide.h"

/* Fills `error` from a Win32 code or an HRESULT, and returns false. */
bool system_error_code(Error *error, const char *step, const char *object, DWORD code);
/* The same from GetLastError: call it first thing after the failure. */
bool system_error(Error *error, const char *step, const char *object);
/* For a call that returns its error code: true for 0, and otherwise as above. */
bool system_succeeded(DWORD code, const char *step, const char *object, Error *error);
/* The system's sentence for a code, without its full stop. */
char *system_message(Arena *arena, DWORD code);

/* A function that may be absent, from a system DLL that is loaded on demand; or NULL. Cast the
 * result to the function's type. */
typedef void (*SystemFunction)(void);
SystemFunction system_function(const wchar_t *library, const char *name);
/* The same for one that a header declares, with its declared type. */
#define SYSTEM_FUNCTION(library, name) ((__typeof__(&(name)))system_function(library, #name))

/* Wine's version, or NULL on Windows. */
const char *system_wine_version(void);
/* The final path of this executable. */
char *system_program_path(Arena *arena);
/* The path of a file beside this executable. */
char *system_beside_program(Arena *arena, const char *name);
/* The path of a file in System32. */
char *system_file(Arena *arena, const char *name);
bool system_is_elevated(void);

/* From the system's generator; the process ends if that fails. */
void system_random(void *data, size_t size);
char *system_random_hex(Arena *arena, size_t bytes);
/* Seconds on a clock that never goes back. */
double system_seconds(void);

/* Whether two handles are to one object. */
bool system_same_object(HANDLE a, HANDLE b);
/* Closes a handle that may be NULL or INVALID_HANDLE_VALUE, and sets it to NULL. */
void system_close(HANDLE *handle);

#endif
