/* The costs of a measurement at each of its sizes. */
#pragma once

#include "harness/compare/exponent.h"
#include "harness/compare/paths.h"
#include "harness/suite/measurement.h"

typedef struct Curves Curves;

/* Borrows the measurement, and multiplies its costs by `factor`. NULL unless it has sizes. */
Curves *curves_new(const Measurement *measurement, double factor);
void curves_free(Curves *curves);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Curves, curves_free)

/* `id` is in the measurement's running vector; NO_ID stands for a symbol that it lacks. */
Curve curves_of_symbol(const Curves *curves, SymbolId id, bool inclusive);

Curve curves_of_total(const Curves *curves);

/* `curves` are those of the evidence's `side`. The root stands for the total. */
Curve curves_of_target(const Curves *curves, const Evidence *evidence, Target target, Side side);
