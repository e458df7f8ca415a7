#include "harness/compare/policy.h"

static double either(double first, double second)
{
    return isnan(first) ? second : first;
}

Policy policy_overridden(const Policy *policy, const Policy *stronger)
{
    Policy merged = *policy;
    merged.total = either(stronger->total, policy->total);
    merged.symbol = either(stronger->symbol, policy->symbol);
    merged.floor = either(stronger->floor, policy->floor);
    merged.memory = either(stronger->memory, policy->memory);
    return merged;
}

Policy policy_settled(const Policy *policy, bool exact)
{
    const Policy sampled = {.total = 0.05, .symbol = 0.10, .floor = 0.005, .memory = 0.10};
    const Policy counted = {.total = 0.01, .symbol = 0.02, .floor = 0.001, .memory = 0.10};
    Policy settled = policy_overridden(exact ? &counted : &sampled, policy);
    settled.rules = policy->rules;
    settled.pass_on_shares = policy->pass_on_shares;
    return settled;
}
