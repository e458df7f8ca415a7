/* What to do next about a verdict. */
#pragma once

#include "harness/gate/gate.h"

/* Sets the command to run next: "hotgate" and the NULL-terminated words. */
void suggest_next(WorkloadResult *result, const char *reason, const char *const *words);

/* Suggests `update`, with the options that decide which baseline is meant. */
void suggest_update(const Gate *gate, WorkloadResult *result, const char *reason);

/* How to accept a regression, or to keep a gain. */
void advise_on_change(const Gate *gate, WorkloadResult *result);

/* The same after a comparison with a baseline, which it names. */
void advise_on_baseline(const Gate *gate, WorkloadResult *result);
