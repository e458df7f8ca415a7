#include "harness/history/chapter.h"

#include "analyzers/profile/folding.h"

enum {
    USUAL_ROWS = 15
};

static int descending(double a, double b)
{
    return (a < b) - (a > b);
}

static int costliest_first(const void *left, const void *right, void *last)
{
    const Trend *a = *(const Trend *const *)left;
    const Trend *b = *(const Trend *const *)right;
    const guint version = *(const guint *)last;
    if (!a->name || !b->name)
        return a->name ? 1 : -1;
    const int order = descending(trend_cost(a, version).value, trend_cost(b, version).value);
    return order != 0 ? order : g_strcmp0(a->name, b->name);
}

static double size_of(const Shift *shift)
{
    if (!shift->trend->name)
        return INFINITY;
    return fabs(trend_cost(shift->trend, shift->to).value -
                trend_cost(shift->trend, shift->from).value);
}

static int largest_first(const void *left, const void *right)
{
    return descending(size_of(left), size_of(right));
}

static int oldest_first(const void *left, const void *right)
{
    const int order = descending(((const Shift *)right)->to, ((const Shift *)left)->to);
    return order != 0 ? order : largest_first(left, right);
}

/* A name as the table prints it may hold a `*` of its own, and then means only itself. */
static bool is_wanted(const Series *series, const Trend *trend, const char *pattern)
{
    const Trend *named = g_hash_table_lookup(series->by_name, pattern);
    return named ? trend == named : trend->name && name_matches(pattern, trend->name);
}

Chapter *chapter_new(const Series *series, const Policy *policy, const char *pattern, guint top)
{
    Chapter *chapter = g_new(Chapter, 1);
    *chapter = (Chapter){series, g_ptr_array_new(), g_array_new(FALSE, FALSE, sizeof(Shift)),
                         g_array_new(FALSE, FALSE, sizeof(Shift)), false};
    g_autoptr(GPtrArray) ranking = g_ptr_array_new();
    g_ptr_array_extend(ranking, series->trends, NULL, NULL);
    guint last = series->versions->len - 1;
    g_ptr_array_sort_with_data(ranking, costliest_first, &last);
    /* Below the floor, a row is a few samples of noise. */
    const double least = top > 0 ? 0
                                 : policy_settled(policy, series->exact).floor *
                                       trend_cost(series->trends->pdata[0], last).value;
    const guint most = top > 0 ? top : USUAL_ROWS;
    for (guint rank = 0; rank < ranking->len; rank++) {
        Trend *trend = ranking->pdata[rank];
        if (pattern && !is_wanted(series, trend, pattern))
            continue;
        const guint crept = chapter->creep->len;
        series_find_shifts(series, trend, policy, chapter->steps, chapter->creep);
        if (pattern || chapter->creep->len > crept ||
            (rank <= most && trend_cost(trend, last).value > least))
            g_ptr_array_add(chapter->rows, trend);
    }
    chapter->by_version = pattern && chapter->rows->len == 1;
    g_array_sort(chapter->steps, oldest_first);
    g_array_sort(chapter->creep, largest_first);
    return chapter;
}

void chapter_free(Chapter *chapter)
{
    g_ptr_array_unref(chapter->rows);
    g_array_unref(chapter->steps);
    g_array_unref(chapter->creep);
    g_free(chapter);
}
