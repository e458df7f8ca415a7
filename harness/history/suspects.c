#include "harness/history/suspects.h"

enum {
    MOST_DOUBLINGS = 20
};

struct Suspects {
    const Repository *repository;
    char *bad;
    GString *good;       /* a line "^ID" for each */
    GHashTable *skipped; /* the reason by commit */
    unsigned skips_in_a_row;
};

Suspects *suspects_new(const Repository *repository, const char *good, const char *bad)
{
    Suspects *suspects = g_new(Suspects, 1);
    *suspects = (Suspects){repository, g_strdup(bad), g_string_new(NULL),
                           g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free), 0};
    suspects_mark(suspects, good, false);
    return suspects;
}

void suspects_free(Suspects *suspects)
{
    if (!suspects)
        return;
    g_free(suspects->bad);
    g_string_free(suspects->good, TRUE);
    g_hash_table_unref(suspects->skipped);
    g_free(suspects);
}

void suspects_mark(Suspects *suspects, const char *commit, bool bad)
{
    suspects->skips_in_a_row = 0;
    if (bad) {
        g_free(suspects->bad);
        suspects->bad = g_strdup(commit);
    } else {
        g_string_append_printf(suspects->good, "^%s\n", commit);
    }
}

void suspects_skip(Suspects *suspects, const char *commit, const char *reason)
{
    suspects->skips_in_a_row++;
    g_hash_table_insert(suspects->skipped, g_strdup(commit), g_strdup(reason));
}

const char *suspects_skip_reason(const Suspects *suspects, const char *commit)
{
    return g_hash_table_lookup(suspects->skipped, commit);
}

char **suspects_list(const Suspects *suspects, const char **next, GError **error)
{
    g_autoptr(GString) output =
        git_feed(suspects->repository->top, suspects->good,
                 WORDS("rev-list", "--bisect-all", suspects->bad, "--stdin", "--"), error);
    if (!output)
        return NULL;
    char **commits = g_strsplit(g_strchomp(output->str), "\n", -1);
    g_autoptr(GPtrArray) untried = g_ptr_array_new();
    for (char **commit = commits; *commit; commit++) {
        (*commit)[strcspn(*commit, " ")] = '\0';
        if (!g_str_equal(*commit, suspects->bad) && !suspects_skip_reason(suspects, *commit))
            g_ptr_array_add(untried, *commit);
    }
    /* Broken commits come in stretches, so each further skip leaps twice as far. */
    const guint leap = (1U << MIN(suspects->skips_in_a_row, (unsigned)MOST_DOUBLINGS)) - 1;
    *next = untried->len > 0 ? untried->pdata[leap % untried->len] : NULL;
    return commits;
}
