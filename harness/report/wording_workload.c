/* The phrases about a workload as a whole. */
#include "harness/report/wording.h"

enum {
    MOST_OUTPUT_LINES = 40
};

/* The reference work varies by this much on a machine that has not changed. */
static const double NOTABLE_MACHINE_CHANGE = 0.05;

/* What a figure counts, where the figure does not say so itself; else NULL. */
static const char *counted_thing(const char *unit, const CostVector *costs)
{
    if (g_strcmp0(unit, UNIT_NANOSECONDS) == 0 || g_strcmp0(unit, UNIT_BYTES) == 0 ||
        g_strcmp0(unit, UNIT_PERCENT) == 0)
        return NULL;
    return g_strcmp0(unit, UNIT_COUNT) == 0 && costs && *costs->table->event ? costs->table->event
                                                                             : unit;
}

static char *describe_total(const WorkloadResult *workload)
{
    const Comparison *comparison = workload->comparison;
    const CostVector *costs = workload_result_costs(workload, SIDE_NEW, STATE_RUNNING);
    if (comparison && comparison->method == METHOD_SHARES)
        return g_strdup("compared by share of the run");
    const bool compared = comparison && isfinite(comparison->total.new_value);
    if (!compared && !costs)
        return g_strdup("");

    const char *unit = compared ? comparison->unit : costs->table->unit;
    g_autoptr(GString) text = g_string_new(NULL);
    if (compared)
        text_add_part(text, " ", "%s →", figure_cost(comparison->total.base, unit).text);
    text_add_part(text, " ", "%s",
                  figure_cost(compared ? comparison->total.new_value : costs->total, unit).text);
    if (counted_thing(unit, costs))
        text_add_part(text, " ", "%s", counted_thing(unit, costs));
    if (compared ? comparison->per_operation : costs_are_per_operation(costs))
        text_add_part(text, " ", "per operation");
    if (compared && isfinite(comparison->total.change))
        text_add_part(text, " ", "(%s)", figure_change(comparison->total.change).text);
    if (costs && measurement_size(costs) > 0)
        text_add_part(text, " ", "at N = %s", figure_size(measurement_size(costs)).text);
    return text_safe(text->str);
}

static char *describe_effort(const WorkloadResult *workload)
{
    const CostVector *costs = workload_result_costs(workload, SIDE_NEW, STATE_RUNNING);
    GString *text = g_string_new(NULL);
    if (costs)
        text_add_part(text, ", ", "%u run%s", costs->runs, costs->runs == 1 ? "" : "s");
    if (workload->seconds > 0)
        text_add_part(text, ", ", "%.1f s", workload->seconds);
    return g_string_free(text, FALSE);
}

static void split_message(WorkloadWords *words, const WorkloadResult *workload)
{
    const char *reason = workload->comparison ? workload->comparison->reason : NULL;
    const char *message = workload->message ? workload->message : reason;
    g_autofree char *trimmed = g_strchomp(g_strdup(message ? message : ""));
    g_auto(GStrv) lines = g_strsplit(trimmed, "\n", -1);
    const guint count = g_strv_length(lines);
    words->message = text_safe(count > 0 ? g_strchomp(lines[0]) : "");
    const guint left_out = count > MOST_OUTPUT_LINES + 2 ? count - MOST_OUTPUT_LINES - 1 : 0;
    if (left_out > 0)
        g_ptr_array_add(words->output, g_strdup_printf("… %u earlier lines", left_out));
    for (guint i = 1 + left_out; i < count; i++)
        g_ptr_array_add(words->output, text_safe(g_strchomp(lines[i])));
    if (reason && strcmp(reason, message) != 0)
        g_ptr_array_add(words->remarks, text_safe(reason));
}

static void remark_on_sensitivity(GPtrArray *remarks, const Comparison *comparison)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (isfinite(comparison->total_sensitivity))
        text_add_part(text, "", "%s in the total",
                      figure_change(comparison->total_sensitivity).text);
    if (isfinite(comparison->symbol_sensitivity))
        text_add_part(text, ", or ", "a function growing by %s of the run",
                      figure_share(comparison->symbol_sensitivity).text);
    if (text->len > 0)
        g_ptr_array_add(remarks, g_strdup_printf("Would have caught %s.", text->str));
}

/* The total is CPU time, which says nothing of a change in waiting. */
static void remark_on_wall_time(GPtrArray *remarks, const Comparison *comparison)
{
    bool waits = false;
    for (guint i = 0; i < comparison->findings->len; i++) {
        const Finding *finding = comparison->findings->pdata[i];
        if (finding->metric == METRIC_WAIT && !finding->place.name)
            return;
        waits = waits || finding->metric == METRIC_WAIT;
    }
    const Change *wall = &comparison->wall;
    if (waits && isfinite(wall->change))
        g_ptr_array_add(remarks,
                        g_strdup_printf("Wall time: %s → %s (%s).",
                                        figure_cost(wall->base, UNIT_NANOSECONDS).text,
                                        figure_cost(wall->new_value, UNIT_NANOSECONDS).text,
                                        figure_change(wall->change).text));
}

static void remark_on_machine(GPtrArray *remarks, double change)
{
    if (fabs(change) >= NOTABLE_MACHINE_CHANGE)
        g_ptr_array_add(remarks,
                        g_strdup_printf("The machine is %s %s than when the baseline was stored; "
                                        "the verdict allows for that.",
                                        figure_share(fabs(change)).text,
                                        change > 0 ? "slower" : "faster"));
}

static void add_notes(GPtrArray *remarks, const GPtrArray *notes)
{
    for (guint i = 0; i < notes->len; i++) {
        g_autofree char *note = text_safe(notes->pdata[i]);
        if (!g_ptr_array_find_with_equal_func(remarks, note, g_str_equal, NULL))
            g_ptr_array_add(remarks, g_steal_pointer(&note));
    }
}

WorkloadWords wording_workload(const WorkloadResult *workload)
{
    WorkloadWords words = {
        .outcome = outcome_of_workload(workload),
        .name = text_safe(workload->name),
        .total = describe_total(workload),
        .effort = describe_effort(workload),
        .against =
            workload->against ? text_safe_printf("against %s", workload->against) : g_strdup(""),
        .output = g_ptr_array_new_with_free_func(g_free),
        .remarks = g_ptr_array_new_with_free_func(g_free),
        .next_reason =
            workload->next_reason
                ? text_safe_printf("%s%s", workload->next_reason,
                                   g_str_has_suffix(workload->next_reason, ":") ? "" : " Run:")
                : g_strdup("Run:"),
        .next_command = text_safe(workload->next_command),
    };
    split_message(&words, workload);
    const Comparison *comparison = workload->comparison;
    if (comparison) {
        if (words.outcome == OUTCOME_PASSED)
            remark_on_sensitivity(words.remarks, comparison);
        remark_on_wall_time(words.remarks, comparison);
        remark_on_machine(words.remarks, comparison->machine_change);
        add_notes(words.remarks, comparison->notes);
    }
    add_notes(words.remarks, workload->notes);
    return words;
}

void workload_words_clear(WorkloadWords *words)
{
    g_free(words->name);
    g_free(words->total);
    g_free(words->effort);
    g_free(words->against);
    g_free(words->message);
    g_ptr_array_unref(words->output);
    g_ptr_array_unref(words->remarks);
    g_free(words->next_reason);
    g_free(words->next_command);
}
