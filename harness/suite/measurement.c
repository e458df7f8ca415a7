#include "harness/suite/measurement.h"

void measurement_free(Measurement *measurement)
{
    if (!measurement)
        return;
    g_free(measurement->machine);
    g_free(measurement->work_hash);
    sampling_clear(&measurement->sampling);
    costs_free(measurement->running);
    costs_free(measurement->waiting);
    g_free(measurement);
}
