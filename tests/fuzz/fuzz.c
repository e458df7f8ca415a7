#include "tests/fuzz/fuzz.h"

#include "harness/compare/compare.h"
#include "harness/suite/measurement_json.h"

#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

const char *fuzz_file(const uint8_t *bytes, size_t size)
{
    static int descriptor = -1;
    static char path[32];
    if (descriptor < 0) {
        descriptor = memfd_create("input", MFD_CLOEXEC);
        g_snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    }
    if (ftruncate(descriptor, (off_t)size) != 0 ||
        pwrite(descriptor, bytes, size, 0) != (ssize_t)size)
        g_error("cannot store the input");
    return path;
}

static void check_costs(const CostVector *costs)
{
    g_assert(isfinite(costs->total));
    for (SymbolId id = 0; id < costs->symbol_count; id++) {
        const SymbolCost *cost = &costs->symbols[id];
        g_assert(isfinite(cost->self) && isfinite(cost->inclusive));
    }
}

void fuzz_use_measurement(const Measurement *measurement)
{
    check_costs(measurement->running);
    const Question question = {.base = measurement,
                               .new_side = measurement,
                               .policy = POLICY_UNSET,
                               .alpha = FALSE_ALARM_RATE};
    g_autoptr(Comparison) comparison = compare(&question, NULL);
    g_assert(comparison->verdict != VERDICT_REGRESSION);
    json_decref(measurement_to_json(measurement, NULL, BASELINE_LIMITS));
}
