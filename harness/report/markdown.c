/* GitHub-flavoured Markdown, for a pull request's comment or a job summary. */
#include "harness/report/wording.h"
#include "harness/report/writers.h"

enum {
    /* GitHub refuses a comment of over 65,536 characters. */
    MOST_BYTES = 64000,
    MOST_TABLE_BYTES = 20000,
    MOST_NOTE_BYTES = 4000,
    MOST_REGRESSIONS = 10,
    MOST_QUIET_FINDINGS = 5, /* of each kind */
    WIDEST_NAME = 100,
    WIDEST_LINE = 400,
};

static const char *const ICONS[OUTCOME_COUNT] = {
    [OUTCOME_FAILED] = "❌", [OUTCOME_ERROR] = "💥",   [OUTCOME_INCONCLUSIVE] = "❓",
    [OUTCOME_STORED] = "💾", [OUTCOME_KEPT] = "✅",    [OUTCOME_PASSED] = "✅",
    [OUTCOME_NEW] = "🆕",    [OUTCOME_SKIPPED] = "➖",
};

static bool is_markup(const char *text, const char *at)
{
    if (*at == '_')
        return at == text || !g_ascii_isalnum(at[-1]) || !g_ascii_isalnum(at[1]);
    const bool starts_list =
        at == text + strspn(text, " 0123456789") && strchr("+-=.)", *at) && !g_ascii_isdigit(at[1]);
    const bool makes_link = strncmp(at, "://", 3) == 0 ||
                            (*at == '.' && at - text >= 3 && strncmp(at - 3, "www", 3) == 0);
    return starts_list || makes_link || strchr("\\`*[]<>|&~#$", *at);
}

static void append_prose(GString *out, const char *whole)
{
    g_autofree char *text = text_shorten(whole, WIDEST_LINE);
    for (const char *at = text; *at; at++) {
        if (is_markup(text, at))
            g_string_append_c(out, '\\');
        g_string_append_c(out, *at);
        /* No escape stops GitHub from notifying @someone or linking #1; an invisible gap does. */
        if (*at == '@' || *at == '#')
            g_string_append(out, "&#8203;");
    }
}

/* More backticks in a row than the text has. */
static char *fence_for(const char *text, size_t shortest)
{
    size_t length = shortest;
    for (const char *at = strchr(text, '`'); at; at = strchr(at + strspn(at, "`"), '`'))
        length = MAX(length, strspn(at, "`") + 1);
    return g_strnfill(length, '`');
}

static void append_code(GString *out, const char *safe)
{
    g_autofree char *fence = fence_for(safe, 1);
    const char *gap = fence[1] || !*safe ? " " : "";
    g_string_append_printf(out, "%s%s%s%s%s", fence, gap, safe, gap, fence);
}

static void append_name(GString *out, const char *name)
{
    g_autofree char *shortened = text_shorten(name, WIDEST_NAME);
    append_code(out, shortened);
}

/* In a table, a pipe ends the cell even inside code. */
static void append_name_in_cell(GString *out, const char *name)
{
    g_autoptr(GString) code = g_string_new(NULL);
    append_name(code, name);
    g_string_replace(code, "\\|", "\\x5c|", 0);
    g_string_replace(code, "|", "\\|", 0);
    g_string_append(out, code->str);
}

static void append_place(GString *out, const Place *place)
{
    g_autofree char *location = wording_location(place);
    if (*location) {
        g_string_append(out, " at ");
        append_name(out, location);
    }
    if (place->touched)
        g_string_append(out, " **(" WORDING_TOUCHED ")**");
}

static void write_via(GString *out, const Finding *finding, const char *lead)
{
    g_autoptr(GPtrArray) callers = wording_via(finding);
    g_string_append_printf(out, "  - %s ", lead);
    for (guint i = 0; i < callers->len; i++) {
        const Place *place = callers->pdata[i];
        g_string_append(out, i > 0 ? " ← " : "");
        if (place) {
            append_name(out, place->name);
            append_place(out, place);
        } else {
            g_string_append(out, "…");
        }
    }
    g_string_append_c(out, '\n');
}

static void write_finding(GString *out, const Comparison *comparison, const Finding *finding)
{
    g_auto(FindingWords) words = wording_finding(comparison, finding);
    const bool loud = finding->kind == FINDING_REGRESSION;
    g_string_append_printf(out, "- %s%s", loud ? "" : words.kind, loud ? "" : ": ");
    append_name(out, words.subject);
    append_place(out, &finding->place);
    g_string_append_printf(out, ": %s → %s, %s%s%s", words.base.text, words.new_value.text,
                           loud ? "**" : "", words.change.text, loud ? "**" : "");
    if (*words.interval)
        g_string_append_printf(out, " (%s)", words.interval);
    if (*words.context) {
        g_string_append(out, "; ");
        append_prose(out, words.context);
    }
    g_string_append_c(out, '\n');
    if (loud && *words.via_lead)
        write_via(out, finding, words.via_lead);
}

static void write_findings(GString *out, const WorkloadResult *workload, FindingKind kind,
                           guint most)
{
    g_autoptr(GPtrArray) findings = wording_findings(workload, kind);
    for (guint i = 0; i < MIN(findings->len, most); i++)
        write_finding(out, workload->comparison, findings->pdata[i]);
    if (findings->len > most)
        g_string_append_printf(out, "- … and %u more\n", findings->len - most);
}

