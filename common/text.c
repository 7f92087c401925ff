#include "common/text.h"

#include <string.h>

/* The length of the UTF-8 sequence at `bytes`, or 0 if there is none. */
static size_t decode(const unsigned char *bytes, size_t size, uint32_t *point)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    size_t length = bytes[0] < 0x80 ? 1 : bytes[0] < 0xE0 ? 2 : bytes[0] < 0xF0 ? 3 : 4;
    if (length > size || (bytes[0] & 0xC0) == 0x80 || bytes[0] > 0xF4)
        return 0;
    *point = length == 1 ? bytes[0] : bytes[0] & (0xFFU >> (length + 1));
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        *point = *point << 6 | (bytes[i] & 0x3FU);
    }
    return *point >= least[length] && *point <= 0x10FFFF ? length : 0;
}

static bool is_plain(uint32_t point)
{
    static const uint32_t refused[][2] = {{0x00, 0x08},     {0x0B, 0x1F},     {0x7F, 0x9F},
                                          {0x2028, 0x202E}, {0x2066, 0x2069}, {0xD800, 0xDFFF},
                                          {0xFFFE, 0xFFFF}};
    for (size_t i = 0; i < COUNT_OF(refused) && point >= refused[i][0]; i++)
        if (point <= refused[i][1])
            return false;
    return true;
}

static char *spell(Arena *arena, const unsigned char *bytes, size_t size, bool one_line)
{
    Buffer out = {.arena = arena};
    size_t start = 0;
    for (size_t at = 0; at < size;) {
        uint32_t point = 0;
        size_t length = decode(bytes + at, size - at, &point);
        if (length && is_plain(point) && !(one_line && point == '\n')) {
            at += length;
            continue;
        }
        buffer_bytes(&out, bytes + start, at - start);
        if (bytes[at] != '\r' || at + 1 == size || bytes[at + 1] != '\n')
            buffer_format(&out, "\\x%02x", bytes[at]);
        start = ++at;
    }
    if (start < size)
        buffer_bytes(&out, bytes + start, size - start);
    return buffer_text(&out);
}

char *text_printable(Arena *arena, const void *data, size_t size)
{
    return spell(arena, data, size, false);
}

char *text_line(Arena *arena, const char *text)
{
    return spell(arena, (const unsigned char *)text, strlen(text), true);
}
