#include "harness/compare/comparison.h"

static void place_clear(void *data)
{
    Place *place = data;
    g_free(place->name);
    g_free(place->file);
}

static void finding_free(void *data)
{
    Finding *finding = data;
    place_clear(&finding->place);
    g_free(finding->object);
    g_array_unref(finding->via);
    g_free(finding->detail);
    g_free(finding);
}

Comparison *comparison_new(void)
{
    Comparison *comparison = g_new(Comparison, 1);
    *comparison = (Comparison){
        .verdict = VERDICT_INCONCLUSIVE,
        .total = CHANGE_UNKNOWN,
        .wall = CHANGE_UNKNOWN,
        .memory = CHANGE_UNKNOWN,
        .machine_change = NAN,
        .total_sensitivity = NAN,
        .symbol_sensitivity = NAN,
        .findings = g_ptr_array_new_with_free_func(finding_free),
        .symbols = g_array_new(FALSE, FALSE, sizeof(SymbolChange)),
        .notes = g_ptr_array_new_with_free_func(g_free),
    };
    return comparison;
}

void comparison_free(Comparison *comparison)
{
    if (!comparison)
        return;
    g_free(comparison->reason);
    g_free(comparison->unit);
    g_ptr_array_unref(comparison->findings);
    g_array_unref(comparison->symbols);
    g_ptr_array_unref(comparison->notes);
    g_free(comparison);
}

Finding *comparison_add_finding(Comparison *comparison, FindingKind kind, Metric metric)
{
    Finding *finding = g_new(Finding, 1);
    *finding = (Finding){
        .kind = kind,
        .metric = metric,
        .pair = NO_ID,
        .cost = CHANGE_UNKNOWN,
        .base_share = NAN,
        .new_share = NAN,
        .via = g_array_new(FALSE, TRUE, sizeof(Place)),
        .via_share = NAN,
        .growth = {NAN, NAN, NAN, NAN, NAN},
    };
    g_array_set_clear_func(finding->via, place_clear);
    g_ptr_array_add(comparison->findings, finding);
    return finding;
}

bool comparison_has(const Comparison *comparison, FindingKind kind)
{
    for (guint i = 0; i < comparison->findings->len; i++)
        if (((const Finding *)comparison->findings->pdata[i])->kind == kind)
            return true;
    return false;
}
