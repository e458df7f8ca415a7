/* Fills the page's template. Everything that a profile names travels as JSON, and the script puts
 * it on the page as text. */
#include "harness/report/html.h"

#include "harness/report/html_assets.h"
#include "harness/report/html_data.h"
#include "harness/report/wording.h"
#include "harness/report/writers.h"

enum {
    PAGE_BUDGET = 100000, /* of symbols, and of frames, shared among the workloads */
    LEAST_BUDGET = 2000,
    MOST_FINDINGS = 100,
    MOST_FINDINGS_WITH_SOURCE = 20,
};

static void put(json_t *object, const char *key, json_t *value)
{
    json_object_set_new(object, key, value);
}

static json_t *safe_json(const char *text)
{
    g_autofree char *safe = text_safe(text);
    return json_text(safe);
}

static json_t *sentences(const GPtrArray *lines)
{
    json_t *array = json_array();
    for (guint i = 0; i < lines->len; i++)
        json_array_append_new(array, safe_json(lines->pdata[i]));
    return array;
}

/* `sources` may be NULL. */
static json_t *place_json(const Place *place, const HtmlSources *sources, bool inclusive)
{
    if (!place)
        return json_null();
    g_autofree char *location = wording_location(place);
    return json_pack("{so so sI sb so}", "name", safe_json(place->name), "location",
                     json_text(location), "line", (json_int_t)place->line, "touched",
                     place->touched, "source",
                     sources ? html_sources_excerpt(sources, place, inclusive) : json_null());
}

static json_t *finding_json(const Comparison *comparison, const Finding *finding,
                            const HtmlSources *sources)
{
    g_auto(FindingWords) words = wording_finding(comparison, finding);
    g_autoptr(GPtrArray) callers = wording_via(finding);
    json_t *via = json_array();
    for (guint i = 0; i < callers->len; i++)
        json_array_append_new(via, place_json(callers->pdata[i], sources, true));
    json_t *json =
        json_pack("{ss ss ss ss ss ss ss ss}", "kind", words.kind, "subject", words.subject, "base",
                  words.base.text, "new", words.new_value.text, "change", words.change.text,
                  "interval", words.interval, "context", words.context, "viaLead", words.via_lead);
    put(json, "state", json_integer(finding_state(finding)));
    put(json, "inclusive", json_boolean(finding->inclusive));
    put(json, "place", place_json(&finding->place, sources, finding->inclusive));
    put(json, "via", via);
    return json;
}

/* A workload with a comparison shows both sides; any other, its new side alone. */
static Pairing *pair_up(const WorkloadResult *workload, HtmlView *view)
{
    Pairing *pairing = workload->comparison ? workload_result_pairing(workload, view->state) : NULL;
    const CostVector *costs = workload_result_costs(workload, SIDE_NEW, view->state);
    if (pairing)
        view->comparison = workload->comparison;
    else if (costs)
        pairing = pairing_new(costs, costs);
    if (pairing && pairing->count == 0 && view->state == STATE_WAITING)
        g_clear_pointer(&pairing, pairing_free);
    view->pairing = pairing;
    return pairing;
}

static void add_views_and_findings(json_t *json, const WorkloadResult *workload, const char *root,
                                   uint32_t budget)
{
    const Comparison *comparison = workload->comparison;
    const guint count = comparison ? comparison->findings->len : 0;
    json_t *views = json_array();
    json_t *findings = json_array();
    for (guint i = 0; i < MIN(count, (guint)MOST_FINDINGS); i++)
        json_array_append_new(findings, json_null());
    for (ThreadState state = STATE_RUNNING; state <= STATE_WAITING; state++) {
        HtmlView view = {.state = state, .budget = budget};
        g_autoptr(Pairing) pairing = pair_up(workload, &view);
        g_autoptr(HtmlSources) sources = pairing ? html_sources_new(&view, root) : NULL;
        json_array_append_new(views, pairing ? html_view_json(&view) : json_null());
        for (guint i = 0; i < MIN(count, (guint)MOST_FINDINGS); i++) {
            const Finding *finding = comparison->findings->pdata[i];
            const HtmlSources *wanted = i < MOST_FINDINGS_WITH_SOURCE ? sources : NULL;
            if (finding_state(finding) == state)
                json_array_set_new(findings, i, finding_json(comparison, finding, wanted));
        }
    }
    put(json, "views", views);
    put(json, "findings", findings);
    put(json, "moreFindings", json_integer(count - (json_int_t)json_array_size(findings)));
}

