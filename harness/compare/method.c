#include "harness/compare/method.h"

#include "harness/compare/looks.h"
#include "harness/compare/totals.h"

#include <string.h>

static const double MOST_CUT_CHANGE = 0.05; /* of the total */
static const double CUT_ERRORS = 4;
static const double MOST_LOST = 0.2;
static const double WIDEST_BASELINE = 0.2;

enum {
    FEWEST_IMPORTED_SAMPLES = 30
};

/* Events that all measure where the time goes; "" is a source that does not say. */
static const char *const CLOCKS[] = {"cpu-clock", "task-clock"};
static const char *const OTHER_TIMES[] = {"",        "cycles", "cpu-cycles", "ref-cycles", "cpu",
                                          "samples", "wall",   "time",       "threads"};

/* Without its PMU and modifiers: "cpu_core/cycles/P" and "cycles:u" are "cycles". */
static char *plain_event(const char *event)
{
    const char *slash = strchr(event, '/');
    const char *name = slash && slash[1] ? slash + 1 : event;
    const char *colon = strrchr(name, ':');
    size_t length = strcspn(name, "/");
    if (colon && strspn(colon + 1, "ukhIGHpPSDWebR") == strlen(colon + 1))
        length = MIN(length, (size_t)(colon - name));
    return g_ascii_strdown(name, (gssize)length);
}

static bool is_among(const char *event, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(event, names[i]) == 0)
            return true;
    return false;
}

static bool is_clock(const char *event)
{
    return is_among(event, CLOCKS, G_N_ELEMENTS(CLOCKS));
}

static bool is_time(const char *event)
{
    return is_clock(event) || is_among(event, OTHER_TIMES, G_N_ELEMENTS(OTHER_TIMES));
}

static const char *described(const Profile *table)
{
    return *table->event ? table->event : table->unit;
}

/* Of the cost that was cut from the focus, as sampling alone would make it vary. */
static double variance_of_cut(const CostVector *costs)
{
    return costs->samples > 0 ? costs->cut_from_focus * costs->total / costs->samples : 0;
}

/* A stack that ends early may or may not lie under the focus. While the cost of such stacks stays
 * about the same, it hides no change. */
static bool is_focus_blurred(const CostVector *before, const CostVector *after)
{
    const double change = fabs(after->cut_from_focus - before->cut_from_focus);
    return change > MOST_CUT_CHANGE * fmin(before->total, after->total) &&
           change > fmin(before->cut_from_focus, after->cut_from_focus) / 2 &&
           change > CUT_ERRORS * sqrt(variance_of_cut(before) + variance_of_cut(after));
}

static bool is_lossy(const CostVector *costs)
{
    const Run run = costs_mean_run(costs);
    return run.lost > MOST_LOST * (run.samples + run.lost);
}

char *method_flaw(const Measurement *measurement)
{
    if (measurement->running->table->damaged)
        return g_strdup("is cut off or has lines that could not be read. Record or copy it again.");
    if (!is_lossy(measurement->running))
        return NULL;
    const Run run = costs_mean_run(measurement->running);
    return g_strdup_printf("lost %.0f%% of its samples. Lower --rate, or raise the limit on "
                           "locked memory (ulimit -l).",
                           100 * run.lost / (run.samples + run.lost));
}

/* What a base lacks would look like growth, and the samples that survive a heavy loss are charged
 * with the time of the others. A new side that is merely cut short can still prove a regression. */
static char *disabling_flaw(const Measurement *base, const Measurement *new_side)
{
    g_autofree char *before = method_flaw(base);
    if (before)
        return g_strconcat("The base profile ", before, NULL);
    g_autofree char *after = is_lossy(new_side->running) ? method_flaw(new_side) : NULL;
    return after ? g_strconcat("The new profile ", after, NULL) : NULL;
}

char *method_choose(const Measurement *base, const Measurement *new_side, bool paired,
                    Method *method)
{
    const CostVector *before = base->running;
    const CostVector *after = new_side->running;
    if (before->total <= 0 || after->total <= 0)
        return g_strdup_printf("The %s side has no cost to compare. If `focus`, `processes` or "
                               "`threads` is set, check that it matches something.",
                               before->total <= 0 ? "base" : "new");

    char *flaw = disabling_flaw(base, new_side);
    if (flaw)
        return flaw;

    g_autofree char *old_event = plain_event(before->table->event);
    g_autofree char *new_event = plain_event(after->table->event);
    const bool same_event =
        strcmp(old_event, new_event) == 0 || (is_clock(old_event) && is_clock(new_event));
    if (!same_event && !(is_time(old_event) && is_time(new_event)))
        return g_strdup_printf("The base counts %s and the new side %s, which are unlike units. "
                               "Measure both with the same event.",
                               described(before->table), described(after->table));

    if (!same_event || g_strcmp0(base->machine, new_side->machine) != 0 ||
        strcmp(before->table->unit, after->table->unit) != 0 ||
        strcmp(after->table->unit, UNIT_PERCENT) == 0 || before->table->thread_dump ||
        after->table->thread_dump ||
        costs_are_per_operation(before) != costs_are_per_operation(after))
        *method = METHOD_SHARES;
    else if (before->table->exact && after->table->exact && !is_time(new_event))
        *method = METHOD_EXACT;
    else if (MIN(before->batch_count, after->batch_count) < FEWEST_RUNS)
        *method = METHOD_SINGLE;
    else
        *method = paired && before->runs == after->runs ? METHOD_INTERLEAVED : METHOD_STORED;
    if (*method != METHOD_SHARES && is_focus_blurred(before, after))
        return g_strdup_printf(
            "The %s side spends much more in stacks that are cut off, and it cannot be told "
            "whether "
            "they lie under the focus. Drop `focus`, or use --sampler ptrace for deep stacks.",
            after->cut_from_focus > before->cut_from_focus ? "new" : "base");
    return NULL;
}

char *method_baseline_flaw(const Measurement *measurement)
{
    const CostVector *costs = measurement->running;
    char *flaw = method_flaw(measurement);
    if (flaw)
        return flaw;
    if (costs->total <= 0)
        return g_strdup("holds no cost. If `focus`, `processes` or `threads` is set, check that it "
                        "matches something.");
    if (costs->table->exact)
        return NULL;
    if (measurement_is_imported(measurement))
        return costs->samples > 0 && costs->samples < FEWEST_IMPORTED_SAMPLES
                   ? g_strdup_printf("has only %.0f samples, and a baseline needs %d. Record for "
                                     "longer.",
                                     costs->samples, FEWEST_IMPORTED_SAMPLES)
                   : NULL;
    if (costs->runs < FEWEST_ROUNDS)
        return g_strdup_printf("has only %u runs, and a baseline needs %d. Measure with more.",
                               costs->runs, FEWEST_ROUNDS);
    const Sides sides = {.running = {costs, costs}, .method = METHOD_STORED};
    const double reach =
        expm1(estimate_bound(totals_log_ratio(&sides, FIGURE_COST), INTERVAL_CONFIDENCE));
    return reach > WIDEST_BASELINE
               ? g_strdup_printf(
                     "varies so much that it would differ from a repeat of itself by up "
                     "to %.0f%%. Measure for longer, or on a quieter machine.",
                     100 * reach)
               : NULL;
}
