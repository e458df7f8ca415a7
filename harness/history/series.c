#include "harness/history/series.h"

#include "harness/compare/rules.h"
#include "harness/compare/standing.h"

#include <string.h>

/* A long history has thousands of pairs of neighbours, each a chance to be wrong. */
static const double SHIFT_P = 0.001;
static const double CREEP_IN_TOLERANCES = 2.5;
static const double KNOWN_FREEDOM = 1e4;

enum {
    FEWEST_CREEPING_UPDATES = 3
};

static void version_clear(void *data)
{
    Version *version = data;
    g_free(version->commit);
    g_free(version->date);
    g_free(version->subject);
}

static void trend_free(void *data)
{
    Trend *trend = data;
    g_free(trend->name);
    g_array_unref(trend->costs);
    g_free(trend);
}

static Trend *add_trend(Series *series, const char *name)
{
    Trend *trend = g_new(Trend, 1);
    *trend = (Trend){.name = g_strdup(name), .costs = g_array_new(FALSE, TRUE, sizeof(Estimate))};
    g_ptr_array_add(series->trends, trend);
    if (name)
        g_hash_table_insert(series->by_name, trend->name, trend);
    return trend;
}

Series *series_new(const char *machine, const Measurement *like, bool inclusive)
{
    const Profile *table = like->running->table;
    Series *series = g_new(Series, 1);
    *series = (Series){.machine = g_strdup(machine),
                       .work_hash = g_strdup(like->work_hash),
                       .event = g_strdup(table->event),
                       .unit = g_strdup(table->unit),
                       .exact = table->exact,
                       .per_operation = costs_are_per_operation(like->running),
                       .inclusive = inclusive,
                       .versions = g_array_new(FALSE, FALSE, sizeof(Version)),
                       .trends = g_ptr_array_new_with_free_func(trend_free),
                       .by_name = g_hash_table_new(g_str_hash, g_str_equal)};
    g_array_set_clear_func(series->versions, version_clear);
    add_trend(series, NULL);
    return series;
}

void series_free(Series *series)
{
    if (!series)
        return;
    g_free(series->machine);
    g_free(series->work_hash);
    g_free(series->event);
    g_free(series->unit);
    g_array_unref(series->versions);
    g_hash_table_unref(series->by_name);
    g_ptr_array_unref(series->trends);
    g_free(series);
}

const char *series_break(const Series *series, const Measurement *measurement)
{
    const Profile *table = measurement->running->table;
    if (g_strcmp0(series->work_hash, measurement->work_hash) != 0)
        return "the definition of the work changed";
    if (strcmp(series->event, table->event) != 0 || strcmp(series->unit, table->unit) != 0 ||
        series->per_operation != costs_are_per_operation(measurement->running))
        return "the unit of cost changed";
    return NULL;
}

/* Symbols of one name count as one. */
static void add_cost(Trend *trend, guint version, const CostVector *costs, double mean,
                     const double *by_batch)
{
    Estimate cost = {mean, 0, KNOWN_FREEDOM};
    if (costs->batch_count > 1) {
        cost = estimate_mean(by_batch, costs->batch_count, 0, 0);
        cost.value = mean;
    }
    if (!costs->table->exact && costs->samples > 0)
        cost.error = fmax(cost.error, sqrt(fabs(mean * costs->total) / costs->samples));
    if (trend->costs->len == 0)
        trend->since = version;
    g_array_set_size(trend->costs, version - trend->since + 1);
    Estimate *sum = &g_array_index(trend->costs, Estimate, version - trend->since);
    *sum = (Estimate){sum->value + cost.value, hypot(sum->error, cost.error), cost.freedom};
}

