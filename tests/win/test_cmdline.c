/* Arguments must come back as they went in: from Windows' own parser, through cmd, and through a
 * batch file. The child is this program, which then writes down what it was given. */
#include "common/cmdline.h"
#include "common/win/file.h"
#include "common/win/process.h"

#include "tests/test.h"

#include <shellapi.h>

#define RECORD "test_cmdline.record"

static StrList random_words(uint32_t *seed, const char *pieces, size_t count)
{
    StrList choices = str_split(&arena, pieces, '/'), words = {0};
    while (words.count < count) {
        Buffer word = {.arena = &arena};
        for (uint32_t length = test_random(seed) % 6; length--;)
            buffer_add(&word, choices.items[test_random(seed) % choices.count]);
        strlist_add(&arena, &words, buffer_text(&word));
    }
    return words;
}

static StrList after(const char *program, StrList words)
{
    StrList all = {0};
    strlist_add(&arena, &all, program);
    strlist_extend(&arena, &all, words);
    return all;
}

static StrList parse(const wchar_t *line)
{
    int count = 0;
    wchar_t **parsed = CommandLineToArgvW(line, &count);
    StrList words = wide_arguments(&arena, count, parsed);
    LocalFree(parsed);
    return words;
}

static char *lines(StrList words)
{
    return strlist_join(&arena, words, "\n");
}

static void assert_arrives(const ProcessSpec *spec, StrList words)
{
    PROCESS_INFORMATION child;
    assert_true(process_start(spec, &child, &error));
    WaitForSingleObject(child.hProcess, INFINITE);
    system_close(&child.hProcess);
    system_close(&child.hThread);
    const char *record = file_read(&arena, RECORD, 1 << 16, NULL, &error);
    assert_true(DeleteFileA(RECORD));
    assert_string_equal(record, lines(words));
}

TEST(through_the_systems_parser)
{
    uint32_t seed = 1;
    for (int round = 0; round < 2000; round++) {
        StrList words = random_words(&seed, "a/ /\t/\n/\"/\\/\\/%/*/é/空/😀", 5);
        const char *line = cmdline_join(&arena, after("C:\\a b\\c.exe", words));
        assert_string_equal(lines(parse(wide_from(&arena, line))), lines(words));
    }
}

/* Wine's cmd treats a percent sign unlike Windows', so only Windows is given those. */
static const char *shell_pieces(void)
{
    return str_format(&arena, "a/ /\\/&/|/</>/(/)/,/;/=/*/é/空/\"/^/!/%s",
                      system_wine_version() ? "" : "%/%OS%");
}

TEST(through_cmd)
{
    uint32_t seed = 2;
    for (int round = 0; round < 5; round++) {
        StrList words = random_words(&seed, shell_pieces(), 30);
        const char *line = cmdline_for_cmd(&arena, after(system_program_path(&arena), words));
        assert_arrives(
            &(ProcessSpec){.arguments = after(system_file(&arena, "cmd.exe"), words),
                           .command_line = str_format(&arena, "cmd /d /s /c \"%s\"", line)},
            words);
    }
}

TEST(through_a_batch_file)
{
    uint32_t seed = 3;
    const char *batch = system_beside_program(&arena, "pass (on).cmd");
    const char *text = "@\"%~dp0test_cmdline.exe\" %*\r\n";
    assert_true(file_write(batch, text, strlen(text), &error));
    for (int round = 0; round < 5; round++) {
        StrList words = random_words(&seed, shell_pieces(), 30);
        assert_arrives(&(ProcessSpec){.arguments = after(batch, words)}, words);
    }
    assert_true(DeleteFileW(file_wide_path(&arena, batch)));
}

int main(int count, char **arguments)
{
    (void)arguments;
    if (count > 1) {
        /* As the C runtime parses: it takes a doubled quote as one, and stays inside the quotes. */
        extern int __wgetmainargs(int *, wchar_t ***, wchar_t ***, int, int *);
        wchar_t **wide = NULL, **env = NULL;
        __wgetmainargs(&count, &wide, &env, 0, &(int){0});
        const char *text = lines(wide_arguments(&arena, count, wide));
        return !file_write(RECORD, text, strlen(text), &error);
    }
    const struct CMUnitTest tests[] = {
        CASE(through_the_systems_parser),
        CASE(through_cmd),
        CASE(through_a_batch_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
