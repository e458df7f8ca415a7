/* Folded stacks, the text that flame-graph tools and speedscope open. */
#pragma once

#include "analyzers/profile/costs.h"

/* Appends one line per distinct stack of names, sorted: "outer;inner WEIGHT", where the weight is
 * the mean per run. A semicolon in a name becomes a colon, and a control character a space. */
void folded_write(const CostVector *costs, GString *out);
