/* JUnit XML: one test case for each workload. */
#include "harness/report/wording.h"
#include "harness/report/writers.h"

typedef struct {
    unsigned tests;
    unsigned failures;
    unsigned errors;
    unsigned skipped;
    double seconds;
} Counts;

G_GNUC_PRINTF(2, 3) static void append_escaped(GString *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append(out, text);
}

static char *summarize(const WorkloadResult *workload, const WorkloadWords *words)
{
    g_autoptr(GPtrArray) regressions = wording_findings(workload, FINDING_REGRESSION);
    if (words->outcome != OUTCOME_FAILED || regressions->len == 0)
        return g_strdup(*words->message ? words->message : outcome_label(words->outcome));
    g_auto(FindingWords) worst = wording_finding(workload->comparison, regressions->pdata[0]);
    return g_strdup_printf("%s: %s → %s (%s)", worst.subject, worst.base.text, worst.new_value.text,
                           worst.change.text);
}

static void write_case(GString *out, const WorkloadResult *workload, Counts *counts)
{
    g_auto(WorkloadWords) words = wording_workload(workload);
    g_autofree char *summary = summarize(workload, &words);
    g_autoptr(GString) report = g_string_new(NULL);
    const TextStyle plain = text_style_plain();
    text_write_workload(report, workload, &plain);

    counts->tests++;
    counts->seconds += workload->seconds;
    append_escaped(out, "    <testcase classname=\"hotgate\" name=\"%s\" time=\"%.3f\">\n",
                   words.name, workload->seconds);
    if (words.outcome == OUTCOME_FAILED) {
        counts->failures++;
        append_escaped(out, "      <failure type=\"regression\" message=\"%s\">%s</failure>\n",
                       summary, report->str);
    } else if (words.outcome == OUTCOME_ERROR || words.outcome == OUTCOME_INCONCLUSIVE) {
        counts->errors++;
        append_escaped(out, "      <error type=\"%s\" message=\"%s\">%s</error>\n",
                       words.outcome == OUTCOME_ERROR ? "error" : "inconclusive", summary,
                       report->str);
    } else if (workload->status != STATUS_JUDGED) {
        counts->skipped++;
        append_escaped(out, "      <skipped message=\"%s\"/>\n", summary);
    } else {
        append_escaped(out, "      <system-out>%s</system-out>\n", report->str);
    }
    g_string_append(out, "    </testcase>\n");
}

static void open_element(GString *out, const char *start, const Counts *counts)
{
    g_string_append_printf(out,
                           "%s name=\"hotgate\" tests=\"%u\" failures=\"%u\" errors=\"%u\" "
                           "skipped=\"%u\" time=\"%.3f\">\n",
                           start, counts->tests, counts->failures, counts->errors, counts->skipped,
                           counts->seconds);
}

void junit_write(GString *out, const Result *result, const TextStyle *style G_GNUC_UNUSED)
{
    Counts counts = {0};
    g_autoptr(GString) cases = g_string_new(NULL);
    for (guint i = 0; i < result->workloads->len; i++)
        write_case(cases, result->workloads->pdata[i], &counts);
    /* A file without failures or errors reads as a pass. */
    if (result_verdict(result) != VERDICT_PASS && counts.failures + counts.errors == 0) {
        g_autoptr(Result) stand_in = result_new();
        WorkloadResult *suite = result_add_workload(stand_in, "all workloads");
        suite->message = outcome_tally(result);
        write_case(cases, suite, &counts);
    }

    g_string_append(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    open_element(out, "<testsuites", &counts);
    open_element(out, "  <testsuite", &counts);
    g_string_append(out, cases->str);
    if (result->notes->len > 0) {
        g_string_append(out, "    <system-out>");
        for (guint i = 0; i < result->notes->len; i++) {
            g_autofree char *note = text_safe(result->notes->pdata[i]);
            append_escaped(out, "%s\n", note);
        }
        g_string_append(out, "</system-out>\n");
    }
    g_string_append(out, "  </testsuite>\n</testsuites>\n");
}
