#include "harness/runner/samplers/weights.h"

WeightSplit weights_split(const ClockTotals *totals)
{
    const double all = totals->accounted;
    if (totals->kernel_visible) {
        /* Not "all less what ticked", which would gather the rounding of every period. */
        const double unsampled = MIN(all, MAX(0, all - totals->covered) + totals->unfinished);
        return (WeightSplit){.sampled = all - unsampled, .unsampled = unsampled};
    }
    /* Only the samples that never came tell how long the kernel ran. */
    const double unsampled = MIN(all, totals->unfinished);
    const double sampled = MIN(all - unsampled, totals->ticked);
    return (WeightSplit){sampled, all - unsampled - sampled, unsampled};
}

static void add_line(Profile *profile, const char *name, const char *object, const char *process,
                     double weight)
{
    if (weight <= 0)
        return;
    const FrameId frame = profile_add_named_frame(profile, name, object);
    const Origin origin = {.process = process, .thread = process};
    profile_add_weight(profile, profile_add_stack(profile, origin, &frame, 1), weight, 0);
}

static const Cell *running_cell(const Profile *profile, guint index)
{
    const Cell *cell = &g_array_index(profile->cells, Cell, index);
    return profile_stack(profile, cell->stack)->origin->state == STATE_RUNNING ? cell : NULL;
}

void weights_settle(Profile *profile, WeightSplit split, const char *process)
{
    const guint end = profile->cells->len;
    guint first = end;
    double sum = 0;
    while (first > 0 &&
           g_array_index(profile->cells, Cell, first - 1).run + 1 == profile->runs->len) {
        const Cell *cell = running_cell(profile, --first);
        sum += cell ? cell->weight : 0;
    }
    for (guint index = first; index < end && sum > 0; index++) {
        const Cell *cell = running_cell(profile, index);
        if (cell)
            profile_add_weight(profile, cell->stack, cell->weight * (split.sampled / sum - 1), 0);
    }
    add_line(profile, SYMBOL_UNSAMPLED_KERNEL, OBJECT_KERNEL, process, split.kernel);
    add_line(profile, SYMBOL_UNSAMPLED, NULL, process,
             split.unsampled + (sum > 0 ? 0 : split.sampled));
}
