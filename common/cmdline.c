#include "common/cmdline.h"

#include <string.h>

/* Writes `text` in quotes. `quote` and `percent` are what those characters become. */
static void add_quoted(Buffer *out, const char *text, const char *quote, const char *percent)
{
    size_t backslashes = 0;
    buffer_char(out, '"');
    for (;; text++) {
        /* Backslashes are special only before a quote, where each must be doubled. */
        for (; (*text == '"' || !*text) && backslashes; backslashes--)
            buffer_char(out, '\\');
        if (!*text)
            break;
        backslashes = *text == '\\' ? backslashes + 1 : 0;
        if (*text == '"' || *text == '%')
            buffer_add(out, *text == '"' ? quote : percent);
        else
            buffer_char(out, *text);
    }
    buffer_char(out, '"');
}

static void add_argument(Buffer *out, const char *text)
{
    /* Wildcards are quoted for the runtimes that expand them. */
    if (*text && !strpbrk(text, " \t\n\v\r\"*?"))
        buffer_add(out, text);
    else
        add_quoted(out, text, "\\\"", "%");
}

char *cmdline_join(Arena *arena, StrList arguments)
{
    Buffer out = {.arena = arena};
    for (size_t i = 0; i < arguments.count; i++) {
        buffer_add(&out, i ? " " : "");
        add_argument(&out, arguments.items[i]);
    }
    return buffer_text(&out);
}

char *cmdline_for_cmd(Arena *arena, StrList arguments)
{
    Buffer out = {.arena = arena};
    for (size_t i = 0; i < arguments.count; i++) {
        const char *text = arguments.items[i];
        buffer_add(&out, i ? " " : "");
        if (*text && !strpbrk(text, "\"%!")) {
            if (strpbrk(text, " \t*?()^<>&|,;="))
                add_quoted(&out, text, "", "");
            else
                buffer_add(&out, text);
            continue;
        }
        /* Quotes do not stop expansion, so hide them from cmd and escape each special character. */
        Buffer quoted = {.arena = arena};
        add_quoted(&quoted, text, "\\\"", "%");
        for (const char *at = quoted.data; *at; at++) {
            buffer_add(&out, strchr("()%!^\"<>&|", *at) ? "^" : "");
            buffer_char(&out, *at);
        }
    }
    return buffer_text(&out);
}

char *cmdline_for_batch(Arena *arena, StrList arguments, Error *error)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789#$+-./:@\\_";
    Buffer out = {.arena = arena};
    buffer_add(&out, "cmd.exe /e:ON /v:OFF /d /s /c \"");
    for (size_t i = 0; i < arguments.count; i++) {
        const char *text = arguments.items[i];
        if (strpbrk(text, "\r\n")) {
            error_set(error, "run", arguments.items[0],
                      "argument %zu has a line break, which a batch file cannot take", i);
            return NULL;
        }
        buffer_add(&out, i ? " " : "");
        /* A batch file parses its arguments again, so they stay inside quotes throughout: a quote
         * is doubled. No escape hides % there, but an empty slice of %cd% after it does. */
        if (i && *text && !text[strspn(text, plain)])
            buffer_add(&out, text);
        else
            add_quoted(&out, text, "\"\"", "%%cd:~,%");
    }
    buffer_char(&out, '"');
    return buffer_text(&out);
}
