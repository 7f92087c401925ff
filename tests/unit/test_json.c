#include "common/json.h"
#include "common/nearest.h"

#include "tests/test.h"

enum { LIMIT = 4 << 20 };

static Json json;

static bool parse(const char *text)
{
    return json_parse(&json, &arena, "f.json", text, LIMIT, &error);
}

static const cJSON *member(const char *key)
{
    return json_get(json.root, key);
}

TEST(accepts_all_of_json)
{
    static const char *const texts[] = {"0",
                                        "-0.5e+3",
                                        "1E2",
                                        "null",
                                        " \r\n\t[ ] ",
                                        "{}",
                                        "\"\"",
                                        "{\"\":[true,false,null]}",
                                        "\"\\\"\\\\\\/\\b\\f\\n\\r\\t\\u00e9\\ud83d\\ude00\"",
                                        "\"\\\\u0000\"",
                                        "{\"a\":1,\"A\":{\"a\":2}}",
                                        "[\"{\",\",\",\"]\",\":\"]"};
    for (size_t at = 0; at < COUNT_OF(texts); at++)
        if (!parse(texts[at]))
            fail_msg("%s: %s", texts[at], error_text(&error));
}

TEST(names_the_place_and_the_cause)
{
    static const char *const cases[][2] = {
        {" \n", "f.json: it is empty"},
        {"{\n  \"é\": \"C:\\Users\"\n}", "f.json:2:11: this backslash"},
        {"[\"C:\\users\"]", "f.json:1:5: this backslash"},
        {"[\"C:\\\\dir\\\"]\n", "backslash before a quote"},
        {"[\"C:\\\\dir\\\", \"x\"]", "backslash before a quote"},
        {"[1,\n2,\n]", "f.json:2:2: JSON allows no comma"},
        {"{\"a\": 1\n \"b\": 2}", "f.json:2:2: a comma or a colon is missing"},
        {"{\"a\": 1 // one\n}", "f.json:1:9: JSON has no comments"},
        {"{'a': 1}", "'a' is not JSON"},
        {"[True]", "True is not JSON"},
        {"[01]", "01 is not JSON"},
        {"[1.]", "1. is not JSON"},
        {"[1e]", "1e is not JSON"},
        {"[\x01 1]", "is not JSON"},
        {"[\"a\tb\"]", "f.json:1:4: a control character"},
        {"[\"a\\u0000b\"]", "cannot hold \\u0000"},
        {"[\"\\ud800\"]", "not valid JSON"},
        {"{\"a\": [1}}", "f.json:1:9: this is not valid JSON"},
        {"{\"a\": [1]", "ends before its closing bracket"},
        {"[\"a", "no closing quote"},
        {"{} {}", "f.json:1:4: there is more"},
        {"{\"a\": [{\"b\": 1,\n \"c\": 2, \"\\u0062\": 3}]}", "f.json:2:10: a[0].b: duplicate key"},
    };
    for (size_t at = 0; at < COUNT_OF(cases); at++) {
        if (parse(cases[at][0]))
            fail_msg("accepted %s", cases[at][0]);
        assert_contains(error_text(&error), cases[at][1]);
    }
}

static const char *repeat(const char *before, const char *piece, size_t count, const char *after)
{
    Buffer out = {.arena = &arena};
    buffer_add(&out, before);
    for (size_t at = 0; at < count; at++)
        buffer_add(&out, piece);
    buffer_add(&out, after);
    return out.data;
}

TEST(holds_its_limits_exactly)
{
    size_t depth = JSON_MOST_DEPTH;
    assert_true(parse(repeat(repeat("", "[", depth, ""), "]", depth, "")));
    assert_false(parse(repeat(repeat("", "[", depth + 1, ""), "]", depth + 1, "")));
    assert_contains(error_text(&error), "limit of 32 levels");

    size_t bytes = (size_t)JSON_BYTES_PER_VALUE * 10;
    assert_true(json_parse(&json, &arena, "f", repeat("[", "0,", 8, "0]"), bytes, &error));
    assert_false(json_parse(&json, &arena, "f", repeat("[", "0,", 9, "0]"), bytes, &error));
    assert_contains(error_text(&error), "limit of 10 values");
    assert_true(json_parse(&json, &arena, "f", repeat("0", " ", bytes - 1, ""), bytes, &error));
    assert_false(json_parse(&json, &arena, "f", repeat("0", " ", bytes, ""), bytes, &error));
    assert_contains(error_text(&error), "limit of 160 bytes");
}

