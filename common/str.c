#include "common/str.h"

#include <stdio.h>
#include <string.h>

char *str_copy(Arena *arena, const char *text)
{
    return text ? str_slice(arena, text, strlen(text)) : NULL;
}

char *str_slice(Arena *arena, const char *text, size_t length)
{
    char *copy = arena_alloc(arena, length + 1, 1);
    return length ? memcpy(copy, text, length) : copy;
}

char *str_vformat(Arena *arena, const char *format, va_list arguments)
{
    char small[512];
    va_list again;
    va_copy(again, arguments);
    int written = vsnprintf(small, sizeof small, format, arguments);
    size_t length = written < 0 ? 0 : (size_t)written;
    char *text = arena_alloc(arena, length + 1, 1);
    if (length < sizeof small)
        memcpy(text, small, length);
    else
        vsnprintf(text, length + 1, format, again);
    va_end(again);
    return text;
}

char *str_format(Arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = str_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}

char *str_replace(Arena *arena, const char *text, const char *from, const char *to)
{
    Buffer out = {.arena = arena};
    for (const char *hit; *from && (hit = strstr(text, from)); text = hit + strlen(from)) {
        buffer_bytes(&out, text, (size_t)(hit - text));
        buffer_add(&out, to);
    }
    buffer_add(&out, text);
    return buffer_text(&out);
}

char *str_hex(Arena *arena, const void *data, size_t size)
{
    static const char digits[] = "0123456789abcdef";
    const unsigned char *bytes = data;
    char *text = arena_alloc(arena, size + 1, 2);
    for (size_t i = 0; i < size; i++) {
        text[2 * i] = digits[bytes[i] >> 4];
        text[2 * i + 1] = digits[bytes[i] & 15];
    }
    return text;
}

static int folded(char byte)
{
    return byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte;
}

bool str_equal(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool str_equal_fold(const char *a, const char *b)
{
    return a && b ? str_starts_fold(a, b) && !a[strlen(b)] : a == b;
}

bool str_starts(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool str_starts_fold(const char *text, const char *prefix)
{
    for (; *prefix; text++, prefix++)
        if (*text != *prefix && folded(*text) != folded(*prefix))
            return false;
    return true;
}

static const char *tail(const char *text, size_t length)
{
    size_t whole = strlen(text);
    return whole > length ? text + whole - length : text;
}

bool str_ends(const char *text, const char *suffix)
{
    return str_equal(tail(text, strlen(suffix)), suffix);
}

bool str_ends_fold(const char *text, const char *suffix)
{
    return str_equal_fold(tail(text, strlen(suffix)), suffix);
}

static bool glob(const char *pattern, const char *text, bool fold)
{
    const char *star = NULL, *resume = NULL;
    while (*text) {
        if (*pattern == '*') {
            star = ++pattern;
            resume = text;
        } else if (*pattern == '?' || *pattern == *text ||
                   (fold && folded(*pattern) == folded(*text))) {
            pattern++;
            text++;
        } else if (star) {
            pattern = star;
            text = ++resume;
        } else {
            return false;
        }
    }
    return !pattern[strspn(pattern, "*")];
}

bool str_glob(const char *pattern, const char *text)
{
    return glob(pattern, text, false);
}

bool str_glob_fold(const char *pattern, const char *text)
{
    return glob(pattern, text, true);
}

bool str_to_number(const char *text, uint64_t most, uint64_t *number)
{
    uint64_t value = 0;
    do {
        uint64_t digit = (uint64_t)(*text - '0');
        if (digit > 9 || digit > most || value > (most - digit) / 10)
            return false;
        value = value * 10 + digit;
    } while (*++text);
    *number = value;
    return true;
}

void strlist_add(Arena *arena, StrList *list, const char *text)
{
    *ARENA_PUSH(arena, list) = text;
}

void strlist_add_once(Arena *arena, StrList *list, const char *text)
{
    if (!strlist_has(*list, text))
        strlist_add(arena, list, text);
}

void strlist_extend(Arena *arena, StrList *list, StrList more)
{
    for (size_t i = 0; i < more.count; i++)
        strlist_add(arena, list, more.items[i]);
}

bool strlist_has(StrList list, const char *text)
{
    for (size_t i = 0; i < list.count; i++)
        if (str_equal(list.items[i], text))
            return true;
    return false;
}

char *strlist_join(Arena *arena, StrList list, const char *separator)
{
    Buffer out = {.arena = arena};
    for (size_t i = 0; i < list.count; i++) {
        buffer_add(&out, i ? separator : "");
        buffer_add(&out, list.items[i]);
    }
    return buffer_text(&out);
}

StrList str_split(Arena *arena, const char *text, char separator)
{
    StrList pieces = {0};
    const char stop[] = {separator, 0};
    while (*(text += strspn(text, stop))) {
        size_t length = strcspn(text, stop);
        strlist_add(arena, &pieces, str_slice(arena, text, length));
        text += length;
    }
    return pieces;
}

void buffer_bytes(Buffer *buffer, const void *data, size_t size)
{
    if (!buffer->data || size >= buffer->capacity - buffer->length) {
        buffer->capacity = buffer->capacity * 2 + size + 32;
        char *grown = arena_alloc(buffer->arena, buffer->capacity, 1);
        buffer->data = buffer->data ? memcpy(grown, buffer->data, buffer->length) : grown;
    }
    if (size)
        memcpy(buffer->data + buffer->length, data, size);
    buffer->length += size;
    buffer->data[buffer->length] = 0;
}

void buffer_add(Buffer *buffer, const char *text)
{
    buffer_bytes(buffer, text, strlen(text));
}

void buffer_char(Buffer *buffer, char byte)
{
    buffer_bytes(buffer, &byte, 1);
}

void buffer_format(Buffer *buffer, const char *format, ...)
{
    Arena scratch = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_add(buffer, str_vformat(&scratch, format, arguments));
    va_end(arguments);
    arena_free(&scratch);
}

char *buffer_text(Buffer *buffer)
{
    buffer_bytes(buffer, NULL, 0);
    return buffer->data;
}