static json_t *workload_json(const WorkloadResult *workload, const char *root, uint32_t budget)
{
    g_auto(WorkloadWords) words = wording_workload(workload);
    json_t *json = json_pack("{ss ss ss ss ss ss ss ss}", "label", outcome_label(words.outcome),
                             "name", words.name, "total", words.total, "effort", words.effort,
                             "against", words.against, "message", words.message, "nextReason",
                             words.next_reason, "nextCommand", words.next_command);
    put(json, "output", sentences(words.output));
    put(json, "remarks", sentences(words.remarks));
    put(json, "growth", html_growth_json(workload));
    add_views_and_findings(json, workload, root, budget);
    return json;
}

/* Only the page's own script may run, and nothing may be fetched. */
static char *content_policy(void)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)HTML_SCRIPT, -1);
    guint8 digest[32];
    gsize size = sizeof digest;
    g_checksum_get_digest(checksum, digest, &size);
    g_autofree char *hash = g_base64_encode(digest, size);
    return g_strdup_printf(
        "default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src 'sha256-%s'",
        hash);
}

/* With no "<", nothing in the data can close its element. */
static char *inert_json(const json_t *data)
{
    g_autofree char *text = json_dumps(data, JSON_COMPACT | JSON_REAL_PRECISION(7));
    GString *inert = g_string_sized_new(strlen(text));
    for (const char *at = text; *at; at++) {
        if (*at == '<')
            g_string_append(inert, "\\u003c");
        else
            g_string_append_c(inert, *at);
    }
    return g_string_free(inert, FALSE);
}

static void write_page(GString *out, const char *title, const char *fallback, const json_t *data)
{
    g_autofree char *policy = content_policy();
    g_autofree char *escaped_title = g_markup_escape_text(title, -1);
    g_autofree char *escaped_fallback = g_markup_escape_text(fallback, -1);
    g_autofree char *inert = inert_json(data);
    const char *const slots[][2] = {
        {"{{policy}}", policy},    {"{{title}}", escaped_title},
        {"{{style}}", HTML_STYLE}, {"{{fallback}}", escaped_fallback},
        {"{{data}}", inert},       {"{{script}}", HTML_SCRIPT},
    };
    const char *rest = HTML_PAGE;
    for (size_t i = 0; i < G_N_ELEMENTS(slots); i++) {
        const char *slot = strstr(rest, slots[i][0]);
        g_string_append_len(out, rest, slot - rest);
        g_string_append(out, slots[i][1]);
        rest = slot + strlen(slots[i][0]);
    }
    g_string_append(out, rest);
}

void html_write(GString *out, const Result *result, const TextStyle *style G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) order = outcome_order(result);
    const uint32_t budget = MAX(PAGE_BUDGET / MAX(order->len, 1U), (uint32_t)LEAST_BUDGET);
    json_t *workloads = json_array();
    for (guint i = 0; i < order->len; i++)
        json_array_append_new(workloads, workload_json(order->pdata[i], result->root, budget));
    const char *label = outcome_label(outcome_of_result(result));
    g_autofree char *tally = outcome_tally(result);
    g_autoptr(json_t) data = json_pack("{ss ss so so}", "label", label, "title", tally, "notes",
                                       sentences(result->notes), "workloads", workloads);
    g_autofree char *title = g_strdup_printf("%s: %s", label, tally);
    g_autoptr(GString) fallback = g_string_new(NULL);
    const TextStyle plain = text_style_plain();
    text_write(fallback, result, &plain);
    write_page(out, title, fallback->str, data);
}

void html_write_profile(GString *out, const CostVector *costs, const char *title)
{
    g_autoptr(Pairing) pairing = pairing_new(costs, costs);
    const HtmlView view = {.pairing = pairing, .budget = PAGE_BUDGET};
    g_autofree char *safe = text_safe(title);
    g_autoptr(json_t) data =
        json_pack("{ss so so}", "title", safe, "notes", sentences(costs->table->notes), "profile",
                  html_view_json(&view));
    write_page(out, safe, "The flame graph needs JavaScript.", data);
}
