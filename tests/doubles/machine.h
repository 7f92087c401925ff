/* The simulated machine's accounts, rules and filters, in machine.json, and who this process is.
 *
 *   SBX_DOUBLES_STANDARD  if set, the user is no administrator until User Account Control says so
 *   SBX_DOUBLES_ACCOUNT   set by the logon double: the account that this process runs as
 *
 * The folders `ProgramData` and `Profile` in the machine's folder, if there, replace Wine's. */
#ifndef TESTS_DOUBLES_MACHINE_H
#define TESTS_DOUBLES_MACHINE_H

#include "common/json.h"
#include "tests/doubles/doubles.h"

/* For what doubles hand out. It is never freed: these processes are short. Main thread only. */
extern Arena machine_arena;

/* Takes the lock and reads the file. Every open is followed by one machine_close. */
cJSON *machine_open(void);
/* Saves if `changed`, releases the lock, and gives back `result`. */
DWORD machine_close(cJSON *machine, bool changed, DWORD result);

/* The member `name` of `parent`, which is made if need be. */
cJSON *machine_object(cJSON *parent, const char *name);
/* Replaces the member, or adds it. */
void machine_put(cJSON *object, const char *name, cJSON *value);
/* "" and 0 where there is none. The text is a copy. */
char *machine_text(const cJSON *object, const char *name);
DWORD machine_number(const cJSON *object, const char *name);
bool machine_lists(const cJSON *array, const char *text);

char *machine_narrow(const wchar_t *text);
wchar_t *machine_wide(const char *text);

bool machine_is_administrator(void);

/* What a logon with these would fail with, or 0. */
DWORD machine_logon(const wchar_t *name, const wchar_t *domain, const wchar_t *password);

/* The two passes of an access check, for the calling thread: whether its token gets a write right
 * that `allowed` have and `denied` lack. */
bool machine_thread_passes(StrList allowed, StrList denied);

#endif
