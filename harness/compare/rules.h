/* A workload's rules for single symbols. */
#pragma once

#include "harness/compare/comparison.h"
#include "harness/compare/policy.h"

/* What all matching rules say together; a rule that spells the name out wins over a pattern, and
 * a later pattern over an earlier one. Its `pattern` is NULL when no rule matches. */
SymbolRule rules_for(const Policy *policy, const char *name);

/* Adds a note for each rule that matches no symbol, or none of `levelled`, which may be the same.
 */
void rules_note_unmatched(const Policy *policy, const Pairing *pairing, const Pairing *levelled,
                          Comparison *comparison);
