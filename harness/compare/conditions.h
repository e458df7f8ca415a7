/* How the machine differed between two measurements that were not made side by side. */
#pragma once

#include "harness/compare/totals.h"

/* Fills in what `terms` says about the machine, and which runs count. Returns the change of the
 * reference work's time, or NaN where it is unknown or the costs are not times. */
double conditions_settle(Terms *terms, const Sides *sides, const Pairing *pairing);
