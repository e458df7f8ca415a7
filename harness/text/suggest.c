#include "harness/text/suggest.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

enum {
    LONGEST_WORD = 64,
    FAR = 1000
};

static bool same(char a, char b)
{
    return g_ascii_tolower(a) == g_ascii_tolower(b);
}

/* The edit distance, in which swapping two neighbours is one edit. */
static size_t distance(const char *a, const char *b)
{
    const size_t rows = strlen(a);
    const size_t columns = strlen(b);
    if (rows > LONGEST_WORD || columns > LONGEST_WORD)
        return FAR;
    size_t edits[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                edits[i][j] = i + j;
                continue;
            }
            size_t best = MIN(edits[i - 1][j], edits[i][j - 1]) + 1;
            best = MIN(best, edits[i - 1][j - 1] + !same(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same(a[i - 1], b[j - 2]) && same(a[i - 2], b[j - 1]))
                best = MIN(best, edits[i - 2][j - 2] + 1);
            edits[i][j] = best;
        }
    }
    return edits[rows][columns];
}

/* A word that holds the other, as a path holds a name, ranks just behind a typing slip. */
static size_t remoteness(const char *word, const char *candidate)
{
    const size_t letters =
        MIN(strlen(word + strspn(word, "-")), strlen(candidate + strspn(candidate, "-")));
    const size_t edits = distance(word, candidate);
    if (edits <= MAX(letters / 3, 1))
        return edits;
    return letters >= 3 && (strstr(word, candidate) || strstr(candidate, word)) ? FAR - 1 : FAR;
}

char *suggest(const char *word, const char *const *known, const char *otherwise)
{
    const char *nearest = NULL;
    size_t least = FAR;
    for (; *known && word[strspn(word, "-")]; known++) {
        const size_t away = remoteness(word, *known);
        if (away < least) {
            least = away;
            nearest = *known;
        }
    }
    return nearest ? g_strdup_printf("; did you mean '%s'?", nearest) : g_strdup(otherwise);
}
