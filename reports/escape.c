#include "reports/escape.h"

#include "common/text.h"

#include <string.h>

/* Appends printable `text` with each byte of `special` replaced by its entry in `spellings`. */
static void substitute(Buffer *out, const char *text, const char *special,
                       const char *const *spellings)
{
    if (!text)
        return;
    Arena scratch = {0};
    const char *at = text_printable(&scratch, text, strlen(text));
    while (*at) {
        size_t plain = strcspn(at, special);
        buffer_bytes(out, at, plain);
        at += plain;
        if (*at)
            buffer_add(out, spellings[strchr(special, *at++) - special]);
    }
    arena_free(&scratch);
}

void escape_xml(Buffer *out, const char *text)
{
    /* An attribute turns a literal newline or tab into a space. */
    static const char *const entities[] = {"&amp;", "&lt;",  "&gt;", "&quot;",
                                           "&#39;", "&#10;", "&#9;"};
    substitute(out, text, "&<>\"'\n\t", entities);
}

void escape_workflow_message(Buffer *out, const char *text)
{
    substitute(out, text, "%\n", (const char *const[]){"%25", "%0A"});
}

void escape_workflow_property(Buffer *out, const char *text)
{
    substitute(out, text, "%\n:,", (const char *const[]){"%25", "%0A", "%3A", "%2C"});
}

static char *on_one_line(Arena *arena, const char *text)
{
    char *line = text_printable(arena, text, text ? strlen(text) : 0);
    for (char *at = line; (at = strpbrk(at, "\n\t")); at++)
        *at = ' ';
    return line;
}

static bool makes_link(const char *line, const char *at)
{
    return str_starts(at, "://") || (at - line >= 3 && str_starts_fold(at - 3, "www."));
}

void escape_markdown(Buffer *out, const char *text)
{
    Arena scratch = {0};
    const char *line = on_one_line(&scratch, text);
    line += strspn(line, " ");
    const char *list_mark = line + strspn(line, "0123456789");
    bool starts_list = *list_mark && strchr("-+.)", *list_mark) && strchr(" -", list_mark[1]);
    for (const char *at = line; *at; at++) {
        if (strchr("\\`*_[]<>|&~#!$", *at) || makes_link(line, at) ||
            (starts_list && at == list_mark))
            buffer_char(out, '\\');
        buffer_char(out, *at);
        /* A backslash stops neither a mention nor a mail link; a word joiner does. */
        if (*at == '@')
            buffer_add(out, "&#8288;");
    }
    arena_free(&scratch);
}

void escape_markdown_code(Buffer *out, const char *text)
{
    Arena scratch = {0};
    const char *line = on_one_line(&scratch, text);
    size_t longest = 0, run = 0;
    for (const char *at = line; *at; at++) {
        run = *at == '`' ? run + 1 : 0;
        longest = run > longest ? run : longest;
    }
    const char *fence = memset(arena_alloc(&scratch, longest + 2, 1), '`', longest + 1);
    const char *pad = longest || !*line ? " " : "";
    buffer_format(out, "%s%s%s%s%s", fence, pad, line, pad, fence);
    arena_free(&scratch);
}

char *escape_log(Arena *arena, const char *lines)
{
    /* GitHub's runner takes "::" after any Unicode white space at the start of a line, and its
     * older form "##[" anywhere. Azure Pipelines takes "##vso[" anywhere. */
    Buffer out = {.arena = arena};
    bool line_start = true;
    for (const char *at = text_printable(arena, lines, strlen(lines)); *at; at++) {
        bool command = *at == ':'
                           ? line_start && at[1] == ':'
                           : *at == '#' && (str_starts(at, "##[") || str_starts_fold(at, "##vso["));
        if (command)
            buffer_format(&out, "\\x%02x", (unsigned)*at);
        else
            buffer_char(&out, *at);
        line_start = *at == '\n' || (line_start && (*at <= ' ' || *at > '~'));
    }
    return buffer_text(&out);
}

const char *escape_clip(Arena *arena, const char *text, size_t most)
{
    if (!text || strlen(text) <= most)
        return text ? text : "";
    while (most && ((unsigned char)text[most] & 0xC0) == 0x80)
        most--;
    return str_format(arena, "%s...", str_slice(arena, text, most));
}
