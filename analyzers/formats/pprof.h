/* pprof's format, which pprof, speedscope and most profile stores open. */
#pragma once

#include "analyzers/profile/costs.h"

/* Appends the gzipped profile, with each stack's mean weight per run. The format has only whole
 * numbers, so small fractional weights are given in a finer unit, such as "percent/10000". */
bool pprof_write(const CostVector *costs, GString *out, GError **error);

/* What the writer leaves for the reader, where the format has no field. */
#define PPROF_LABEL_PROCESS "process"
#define PPROF_LABEL_THREAD "thread"
#define PPROF_LABEL_STACK "stack"
#define PPROF_STACK_TRUNCATED "truncated"
#define PPROF_COMMENT_DAMAGED "Made from a damaged profile."
#define PPROF_COMMENT_EXACT "Counted, not sampled."
#define PPROF_COMMENT_ESTIMATED "Stacks are estimated from the costs of calls."
