#include "analyzers/formats/whole.h"

#include <math.h>

/* Fractional weights are scaled up until they total this much. */
#define LEAST_TOTAL 1e6
#define MOST_DIGITS 15

static double scale_of(const CostVector *costs)
{
    for (StackId id = 0; id < costs->table->stacks->len && costs->total > 0; id++) {
        const double weight = profile_stack(costs->table, id)->weight;
        if (weight != round(weight))
            return pow(10, CLAMP(ceil(log10(LEAST_TOTAL / costs->total) - 1e-6), 0, MOST_DIGITS));
    }
    return 1;
}

Profile *whole_weights(const CostVector *costs, double *scale)
{
    *scale = scale_of(costs);
    Profile *copy = profile_new(costs->table->event, costs->table->unit);
    profile_append(copy, costs->table);
    g_autofree double *owed = g_new0(double, profile_symbol_count(copy) + 1);
    for (StackId id = 0; id < copy->stacks->len; id++) {
        const Stack *stack = profile_stack(copy, id);
        double *leaf_owed = &owed[profile_stack_symbol(copy, stack, 0)];
        const double exact = stack->weight * *scale + *leaf_owed;
        const double whole = floor(exact + 0.5);
        *leaf_owed = exact - whole;
        profile_add_weight(copy, id, -stack->weight, 0);
        profile_add_weight(copy, id, whole, 0);
    }
    return copy;
}
