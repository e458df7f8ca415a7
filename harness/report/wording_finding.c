/* The phrases about one finding. */
#include "harness/report/wording.h"

enum {
    NEAREST_CALLERS = 5,
    MOST_CALLERS = 10,
};

static const double NEARLY_ALL = 0.95;

static char *describe_context(const Finding *finding, const char *unit)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const bool waits = finding->metric == METRIC_WAIT;
    if (finding->place.name && waits)
        text_add_part(text, "; ", "time spent waiting");
    if (finding->place.name && finding->inclusive)
        text_add_part(text, "; ", WORDING_INCLUSIVE);
    if (finding->place.name && g_strcmp0(unit, UNIT_PERCENT) != 0 && isfinite(finding->new_share)) {
        text_add_part(text, "; ", "%s of the %s", figure_share(finding->new_share).text,
                      waits ? "waiting" : "run");
        if (finding->metric == METRIC_GROWTH)
            text_add_part(text, " ", "at N = %s", figure_size(finding->growth.size).text);
        if (finding->base_share > 0)
            text_add_part(text, ", ", "was %s", figure_share(finding->base_share).text);
    }
    if (isfinite(finding->growth.half_of_run_at))
        text_add_part(text, "; ", "projected: half of the run at N = %s",
                      figure_size(finding->growth.half_of_run_at).text);
    if (finding->detail)
        text_add_part(text, "; ", "%s", finding->detail);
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
    return place->line > 0 ? text_safe_printf("%s:%u", file, place->line) : text_safe(file);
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
