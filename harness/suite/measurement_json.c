#include "harness/suite/measurement_json.h"

#include "analyzers/base/error.h"
#include "harness/suite/costs_json.h"
#include "harness/suite/document.h"
#include "harness/suite/machine.h"
#include "harness/suite/scale.h"
#include "harness/suite/workload.h"
#include "harness/text/texts.h"

#define FORMAT_NAME "hotgate-measurement"

/* Waiting has few causes, and is judged more coarsely. */
enum {
    WAITING_DIVISOR = 4
};

static json_t *write_vector(const CostVector *costs, const CostVector *running, const char *root,
                            PruneLimits limits)
{
    if (!costs)
        return json_null();
    g_autoptr(CostVector) pruned = costs_prune(costs, running, limits);
    return costs_to_json(pruned, root);
}

json_t *measurement_to_json(const Measurement *measurement, const char *root, PruneLimits limits)
{
    const Sampling *sampling = &measurement->sampling;
    const PruneLimits fewer = {limits.batches, limits.symbols / WAITING_DIVISOR + 1,
                               limits.nodes / WAITING_DIVISOR + 1};
    json_t *settings =
        json_pack("{s:o,s:o,s:I,s:b}", "sampler", json_text(sampling->sampler), "event",
                  json_text(sampling->event), "rate", (json_int_t)sampling->rate_hz,
                  "kernel_visible", sampling->kernel_visible);
    json_t *json =
        json_pack("{s:s,s:i,s:o,s:o,s:o,s:o,s:o}", "format", FORMAT_NAME, "version",
                  MEASUREMENT_VERSION, "machine", json_text(measurement->machine), "work_hash",
                  json_text(measurement->work_hash), "sampling", settings, "running",
                  write_vector(measurement->running, measurement->running, root, limits), "waiting",
                  write_vector(measurement->waiting, measurement->running, root, fewer));
    scale_write_measurement(measurement, root, limits, json);
    return json;
}

/* Comes first, since a later version may differ in every other key. */
static bool check_version(const json_t *json, GError **error)
{
    const json_t *value = json_object_get(json, "version");
    const double version = json_number_value(value);
    if (g_strcmp0(json_string_value(json_object_get(json, "format")), FORMAT_NAME) != 0)
        return FAIL(error, ERROR_INPUT,
                    "not written by hotgate: \"format\" is not \"" FORMAT_NAME "\"");
    if (version > MEASUREMENT_VERSION)
        return FAIL(error, ERROR_INPUT,
                    "format version %g is newer than this hotgate reads (%d); upgrade hotgate",
                    version, MEASUREMENT_VERSION);
    return version == MEASUREMENT_VERSION || document_refuse(value, "1", error) ||
           document_blame("version", error);
}

static bool read_text(const json_t *object, const char *key, char **text, GError **error)
{
    const json_t *value = json_object_get(object, key);
    *text = g_strdup(json_string_value(value));
    return *text || json_is_null(value) || document_refuse(value, "a string or null", error) ||
           document_blame(key, error);
}

static bool read_sampling(const json_t *json, Sampling *sampling, GError **error)
{
    if (!document_check_keys(json, WORDS("sampler", "event", "rate", "kernel_visible"), error) ||
        !read_text(json, "sampler", &sampling->sampler, error) ||
        !read_text(json, "event", &sampling->event, error))
        return false;
    const json_t *rate = json_object_get(json, "rate");
    const double hertz = json_number_value(rate);
    if (!json_is_number(rate) || hertz < 0 || hertz > WORKLOAD_MOST_RATE_HZ)
        return document_refuse(rate, "a number from 0 to 100000", error) ||
               document_blame("rate", error);
    sampling->rate_hz = (uint32_t)hertz;
    const json_t *visible = json_object_get(json, "kernel_visible");
    sampling->kernel_visible = json_is_true(visible);
    return json_is_boolean(visible) || document_refuse(visible, "true or false", error) ||
           document_blame("kernel_visible", error);
}

static bool read_vectors(const json_t *json, Measurement *measurement, GError **error)
{
    const CostVector *running = measurement->running =
        costs_from_json(json_object_get(json, "running"), error);
    if (!running)
        return document_blame("running", error);
    if (json_is_null(json_object_get(json, "waiting")))
        return true;
    const CostVector *waiting = measurement->waiting =
        costs_from_json(json_object_get(json, "waiting"), error);
    if (!waiting)
        return document_blame("waiting", error);
    return (waiting->batch_count == running->batch_count && waiting->runs == running->runs) ||
           FAIL(error, ERROR_INPUT, "\"waiting\": must have the same batches as \"running\"");
}

static bool read_measurement(const json_t *json, Measurement *measurement, GError **error)
{
    const char *const *known = WORDS("format", "version", "machine", "work_hash", "sampling",
                                     "running", "waiting", "exponents", "smaller");
    if (!check_version(json, error) || !document_check_keys(json, known, error) ||
        !read_text(json, "machine", &measurement->machine, error) ||
        !read_text(json, "work_hash", &measurement->work_hash, error))
        return false;
    if (measurement->machine && !machine_name_is_valid(measurement->machine))
        return document_refuse(json_object_get(json, "machine"), "a plain file name", error) ||
               document_blame("machine", error);
    if (!read_sampling(json_object_get(json, "sampling"), &measurement->sampling, error))
        return document_blame("sampling", error);
    return read_vectors(json, measurement, error) &&
           scale_read_measurement(json, measurement, error);
}

Measurement *measurement_from_json(const json_t *json, GError **error)
{
    g_autoptr(Measurement) measurement = g_new0(Measurement, 1);
    return read_measurement(json, measurement, error) ? g_steal_pointer(&measurement) : NULL;
}
