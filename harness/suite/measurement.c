#include "harness/suite/measurement.h"

#include "harness/suite/machine.h"

static CostView view_of(const Workload *workload)
{
    return (CostView){.focus = (const char *const *)workload->focus,
                      .processes = (const char *const *)workload->processes,
                      .threads = (const char *const *)workload->threads};
}

Measurement *measurement_new(const Profile *profile, const Workload *workload,
                             const Sampling *sampling)
{
    Measurement *measurement = g_new0(Measurement, 1);
    measurement->sampling = sampling ? *sampling : (Sampling){0};
    measurement->sampling.sampler = g_strdup(sampling ? sampling->sampler : SAMPLER_IMPORT);
    measurement->sampling.event = g_strdup(sampling ? sampling->event : profile->event);
    measurement->machine = machine_name(&measurement->sampling);
    measurement->work_hash = workload_hash(workload);

    CostView view = view_of(workload);
    measurement->running = costs_from_profile(profile, &view);
    if (measurement->running->runs > 0 && profile_run(profile, 0)->wall_ns > 0 && !profile->exact) {
        view.state = STATE_WAITING;
        measurement->waiting = costs_from_profile(profile, &view);
        profile_set_event(measurement->waiting->table, "wall", UNIT_NANOSECONDS);
    }
    return measurement;
}

void measurement_add_sizes(Measurement *measurement, const GPtrArray *profiles,
                           const Workload *workload)
{
    if (!profiles)
        return;
    const CostView view = view_of(workload);
    measurement->smaller = g_ptr_array_new_with_free_func((GDestroyNotify)costs_free);
    for (guint i = 0; i < profiles->len; i++)
        g_ptr_array_add(measurement->smaller, costs_from_profile(profiles->pdata[i], &view));
}

double measurement_size(const CostVector *costs)
{
    return round(costs_mean_run(costs).size);
}

bool measurement_is_imported(const Measurement *measurement)
{
    return g_strcmp0(measurement->sampling.sampler, SAMPLER_IMPORT) == 0;
}

void measurement_free(Measurement *measurement)
{
    if (!measurement)
        return;
    g_free(measurement->machine);
    g_free(measurement->work_hash);
    sampling_clear(&measurement->sampling);
    costs_free(measurement->running);
    costs_free(measurement->waiting);
    g_clear_pointer(&measurement->smaller, g_ptr_array_unref);
    g_free(measurement);
}
