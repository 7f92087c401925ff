/* Doubles inject faults. Each stands between a program and one Windows function, and passes the
 * call on unless a test has chosen it. The linker puts them into test builds of the three sandbox
 * programs and of grants_main.c, in build/tests/doubles, which run on the model of
 * docs/enforcing.md. They are never shipped.
 *
 * Variables steer them, and pass from one of the programs to the next:
 *   SBX_DOUBLES       the folder for the count and the log of calls; required
 *   SBX_DOUBLES_FAIL  a number: that call fails. A function's name: each call of it fails.
 *   SBX_DOUBLES_DIE   likewise, but the process is ended before the call, with DOUBLES_DIED
 *   SBX_DOUBLES_LIE   likewise, but the call reports success and does nothing, as under Wine
 *
 * Calls are numbered from 1 across processes, and logged in calls.log as
 * "NUMBER<tab>PROGRAM<tab>FUNCTION<tab>DETAIL". Delete that file and `count` to start again. */
#ifndef TESTS_DOUBLES_DOUBLES_H
#define TESTS_DOUBLES_DOUBLES_H

#include "common/win/system.h"

/* Defines the double of a function, and so adds it to the linker's --wrap list:
 *     DOUBLE(BOOL, RevertToSelf, (void)) { ... }
 * Every call of that name then reaches the double, from other doubles too. REAL(name) is the
 * system's. */
#define DOUBLE(type, name, parameters)                                                             \
    type WINAPI __wrap_##name parameters;                                                          \
    extern __typeof__(&(name)) __real___imp_##name;                                                \
    __typeof__(&(name)) __wrap___imp_##name = __wrap_##name;                                       \
    type WINAPI __wrap_##name parameters
#define REAL(name) __real___imp_##name

enum { DOUBLES_DIED = 99 };

typedef enum { CALL_WORKS, CALL_FAILS, CALL_LIES } CallFate;

/* Each double starts with this. It counts and logs the call, and ends the process if told to. On
 * CALL_FAILS, the double changes nothing and fails in its function's own way. A double that has
 * nothing to lie about treats CALL_LIES as CALL_WORKS. */
CallFate doubles_call(const char *function, const char *detail);

#endif
