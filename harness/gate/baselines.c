#include "harness/gate/baselines.h"

#include "harness/suite/baseline.h"
#include "harness/suite/machine.h"

void baselines_clear(Baselines *baselines)
{
    g_clear_pointer(&baselines->usable, g_ptr_array_unref);
}

bool baselines_load(const Gate *gate, const Workload *workload, const char *machine,
                    Baselines *baselines, GError **error)
{
    baselines->usable = g_ptr_array_new_with_free_func((GDestroyNotify)measurement_free);
    g_autofree char *hash = workload_hash(workload);
    g_auto(GStrv) machines = baseline_machines(gate->root, workload->name, NULL);
    const bool has_own = g_strv_contains((const char *const *)machines, machine);
    for (char **name = machines; *name; name++) {
        if (has_own && !g_str_equal(*name, machine))
            continue;
        g_autoptr(Measurement) baseline = baseline_load(gate->root, workload->name, *name, error);
        if (!baseline)
            return false;
        if (g_strcmp0(baseline->work_hash, hash) == 0)
            g_ptr_array_add(baselines->usable, g_steal_pointer(&baseline));
        else
            baselines->outdated = true;
    }
    return true;
}

static bool allows(const char *option, const char *key, const char *stored)
{
    const char *wish = option ? option : key;
    return !wish || g_str_equal(wish, "auto") || g_strcmp0(wish, stored) == 0;
}

/* Replaces `sampling` if nothing asks for other settings and the wish works here. */
static bool take_on(const Gate *gate, const Workload *workload, Sampling wish, Sampling *sampling)
{
    const Sampling *asked = &gate->options->sampling;
    if (!allows(asked->sampler, workload->sampler, wish.sampler) ||
        !allows(asked->event, workload->event, wish.event))
        return false;
    if (asked->rate_hz || workload->rate_hz)
        wish.rate_hz = asked->rate_hz;
    g_auto(Sampling) chosen = {0};
    if (!runner_choose_sampling(gate->runner, workload, &wish, &chosen, NULL) ||
        chosen.kernel_visible != wish.kernel_visible)
        return false;
    const Sampling replaced = *sampling;
    *sampling = chosen;
    chosen = replaced;
    return true;
}

guint baselines_adopt(const Gate *gate, const Workload *workload, const Baselines *baselines,
                      Sampling *sampling)
{
    for (guint i = 0; i < baselines->usable->len; i++) {
        const Measurement *baseline = baselines->usable->pdata[i];
        g_autofree char *here = machine_name(&baseline->sampling);
        if (!measurement_is_imported(baseline) && g_str_equal(here, baseline->machine) &&
            take_on(gate, workload, baseline->sampling, sampling))
            return i;
    }
    return baselines->usable->len;
}

guint baselines_closest(const Gate *gate, const Workload *workload, const Baselines *baselines,
                        Sampling *sampling)
{
    guint best = 0;
    for (guint i = 0; i < baselines->usable->len; i++) {
        const Measurement *baseline = baselines->usable->pdata[i];
        if (g_strcmp0(baseline->sampling.event, sampling->event) == 0)
            return i;
        best = baseline->running->table->exact ? best : i;
    }
    const Measurement *baseline = baselines->usable->pdata[best];
    if (g_strcmp0(baseline->sampling.sampler, sampling->sampler) == 0) {
        Sampling wish = baseline->sampling;
        wish.kernel_visible = sampling->kernel_visible;
        take_on(gate, workload, wish, sampling);
    }
    return best;
}
