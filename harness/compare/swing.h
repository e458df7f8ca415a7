/* How far neighbours may have moved a cost since a stored baseline. Code that competes for a core
 * or a shared cache varies from run to run, and the same code varies from day to day. */
#pragma once

#include "harness/compare/evidence.h"

/* The part of itself by which a cost may have grown through neighbours; 0 for a steady one. */
double swing_of(const Evidence *evidence, Target target);

/* Fills in `swings` of stored evidence that has its `mood`. `witnesses` are the Targets that tell
 * the mood; their `weights` are lowered by how much each swings. */
void swing_settle(Evidence *evidence, const GArray *witnesses, double *weights);
