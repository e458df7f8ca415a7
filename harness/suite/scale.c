#include "harness/suite/scale.h"

#include "analyzers/base/error.h"
#include "harness/compare/curves.h"
#include "harness/compare/scaling.h"
#include "harness/suite/costs_json.h"
#include "harness/suite/document.h"
#include "harness/text/texts.h"

static const double LARGEST_SIZE = 1e12;
static const double LEAST_LISTED_SHARE = 0.01;

enum {
    BATCH_DIVISOR = 3, /* only means and their errors are needed of the smaller sizes */
    MOST_LISTED = 20,
};

static int smallest_first(gconstpointer left, gconstpointer right)
{
    const double a = *(const double *)left;
    const double b = *(const double *)right;
    return (a > b) - (a < b);
}

static bool read_sizes(json_t *list, GArray *sizes, GError **error)
{
    if (!json_is_array(list))
        return document_refuse(list, "a list such as [2000, 4000, 8000, 16000]", error);
    if (json_array_size(list) < WORKLOAD_FEWEST_SIZES ||
        json_array_size(list) > WORKLOAD_MOST_SIZES)
        return FAIL(error, ERROR_INPUT,
                    "give from %d to %d sizes, not %zu; four that double work well",
                    WORKLOAD_FEWEST_SIZES, WORKLOAD_MOST_SIZES, json_array_size(list));
    for (size_t i = 0; i < json_array_size(list); i++) {
        const double size = json_number_value(json_array_get(list, i));
        if (size < 1 || size > LARGEST_SIZE || size != trunc(size))
            return document_refuse(json_array_get(list, i), "a whole number from 1 to 10^12",
                                   error);
        g_array_append_val(sizes, size);
    }
    g_array_sort(sizes, smallest_first);
    for (guint i = 1; i < sizes->len; i++)
        if (g_array_index(sizes, double, i) == g_array_index(sizes, double, i - 1))
            return FAIL(error, ERROR_INPUT, "%.0f is there twice; give each size once",
                        g_array_index(sizes, double, i));
    return true;
}

bool scale_read(json_t *value, void *field, GError **error)
{
    if (json_object_size(value) != 1 || !json_object_get(value, "N"))
        return document_refuse(
            value, "an object whose one key is N, such as {\"N\": [2000, 4000, 8000, 16000]}",
            error);
    GArray *sizes = *(GArray **)field = g_array_new(FALSE, FALSE, sizeof(double));
    return read_sizes(json_object_get(value, "N"), sizes, error) || document_blame("N", error);
}

bool scale_check(const Workload *workload, GError **error)
{
    if (!workload->sizes)
        return !scaling_has_limits(workload) ||
               FAIL(error, ERROR_INPUT,
                    "\"max_exponent\" needs sizes: add \"scale\": {\"N\": [...]}, and {N} to the "
                    "command");
    if (workload_mentions_size(workload->build) || workload_mentions_size(workload->requires) ||
        workload_mentions_size((char **)WORDS(workload->directory)))
        return FAIL(error, ERROR_INPUT,
                    "\"build\", \"requires\" and \"directory\" are the same for all sizes and "
                    "cannot hold {N}; use it in \"setup\", \"prepare\" or \"command\"");
    return workload_mentions_size(workload->command) || workload_mentions_size(workload->prepare) ||
           workload_mentions_size(workload->env) ||
           workload_mentions_size((char **)WORDS(workload->stdin_path)) ||
           FAIL(error, ERROR_INPUT,
                "\"scale\": every size would do the same work; put {N} in \"command\", "
                "\"prepare\", \"env\" or \"stdin\"");
}

static json_t *exponents_json(const Measurement *measurement)
{
    const CostVector *costs = measurement->running;
    g_autoptr(Curves) curves = curves_new(measurement, 1);
    g_autofree SymbolId *ranking = costs_ranking(costs, false);
    json_t *list = json_array();
    for (uint32_t rank = 0; rank < MIN(costs->symbol_count, (uint32_t)MOST_LISTED); rank++) {
        if (costs->symbols[ranking[rank]].self <= LEAST_LISTED_SHARE * costs->total)
            break;
        const Curve curve = curves_of_symbol(curves, ranking[rank], false);
        const Fit fit = fit_curve(&curve);
        g_autofree char *text =
            g_strdup_printf("N^%.2f (%.2f to %.2f)", fit.exponent, fit.low, fit.high);
        json_array_append_new(
            list,
            json_pack("{so ss}", "name",
                      json_text(profile_symbol(costs->table, ranking[rank])->name), "self", text));
    }
    return list;
}

void scale_write_measurement(const Measurement *measurement, const char *root, PruneLimits limits,
                             json_t *json)
{
    if (!measurement->smaller)
        return;
    /* Together they list as many symbols as the largest size does, and no stacks. */
    const PruneLimits fewer = {limits.batches / BATCH_DIVISOR + 1,
                               limits.symbols / measurement->smaller->len + 1, 1};
    json_t *smaller = json_object();
    for (guint i = 0; i < measurement->smaller->len; i++) {
        g_autoptr(CostVector) pruned = costs_prune(measurement->smaller->pdata[i], NULL, fewer);
        g_autofree char *size = g_strdup_printf("%.0f", measurement_size(pruned));
        json_object_set_new(smaller, size, costs_to_json(pruned, root));
    }
    json_object_set_new(json, "exponents", exponents_json(measurement));
    json_object_set_new(json, "smaller", smaller);
}

static int smallest_vector_first(gconstpointer left, gconstpointer right)
{
    const double sizes[] = {measurement_size(*(CostVector *const *)left),
                            measurement_size(*(CostVector *const *)right)};
    return smallest_first(&sizes[0], &sizes[1]);
}

static bool read_smaller(json_t *smaller, Measurement *measurement, GError **error)
{
    if (json_object_size(smaller) + 1 < WORKLOAD_FEWEST_SIZES ||
        json_object_size(smaller) >= WORKLOAD_MOST_SIZES)
        return document_refuse(smaller, "an object with a vector for each of 2 to 11 sizes", error);
    GPtrArray *vectors = measurement->smaller =
        g_ptr_array_new_with_free_func((GDestroyNotify)costs_free);
    const char *key;
    json_t *value;
    json_object_foreach (smaller, key, value) {
        CostVector *costs = costs_from_json(value, error);
        if (!costs)
            return document_blame(key, error);
        g_ptr_array_add(vectors, costs);
    }
    g_ptr_array_sort(vectors, smallest_vector_first);
    for (guint i = 0; i < vectors->len; i++) {
        const double size = measurement_size(vectors->pdata[i]);
        const CostVector *next =
            i + 1 < vectors->len ? vectors->pdata[i + 1] : measurement->running;
        if (size < 1 || size >= measurement_size(next))
            return FAIL(error, ERROR_INPUT,
                        "the sizes must differ, and be below that of \"running\"");
    }
    return true;
}

bool scale_read_measurement(const json_t *json, Measurement *measurement, GError **error)
{
    json_t *smaller = json_object_get(json, "smaller");
    return !smaller || read_smaller(smaller, measurement, error) ||
           document_blame("smaller", error);
}
