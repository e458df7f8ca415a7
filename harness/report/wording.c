#include "harness/report/wording.h"

enum {
    MOST_OUTPUT_LINES = 40,
    NEAREST_CALLERS = 5,
    MOST_CALLERS = 10,
};

/* The reference work varies by this much on a machine that has not changed. */
static const double NOTABLE_MACHINE_CHANGE = 0.05;
static const double NEARLY_ALL = 0.95;

static const struct {
    const char *label;
    const char *in_tally;
} OUTCOMES[OUTCOME_COUNT] = {
    [OUTCOME_FAILED] = {"FAIL", "failed"},
    [OUTCOME_ERROR] = {"ERROR", "in error"},
    [OUTCOME_INCONCLUSIVE] = {"INCONCLUSIVE", "inconclusive"},
    [OUTCOME_STORED] = {"STORED", "stored"},
    [OUTCOME_KEPT] = {"KEPT", "kept"},
    [OUTCOME_PASSED] = {"PASS", "passed"},
    [OUTCOME_NEW] = {"NEW", "new"},
    [OUTCOME_SKIPPED] = {"SKIPPED", "skipped"},
};

static const Outcome OUTCOME_OF_VERDICT[] = {
    [VERDICT_PASS] = OUTCOME_PASSED,
    [VERDICT_REGRESSION] = OUTCOME_FAILED,
    [VERDICT_ERROR] = OUTCOME_ERROR,
    [VERDICT_INCONCLUSIVE] = OUTCOME_INCONCLUSIVE,
};

Outcome outcome_of_workload(const WorkloadResult *workload)
{
    if (workload->status != STATUS_JUDGED)
        return workload->status == STATUS_NEW ? OUTCOME_NEW : OUTCOME_SKIPPED;
    if (workload->action != ACTION_NONE && workload->verdict == VERDICT_PASS)
        return workload->action == ACTION_STORED ? OUTCOME_STORED : OUTCOME_KEPT;
    return OUTCOME_OF_VERDICT[workload->verdict];
}

Outcome outcome_of_result(const Result *result)
{
    const Verdict verdict = result_verdict(result);
    if (verdict != VERDICT_PASS)
        return OUTCOME_OF_VERDICT[verdict];
    Outcome outcome = OUTCOME_SKIPPED; /* of a shard with nothing to judge */
    for (guint i = 0; i < result->workloads->len; i++)
        outcome = MIN(outcome, outcome_of_workload(result->workloads->pdata[i]));
    return outcome == OUTCOME_NEW ? OUTCOME_PASSED : outcome;
}

const char *outcome_label(Outcome outcome)
{
    return OUTCOMES[outcome].label;
}

static double failed_growth(const WorkloadResult *workload)
{
    const bool failed = workload->verdict == VERDICT_REGRESSION && workload->comparison;
    return failed ? fmax(workload->comparison->total.change, 0) : 0;
}

static int compare_workloads(const void *left, const void *right)
{
    const WorkloadResult *a = *(WorkloadResult *const *)left;
    const WorkloadResult *b = *(WorkloadResult *const *)right;
    const int order = (int)outcome_of_workload(a) - (int)outcome_of_workload(b);
    if (order != 0)
        return order;
    return (failed_growth(a) < failed_growth(b)) - (failed_growth(a) > failed_growth(b));
}

GPtrArray *wording_order(const Result *result)
{
    GPtrArray *order = g_ptr_array_new();
    g_ptr_array_extend(order, result->workloads, NULL, NULL);
    g_ptr_array_sort(order, compare_workloads);
    return order;
}

G_GNUC_PRINTF(3, 4)
static void add_part(GString *text, const char *separator, const char *format, ...)
{
    if (text->len > 0)
        g_string_append(text, separator);
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(text, format, arguments);
    va_end(arguments);
}

G_GNUC_PRINTF(1, 2) static char *safe_printf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return text_safe(text);
}