void series_add(Series *series, const Measurement *measurement, const char *commit,
                const char *date, const char *subject)
{
    const CostVector *costs = measurement->running;
    const bool timed = strcmp(series->unit, UNIT_NANOSECONDS) == 0;
    const Version version = {g_strdup(commit), g_strdup(date), g_strdup(subject),
                             timed ? costs_mean_run(costs).reference_ns : 0, costs->pruned_below};
    const guint index = series->versions->len;
    g_array_append_val(series->versions, version);

    double totals[COSTS_MOST_BATCHES];
    for (uint32_t b = 0; b < costs->batch_count; b++)
        totals[b] = costs->batches[b].total;
    add_cost(series->trends->pdata[0], index, costs, costs->total, totals);
    for (SymbolId id = 0; id < costs->symbol_count; id++) {
        const char *name = profile_symbol(costs->table, id)->name;
        if (strcmp(name, SYMBOL_REMAINDER) == 0)
            continue;
        const SymbolCost *cost = &costs->symbols[id];
        Trend *trend = g_hash_table_lookup(series->by_name, name);
        add_cost(trend ? trend : add_trend(series, name), index, costs,
                 series->inclusive ? cost->inclusive : cost->self,
                 series->inclusive ? cost->inclusive_by_batch : cost->self_by_batch);
    }
}

Estimate trend_cost(const Trend *trend, guint version)
{
    const Estimate none = {0, 0, KNOWN_FREEDOM};
    if (version < trend->since || version - trend->since >= trend->costs->len)
        return none;
    const Estimate cost = g_array_index(trend->costs, Estimate, version - trend->since);
    return cost.freedom > 0 ? cost : none;
}

double shift_change(const Shift *shift)
{
    const double before = trend_cost(shift->trend, shift->from).value;
    return before > 0 ? trend_cost(shift->trend, shift->to).value / before - 1 : NAN;
}

typedef struct {
    const Series *series;
    const Trend *trend;
    double tolerance;
    double floor;
} Gauge;

/* Growth must hold both by the clock and after allowing for the machine's speed. */
static bool surely_grew(const Gauge *gauge, guint from, guint to, double tolerance)
{
    const Version *earlier = series_version(gauge->series, from);
    const Version *later = series_version(gauge->series, to);
    Estimate before = trend_cost(gauge->trend, from);
    if (before.value <= 0)
        before.value = earlier->hidden;
    if (earlier->reference_ns > 0)
        before.value *= fmax(later->reference_ns / earlier->reference_ns, 1);
    const Trend *total = gauge->series->trends->pdata[0];
    const double floor =
        gauge->floor * fmax(trend_cost(total, from).value, trend_cost(total, to).value);
    const Estimate growth = estimate_difference(trend_cost(gauge->trend, to), before);
    return growth.value > fmax(floor, tolerance * before.value) &&
           estimate_p_above(growth, gauge->tolerance * before.value) < SHIFT_P;
}

static void find_creep(const Gauge *gauge, guint first, guint last, GArray *creep)
{
    /* It began where the cost was last as low as at first. */
    guint from = last;
    const double start = trend_cost(gauge->trend, first).value;
    while (from > first && trend_cost(gauge->trend, from).value > start)
        from--;
    const double much = CREEP_IN_TOLERANCES * gauge->tolerance;
    const Shift shift = {gauge->trend, from, last};
    if (last - from >= FEWEST_CREEPING_UPDATES && surely_grew(gauge, first, last, much))
        g_array_append_val(creep, shift);
}

void series_find_shifts(const Series *series, const Trend *trend, const Policy *policy,
                        GArray *steps, GArray *creep)
{
    const Policy settled = policy_settled(policy, series->exact);
    Gauge gauge = {series, trend, trend->name ? settled.symbol : settled.total, settled.floor};
    if (trend->name) {
        const SymbolRule rule = rules_for(&settled, trend->name);
        if (rule.ignore)
            return;
        if (!isnan(rule.tolerance))
            gauge.tolerance = rule.tolerance;
    } else if (!series->exact) {
        const Terms stored = {.method = METHOD_STORED, .policy = settled, .machine_factor = 1};
        gauge.tolerance = fmax(gauge.tolerance, standing_total_drift(&stored));
    }
    guint first = 0;
    const guint end = MIN(series->versions->len, trend->since + trend->costs->len + 1);
    for (guint to = MAX(trend->since, 1); to < end; to++) {
        if (!surely_grew(&gauge, to - 1, to, gauge.tolerance) &&
            !surely_grew(&gauge, to, to - 1, gauge.tolerance))
            continue;
        const Shift step = {trend, to - 1, to};
        g_array_append_val(steps, step);
        find_creep(&gauge, first, to - 1, creep);
        first = to;
    }
    find_creep(&gauge, first, series->versions->len - 1, creep);
}
