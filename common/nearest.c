#include "common/nearest.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_WORD = 100 };

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Insertions, deletions and changes between two words of at most LONGEST_WORD bytes. */
static size_t distance(const char *a, const char *b)
{
    size_t row[LONGEST_WORD + 1] = {0};
    size_t length = strlen(b);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (size_t i = 0; a[i]; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < length; j++) {
            bool same = tolower((unsigned char)a[i]) == tolower((unsigned char)b[j]);
            size_t best = least(diagonal + !same, least(row[j], row[j + 1]) + 1);
            diagonal = row[j + 1];
            row[j + 1] = best;
        }
    }
    return row[length];
}

const char *nearest_word(const char *word, StrList candidates)
{
    size_t length = strlen(word);
    if (length > LONGEST_WORD)
        return NULL;
    const char *nearest = NULL;
    size_t too_far = least(length / 4 + 2, 5);
    for (size_t at = 0; at < candidates.count; at++) {
        if (strlen(candidates.items[at]) > LONGEST_WORD)
            continue;
        size_t away = distance(word, candidates.items[at]);
        if (away < too_far) {
            too_far = away;
            nearest = candidates.items[at];
        }
    }
    return nearest;
}

char *nearest_advice(Arena *arena, const char *word, StrList candidates)
{
    const char *nearest = nearest_word(word, candidates);
    return nearest ? str_format(arena, "Did you mean \"%s\"?", nearest)
                   : str_format(arena, "Use one of: %s.", strlist_join(arena, candidates, ", "));
}
