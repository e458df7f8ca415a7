/* Words causes and moves as the findings of a comparison. */
#pragma once

#include "harness/compare/causes.h"

/* A finding about a symbol, with its figures, its place and the callers that carry its change. */
Finding *findings_add_symbol(Comparison *comparison, const Evidence *evidence, Target target,
                             FindingKind kind, Metric metric);

/* One finding for each cause, and one for the whole run if they do not explain it. */
void findings_add_causes(Comparison *comparison, const Diagnosis *diagnosis, FindingKind kind);

/* Also for functions that only changed their object or their inlining. */
void findings_add_moves(Comparison *comparison, const Diagnosis *diagnosis);

/* A regression for each symbol that is surely over its max_share. Returns the worst standing. */
Standing findings_add_excesses(Comparison *comparison, const Evidence *evidence);

/* Lists the symbols above the floor, and puts the findings in order. */
void findings_finish(Comparison *comparison, const Evidence *evidence);

/* A name, short enough to stand in a sentence. */
char *findings_mention(const char *name);