char *wording_tally(const Result *result)
{
    unsigned counts[OUTCOME_COUNT] = {0};
    for (guint i = 0; i < result->workloads->len; i++)
        counts[outcome_of_workload(result->workloads->pdata[i])]++;
    GString *text = g_string_new(NULL);
    for (Outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++)
        if (counts[outcome] > 0)
            add_part(text, ", ", "%u %s", counts[outcome], OUTCOMES[outcome].in_tally);
    if (counts[OUTCOME_SKIPPED] == result->workloads->len)
        add_part(text, ", so ", "nothing was compared");
    if (result->shard > 0)
        add_part(text, " ", "in shard %u of %u", result->shard, result->shard_count);
    return g_string_free(text, FALSE);
}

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
        add_part(text, " ", "%s →", figure_cost(comparison->total.base, unit).text);
    add_part(text, " ", "%s",
             figure_cost(compared ? comparison->total.new_value : costs->total, unit).text);
    if (counted_thing(unit, costs))
        add_part(text, " ", "%s", counted_thing(unit, costs));
    if (compared ? comparison->per_operation : costs_mean_run(costs).operations > 0)
        add_part(text, " ", "per operation");
    if (compared && isfinite(comparison->total.change))
        add_part(text, " ", "(%s)", figure_change(comparison->total.change).text);
    if (costs && measurement_size(costs) > 0)
        add_part(text, " ", "at N = %s", figure_size(measurement_size(costs)).text);
    return text_safe(text->str);
}

