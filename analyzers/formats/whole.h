/* Whole weights for export: pprof has no fractions, and speedscope drops lines that have one. */
#pragma once

#include "analyzers/profile/costs.h"

/* A copy of a cost vector's table, with each stack's weight multiplied by `*scale` and rounded so
 * that every symbol's self cost stays right. The scale is a power of ten, and above 1 only where
 * rounding alone would lose too much. */
Profile *whole_weights(const CostVector *costs, double *scale);