static void write_paragraph(GString *out, const char *text)
{
    if (!*text)
        return;
    append_prose(out, text + strspn(text, " "));
    g_string_append(out, "\n\n");
}

static void write_output(GString *out, const GPtrArray *lines)
{
    g_autoptr(GString) block = g_string_new(NULL);
    for (guint i = 0; i < lines->len; i++) {
        g_autofree char *line = text_shorten(lines->pdata[i], WIDEST_LINE);
        g_string_append_printf(block, "%s\n", line);
    }
    g_autofree char *fence = fence_for(block->str, 3);
    if (block->len > 0)
        g_string_append_printf(out, "%stext\n%s%s\n\n", fence, block->str, fence);
}

static void write_section(GString *out, const WorkloadResult *workload, guint most_regressions)
{
    g_auto(WorkloadWords) words = wording_workload(workload);
    const bool folded = words.outcome == OUTCOME_PASSED;
    if (folded) {
        g_autofree char *name = text_shorten(words.name, WIDEST_NAME);
        g_autofree char *escaped = g_markup_escape_text(name, -1);
        g_string_append_printf(out, "<details><summary><code>%s</code> passed</summary>\n\n",
                               escaped);
    } else {
        g_string_append_printf(out, "### %s ", ICONS[words.outcome]);
        append_name(out, words.name);
        g_string_append(out, "\n\n");
    }
    write_paragraph(out, words.message);
    write_output(out, words.output);
    const size_t before = out->len;
    write_findings(out, workload, FINDING_REGRESSION, most_regressions);
    write_findings(out, workload, FINDING_IMPROVEMENT, MIN(most_regressions, MOST_QUIET_FINDINGS));
    write_findings(out, workload, FINDING_MOVED, MIN(most_regressions, MOST_QUIET_FINDINGS));
    g_string_append(out, out->len > before ? "\n" : "");
    for (guint i = 0; i < words.remarks->len; i++)
        write_paragraph(out, words.remarks->pdata[i]);
    if (*words.next_command) {
        append_prose(out, words.next_reason);
        g_string_append_c(out, ' ');
        append_code(out, words.next_command);
        g_string_append(out, "\n\n");
    }
    g_string_append(out, folded ? "</details>\n\n" : "");
}

static void write_row(GString *out, const WorkloadResult *workload)
{
    g_auto(WorkloadWords) words = wording_workload(workload);
    g_string_append_printf(out, "| %s %s | ", ICONS[words.outcome], outcome_label(words.outcome));
    append_name_in_cell(out, words.name);
    g_string_append(out, " | ");
    g_autofree char *rest =
        g_strconcat(words.effort, *words.effort && *words.against ? ", " : "", words.against, NULL);
    append_prose(out, words.total);
    g_string_append(out, " | ");
    append_prose(out, rest);
    g_string_append(out, " |\n");
}

/* Appends a piece, unless that would take `out` beyond `limit`. */
static bool append_within(GString *out, const GString *piece, size_t limit)
{
    if (out->len + piece->len > limit)
        return false;
    g_string_append(out, piece->str);
    return true;
}

static void write_table(GString *out, const GPtrArray *order, size_t limit)
{
    g_string_append(out, "| Verdict | Workload | Total | Measured |\n|---|---|---|---|\n");
    for (guint i = 0; i < order->len; i++) {
        g_autoptr(GString) row = g_string_new(NULL);
        write_row(row, order->pdata[i]);
        if (!append_within(out, row, limit)) {
            g_string_append_printf(out, "| | … and %u more | | |\n", order->len - i);
            break;
        }
    }
    g_string_append_c(out, '\n');
}

static void write_notes(GString *out, const GPtrArray *notes, size_t limit)
{
    for (guint i = 0; i < notes->len; i++) {
        g_autoptr(GString) note = g_string_new(NULL);
        write_paragraph(note, notes->pdata[i]);
        if (!append_within(out, note, limit)) {
            g_string_append_printf(out, "… and %u more notes\n\n", notes->len - i);
            break;
        }
    }
}

/* Where room is short, a workload keeps only its worst finding. */
static bool fit_section(GString *out, const WorkloadResult *workload, size_t limit)
{
    g_autoptr(GString) section = g_string_new(NULL);
    write_section(section, workload, MOST_REGRESSIONS);
    if (append_within(out, section, limit))
        return true;
    write_section(g_string_truncate(section, 0), workload, 1);
    return append_within(out, section, limit);
}

void markdown_write(GString *out, const Result *result, const TextStyle *style G_GNUC_UNUSED)
{
    const size_t limit = out->len + MOST_BYTES;
    g_autofree char *tally = outcome_tally(result);
    g_string_append_printf(out, "## %s hotgate: %s\n\n", ICONS[outcome_of_result(result)], tally);
    g_autoptr(GPtrArray) order = outcome_order(result);
    if (order->len > 0)
        write_table(out, order, out->len + MOST_TABLE_BYTES);
    write_notes(out, result->notes, out->len + MOST_NOTE_BYTES);
    guint left_out = 0;
    for (guint i = 0; i < order->len; i++)
        left_out += !fit_section(out, order->pdata[i], limit);
    if (left_out > 0)
        g_string_append_printf(out,
                               "The details of %u more did not fit; the HTML and JSON reports have "
                               "them.\n\n",
                               left_out);
    g_string_truncate(out, out->len - 1);
}
