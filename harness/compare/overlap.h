/* Keeps account of the growth that is already explained, so that none is counted twice. */
#pragma once

#include "harness/compare/paths.h"

Overlap overlap_new(const Evidence *evidence);
void overlap_clear(Overlap *overlap);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Overlap, overlap_clear)

double overlap_of(const Overlap *overlap, Target target);
Growth overlap_taken_from(Growth growth, const Overlap *overlap, Target target);

/* Adds the part of a target's growth that the overlap does not hold yet, and returns it. */
double overlap_explain(const Evidence *evidence, Target target, Overlap *overlap);

double target_difference(const Evidence *evidence, Target target);
