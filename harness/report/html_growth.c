/* The curves of cost against N, for growth.js. */
#include "harness/compare/curves.h"
#include "harness/report/html_data.h"
#include "harness/text/figure.h"
#include "harness/text/line.h"

enum {
    MOST_PLOTS = 6
};

typedef struct {
    Curves *curves[SIDE_COUNT];
    const Pairing *pairing;
    json_t *plots;
    GArray *plotted; /* PairId */
} Plotter;

static json_t *curve_json(const Curve *curve)
{
    json_t *points = json_array();
    for (uint32_t i = 0; i < curve->count; i++)
        json_array_append_new(points,
                              json_pack("[ooo]", json_figure(curve->size[i]),
                                        json_figure(curve->cost[i]), json_figure(curve->error[i])));
    const bool fitted = curve_last(curve) > 3 * curve->error[curve->count - 1];
    return json_pack("{so ss}", "points", points, "exponent",
                     fitted ? figure_exponent(fit_curve(curve).exponent).text : "too few samples");
}

/* NO_ID plots the total. */
static void add_plot(Plotter *plotter, PairId pair, bool inclusive, bool failed)
{
    for (guint i = 0; i < plotter->plotted->len; i++)
        if (i + 1 == MOST_PLOTS || g_array_index(plotter->plotted, PairId, i) == pair)
            return;
    g_array_append_val(plotter->plotted, pair);
    json_t *sides = json_array();
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const Curves *curves = plotter->curves[side];
        if (!curves) {
            json_array_append_new(sides, json_null());
            continue;
        }
        const Curve curve =
            pair == NO_ID
                ? curves_of_total(curves)
                : curves_of_symbol(curves, plotter->pairing->pairs[pair].id[side], inclusive);
        json_array_append_new(sides, curve_json(&curve));
    }
    g_autofree char *name =
        text_safe(pair == NO_ID ? "Total" : plotter->pairing->pairs[pair].symbol->name);
    json_array_append_new(plotter->plots,
                          json_pack("{so sb sb so}", "name", json_text(name), "inclusive",
                                    inclusive, "failed", failed, "sides", sides));
}

/* By name, since a finding that had no base has no pair. */
static void plot_findings(Plotter *plotter, const Comparison *comparison)
{
    const Pairing *pairing = plotter->pairing;
    for (guint i = 0; comparison && i < comparison->findings->len; i++) {
        const Finding *finding = comparison->findings->pdata[i];
        PairId pair = plotter->curves[SIDE_BASE] ? finding->pair : 0;
        while (pair < pairing->count &&
               g_strcmp0(pairing->pairs[pair].symbol->name, finding->place.name) != 0)
            pair++;
        if (pair < pairing->count && finding->metric != METRIC_WAIT &&
            finding->kind != FINDING_MOVED)
            add_plot(plotter, pair, finding->inclusive, finding->kind == FINDING_REGRESSION);
    }
}

json_t *html_growth_json(const WorkloadResult *workload)
{
    const Measurement *measured = workload->sides[SIDE_NEW];
    const Measurement *base = workload->comparison ? workload->sides[SIDE_BASE] : NULL;
    g_autoptr(Curves) after = curves_new(measured, 1);
    if (!after)
        return json_null();
    /* Another machine's times are drawn as if its largest run had taken as long. */
    const bool rescaled = base && workload->comparison->method == METHOD_SHARES;
    g_autoptr(Curves) before =
        curves_new(base, rescaled ? measured->running->total / base->running->total : 1);
    const CostVector *costs = measured->running;
    g_autoptr(Pairing) pairing = pairing_new(base && before ? base->running : costs, costs);
    g_autoptr(GArray) plotted = g_array_new(FALSE, FALSE, sizeof(PairId));
    Plotter plotter = {{before, after}, pairing, json_array(), plotted};
    plot_findings(&plotter, workload->comparison);
    add_plot(&plotter, NO_ID, false, false);
    g_autofree SymbolId *ranking = costs_ranking(costs, false);
    for (uint32_t rank = 0; rank < MIN(costs->symbol_count, (uint32_t)MOST_PLOTS); rank++)
        add_plot(&plotter, pairing->of_symbol[SIDE_NEW][ranking[rank]], false, false);
    return json_pack("{so sb so}", "unit", json_text(costs->table->unit), "rescaled",
                     rescaled && before, "plots", plotter.plots);
}
