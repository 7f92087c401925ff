#include "common/env.h"
#include "common/options.h"
#include "common/path.h"
#include "common/text.h"
#include "tests/test.h"

TEST(a_list_ends_with_null_at_every_size)
{
    StrList list = {0};
    for (int i = 0; i < 100; i++) {
        strlist_add(&arena, &list, str_format(&arena, "%d", i));
        assert_null(list.items[list.count]);
    }
    assert_string_equal(list.items[0], "0");
    assert_string_equal(list.items[99], "99");
}

TEST(globs_match_the_whole_text)
{
    assert_true(str_glob("fs.*.create", "fs.outside.create"));
    assert_false(str_glob("fs.*.create", "fs.outside.created"));
    assert_false(str_glob("aws_*", "AWS_KEY"));
    assert_true(str_glob_fold("aws_*", "AWS_KEY"));
}

TEST(numbers_are_digits_within_the_limit)
{
    uint64_t number = 0;
    assert_true(str_to_number("65535", 65535, &number));
    assert_int_equal(number, 65535);
    const char *const refused[] = {"", "65536", "-1", "1 ", "1.5", "99999999999999999999999"};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_false(str_to_number(refused[i], 65535, &number));
}

TEST(outside_bytes_become_plain_text)
{
    static const char bytes[] = "\x1b[2J\xc3\xa9\xff\0\r\n\xed\xa0\x80\r";
    assert_string_equal(text_printable(&arena, bytes, sizeof bytes - 1),
                        "\\x1b[2J\xc3\xa9\\xff\\x00\n\\xed\\xa0\\x80\\x0d");
    assert_string_equal(text_line(&arena, "a\n::error::b"), "a\\x0a::error::b");
}

TEST(a_sibling_with_a_longer_name_is_not_within)
{
    assert_true(path_is_within("C:\\Work\\a", "c:\\work"));
    assert_true(path_is_within("C:\\work", "C:\\"));
    assert_false(path_is_within("C:\\work-2", "C:\\work"));
    assert_string_equal(path_parent(&arena, "C:\\work"), "C:\\");
    assert_null(path_parent(&arena, "C:\\"));
}

TEST(setting_a_variable_replaces_every_spelling)
{
    StrList env = str_split(&arena, "Path=a PATH=b PATHEXT=c", ' ');
    env_set(&arena, &env, "path", "d");
    assert_string_equal(strlist_join(&arena, env, " "), "PATHEXT=c path=d");
}

TEST(options_name_their_fault)
{
    static const char *const cases[][2] = {{"--nope", "--nope: there is no such option"},
                                           {"--out", "--out: it needs a value"},
                                           {"--out a --out=b", "given twice"},
                                           {"--wait 0", "whole number"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *out = NULL;
        unsigned wait = 0;
        const Option options[] = {{"--out", .text = &out}, {"--wait", .seconds = &wait}};
        Operands operands;
        assert_false(options_parse(&arena, str_split(&arena, cases[i][0], ' '), options,
                                   COUNT_OF(options), &operands, &error));
        assert_contains(error_text(&error), cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_list_ends_with_null_at_every_size),
        CASE(globs_match_the_whole_text),
        CASE(numbers_are_digits_within_the_limit),
        CASE(outside_bytes_become_plain_text),
        CASE(a_sibling_with_a_longer_name_is_not_within),
        CASE(setting_a_variable_replaces_every_spelling),
        CASE(options_name_their_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