static char *describe_effort(const WorkloadResult *workload)
{
    const CostVector *costs = workload_result_costs(workload, SIDE_NEW, STATE_RUNNING);
    GString *text = g_string_new(NULL);
    if (costs)
        add_part(text, ", ", "%u run%s", costs->runs, costs->runs == 1 ? "" : "s");
    if (workload->seconds > 0)
        add_part(text, ", ", "%.1f s", workload->seconds);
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
        add_part(text, "", "%s in the total", figure_change(comparison->total_sensitivity).text);
    if (isfinite(comparison->symbol_sensitivity))
        add_part(text, ", or ", "a function growing by %s of the run",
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
        .against = workload->against ? safe_printf("against %s", workload->against) : g_strdup(""),
        .output = g_ptr_array_new_with_free_func(g_free),
        .remarks = g_ptr_array_new_with_free_func(g_free),
        .next_reason =
            workload->next_reason
                ? safe_printf("%s%s", workload->next_reason,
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

static char *describe_context(const Finding *finding, const char *unit)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const bool waits = finding->metric == METRIC_WAIT;
    if (finding->place.name && waits)
        add_part(text, "; ", "time spent waiting");
    if (finding->place.name && finding->inclusive)
        add_part(text, "; ", WORDING_INCLUSIVE);
    if (finding->place.name && g_strcmp0(unit, UNIT_PERCENT) != 0 && isfinite(finding->new_share)) {
        add_part(text, "; ", "%s of the %s", figure_share(finding->new_share).text,
                 waits ? "waiting" : "run");
        if (finding->metric == METRIC_GROWTH)
            add_part(text, " ", "at N = %s", figure_size(finding->growth.size).text);
        if (finding->base_share > 0)
            add_part(text, ", ", "was %s", figure_share(finding->base_share).text);
    }
    if (isfinite(finding->growth.half_of_run_at))
        add_part(text, "; ", "projected: half of the run at N = %s",
                 figure_size(finding->growth.half_of_run_at).text);
    if (finding->detail)
        add_part(text, "; ", "%s", finding->detail);
    return text_safe(text->str);
}

/* Everything comes through main, so as the whole path it is news only if the diff touched it. */
static bool has_telling_path(const Finding *finding)
{
    if (finding->via->len != 1)
        return finding->via->len > 0;
    const Place *caller = &g_array_index(finding->via, Place, 0);
    return caller->touched || finding->via_share < NEARLY_ALL ||
           !g_strv_contains((const char *const[]){"main", "main.main", NULL}, caller->name);
}

static char *describe_via(const Finding *finding)
{
    if (!has_telling_path(finding))
        return g_strdup("");
    if (!isfinite(finding->via_share))
        return g_strdup("called through");
    return g_strdup_printf("%s of the %s comes through",
                           figure_share(MIN(finding->via_share, 1)).text,
                           finding->kind == FINDING_REGRESSION ? "growth" : "change");
}

static void word_exponents(FindingWords *words, const Finding *finding)
{
    const GrowthFigures *growth = &finding->growth;
    words->base = figure_exponent(finding->cost.base);
    words->new_value = figure_exponent(finding->cost.new_value);
    words->change = finding->kind == FINDING_REGRESSION ? (Figure){"steeper"} : (Figure){"flatter"};
    if (isfinite(growth->limit)) {
        g_snprintf(words->base.text, sizeof words->base.text, "max_exponent %g", growth->limit);
        words->change = (Figure){"too steep"};
    }
    if (growth->low < growth->high) {
        g_free(words->interval);
        words->interval = g_strdup_printf("exponent %.2f to %.2f", growth->low, growth->high);
    }
}

FindingWords wording_finding(const Comparison *comparison, const Finding *finding)
{
    static const char *const kinds[] = {[FINDING_REGRESSION] = "regression",
                                        [FINDING_IMPROVEMENT] = "improved",
                                        [FINDING_MOVED] = "moved"};
    static const char *const wholes[] = {[METRIC_CPU] = "total",
                                         [METRIC_WAIT] = "wall time",
                                         [METRIC_MEMORY] = "peak memory",
                                         [METRIC_GROWTH] = "total"};
    const char *const units[] = {[METRIC_CPU] = comparison->unit,
                                 [METRIC_WAIT] = UNIT_NANOSECONDS,
                                 [METRIC_MEMORY] = UNIT_BYTES,
                                 [METRIC_GROWTH] = UNIT_COUNT};
    const char *unit = units[finding->metric];
    const Change *cost = &finding->cost;
    const bool has_interval = isfinite(cost->low) && isfinite(cost->high) && cost->low < cost->high;
    FindingWords words = {
        .kind = kinds[finding->kind],
        .subject = text_safe(finding->place.name ? finding->place.name : wholes[finding->metric]),
        .base = figure_cost(cost->base, unit),
        .new_value = figure_cost(cost->new_value, unit),
        .change = cost->base == 0 ? (Figure){"new"} : figure_change(cost->change),
        .interval = has_interval ? g_strdup_printf("%s to %s", figure_change(cost->low).text,
                                                   figure_change(cost->high).text)
                                 : g_strdup(""),
        .context = describe_context(finding, unit),
        .via_lead = describe_via(finding),
    };
    if (finding->metric == METRIC_GROWTH)
        word_exponents(&words, finding);
    return words;
}

void finding_words_clear(FindingWords *words)
{
    g_free(words->subject);
    g_free(words->interval);
    g_free(words->context);
    g_free(words->via_lead);
}

char *wording_location(const Place *place)
{
    if (!place->file || !*place->file)
        return g_strdup("");
    g_autofree char *file = g_path_get_basename(place->file);
    return place->line > 0 ? safe_printf("%s:%u", file, place->line) : text_safe(file);
}

GPtrArray *wording_findings(const WorkloadResult *workload, FindingKind kind)
{
    GPtrArray *findings = g_ptr_array_new();
    for (guint i = 0; workload->comparison && i < workload->comparison->findings->len; i++) {
        Finding *finding = workload->comparison->findings->pdata[i];
        if (finding->kind == kind)
            g_ptr_array_add(findings, finding);
    }
    return findings;
}

GPtrArray *wording_via(const Finding *finding)
{
    GPtrArray *shown = g_ptr_array_new();
    for (guint i = 0; has_telling_path(finding) && i < finding->via->len; i++) {
        Place *place = &g_array_index(finding->via, Place, i);
        const bool fills_the_gap = i == NEAREST_CALLERS && i + 1 == finding->via->len;
        if (i < NEAREST_CALLERS || fills_the_gap || (place->touched && shown->len < MOST_CALLERS))
            g_ptr_array_add(shown, place);
        else if (shown->pdata[shown->len - 1])
            g_ptr_array_add(shown, NULL);
    }
    return shown;
}
