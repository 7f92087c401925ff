/* cmocka, after the headers that it needs, and an arena for each test. */
#ifndef TESTS_TEST_H
#define TESTS_TEST_H

#include "common/error.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

/* Both are emptied after each test. */
static Arena arena;
static Error error;

static inline int test_tear_down(void **state)
{
    (void)state;
    arena_free(&arena);
    error_free(&error);
    return 0;
}

/* TEST(name) { ... } defines a test, and CASE(name) lists it in a CMUnitTest array. */
#define TEST(name) static void name(void **state __attribute__((unused)))
#define CASE(name) cmocka_unit_test_teardown(name, test_tear_down)

#define assert_contains(text, part)                                                                \
    do {                                                                                           \
        const char *whole_ = (text);                                                               \
        if (!whole_ || !strstr(whole_, (part)))                                                    \
            fail_msg("\"%s\" is not in \"%s\"", (part), whole_ ? whole_ : "(null)");               \
    } while (0)

/* The next number of a seeded sequence, for property tests. `*seed` starts as anything but 0. */
static inline uint32_t test_random(uint32_t *seed)
{
    *seed ^= *seed << 13;
    *seed ^= *seed >> 17;
    return *seed ^= *seed << 5;
}

#endif
