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

void rules_note_unmatched(const Policy *policy, const Pairing *pairing, Comparison *comparison)
{
    for (guint i = 0; policy->rules && i < policy->rules->len; i++) {
        const char *pattern = g_array_index(policy->rules, SymbolRule, i).pattern;
        PairId pair = 0;
        while (pair < pairing->count && !name_matches(pattern, pairing->pairs[pair].symbol->name))
            pair++;
        if (pair == pairing->count)
            notes_add(comparison->notes,
                      "The rule for \"%s\" matches no symbol that was sampled: check its "
                      "spelling, or remove it.",
                      pattern);
    }
}
