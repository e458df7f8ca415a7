#include "harness/compare/rules.h"

#include "analyzers/profile/folding.h"

#include <string.h>

SymbolRule rules_for(const Policy *policy, const char *name)
{
    SymbolRule merged = {.tolerance = NAN, .max_share = NAN, .max_exponent = NAN};
    for (int literal = 0; policy->rules && literal <= 1; literal++)
        for (guint i = 0; i < policy->rules->len; i++) {
            const SymbolRule *rule = &g_array_index(policy->rules, SymbolRule, i);
            if ((strpbrk(rule->pattern, "*?") == NULL) != literal ||
                !name_matches(rule->pattern, name))
                continue;
            merged.pattern = rule->pattern;
            merged.ignore = rule->ignore;
            if (!isnan(rule->tolerance))
                merged.tolerance = rule->tolerance;
            if (!isnan(rule->max_share))
                merged.max_share = rule->max_share;
            if (!isnan(rule->max_exponent))
                merged.max_exponent = rule->max_exponent;
        }
    return merged;
}

static bool matches_a_cost(const Pairing *pairing, const char *pattern)
{
    for (PairId pair = 0; pair < pairing->count; pair++)
        if ((pairing_cost(pairing, pair, SIDE_BASE, true) != 0 ||
             pairing_cost(pairing, pair, SIDE_NEW, true) != 0) &&
            name_matches(pattern, pairing->pairs[pair].symbol->name))
            return true;
    return false;
}

void rules_note_unmatched(const Policy *policy, const Pairing *pairing, const Pairing *levelled,
                          Comparison *comparison)
{
    for (guint i = 0; policy->rules && i < policy->rules->len; i++) {
        const char *pattern = g_array_index(policy->rules, SymbolRule, i).pattern;
        if (!matches_a_cost(pairing, pattern))
            notes_add(comparison->notes,
                      "The rule for \"%s\" matches no symbol that was sampled: check its "
                      "spelling, or remove it.",
                      pattern);
        else if (!matches_a_cost(levelled, pattern))
            notes_add(comparison->notes,
                      "Only one side can name \"%s\", so no `ignore` or `tolerance` applies to it.",
                      pattern);
    }
}