TEST(finds_a_duplicate_among_many_keys)
{
    Buffer out = {.arena = &arena};
    for (int at = 0; at < 50000; at++)
        buffer_format(&out, "%c\"k%d\":0\n", at ? ',' : '{', at);
    assert_true(parse(str_format(&arena, "%s}", out.data)));
    assert_false(parse(str_format(&arena, "%s,\"k7\":1}", out.data)));
    assert_contains(error_text(&error), "f.json:50001:2: k7: duplicate key");
}

TEST(checks_keys)
{
    assert_true(parse("{\"name\": 1,\n \"polices\": 2}"));
    assert_true(json_keys(&json, json.root, "polices name! more"));
    assert_false(json_keys(&json, json.root, "name! policies!"));
    assert_contains(error_text(&error), "2:2: polices: unknown key. Did you mean \"policies\"?");
    assert_false(json_keys(&json, json.root, "nam names polices"));
    assert_false(json_keys(&json, json.root, "name x! y"));
    assert_contains(error_text(&error), "Use one of: name, x, y.");
    assert_false(json_keys(&json, json.root, "name polices id!"));
    assert_contains(error_text(&error), "1:1: the key \"id\" is missing");
    assert_true(json_require(&json, json.root, "name"));
    assert_false(json_require(&json, json.root, "name id"));
    assert_false(json_keys(&json, member("name"), "a"));
}

TEST(reads_types)
{
    const char *text = "default";
    StrList list = {0};
    uint64_t whole = 0;
    double number = 0;
    bool flag = false;
    assert_true(parse("{\"n\": 7, \"half\": 0.5, \"big\": 1e999, \"no\": null, \"yes\": true,\n"
                      "\"list\": [\"a\", 2], \"path\": \"C:\\temp\\new\"}"));
    assert_true(json_text(&json, member("absent"), &text));
    assert_string_equal(text, "default");
    assert_false(json_text(&json, member("no"), &text));
    assert_contains(error_text(&error), "no: expected a string, found null");
    assert_false(json_texts(&json, member("list"), &list));
    assert_contains(error_text(&error), "f.json:2:15: list[1]: expected a string, found a number");
    assert_true(json_whole(&json, member("n"), 7, &whole) && whole == 7);
    assert_false(json_whole(&json, member("n"), 6, &whole));
    assert_false(json_whole(&json, member("half"), 6, &whole));
    assert_false(json_number(&json, member("big"), &number));
    assert_true(json_flag(&json, member("yes"), &flag) && flag);
    assert_false(json_flag(&json, member("n"), &flag));
    assert_true(json_text(&json, member("path"), &text));
    assert_false(json_line(&json, member("path"), &text));
    assert_contains(error_text(&error), "path: the backslash in \\t");
}

TEST(refuses_a_newer_schema)
{
    assert_true(parse("{}") && json_schema(&json, 1));
    assert_true(parse("{\"schema\": 1}") && json_schema(&json, 2));
    assert_false(parse("{\"schema\": 0}") && json_schema(&json, 1));
    assert_false(parse("{\"schema\": 2}") && json_schema(&json, 1));
    assert_contains(error_text(&error), "newer schema (2)");
}

TEST(reads_back_any_text_that_it_quotes)
{
    uint32_t seed = 1;
    for (int round = 0; round < 2000; round++) {
        char text[12] = {0};
        for (size_t at = 0; at + 1 < sizeof text; at++)
            text[at] = (char)(test_random(&seed) % 128);
        assert_true(parse(json_quote(&arena, text)));
        assert_string_equal(json.root->valuestring, text);
    }
}

TEST(suggests_only_what_is_near)
{
    StrList words = str_split(&arena, "setup teardown workspace", ' ');
    assert_string_equal(nearest_word("tearDwon", words), "teardown");
    assert_string_equal(nearest_word("work_space", words), "workspace");
    assert_null(nearest_word("cleanup", words));
    assert_null(nearest_word("", words));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(accepts_all_of_json),
        CASE(names_the_place_and_the_cause),
        CASE(holds_its_limits_exactly),
        CASE(finds_a_duplicate_among_many_keys),
        CASE(checks_keys),
        CASE(reads_types),
        CASE(refuses_a_newer_schema),
        CASE(reads_back_any_text_that_it_quotes),
        CASE(suggests_only_what_is_near),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
