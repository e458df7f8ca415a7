/* Builds profiles from literals, or at random. */
#pragma once

#include "analyzers/profile/costs.h"

/* Adds one sample to the latest run. `path` is "outer;inner", each NAME[|OBJECT[|FILE]]. */
StackId add_path_from(Profile *profile, Origin origin, const char *path, double weight);
StackId add_path(Profile *profile, const char *path, double weight);

/* The same runs and stacks for one `seed`, with recursion, in an order that `order` picks. */
Profile *random_profile(uint32_t seed, uint32_t order);

CostVector *usual_costs(const Profile *profile);

/* NULL where there is no such symbol. */
const SymbolCost *cost_named(const CostVector *costs, const char *name);

#define assert_costs(costs, name, self_cost, inclusive_cost)                                       \
    do {                                                                                           \
        assert_non_null(cost_named(costs, name));                                                  \
        assert_near(cost_named(costs, name)->self, self_cost, 1e-6);                               \
        assert_near(cost_named(costs, name)->inclusive, inclusive_cost, 1e-6);                     \
    } while (0)
