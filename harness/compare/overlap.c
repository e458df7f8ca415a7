#include "harness/compare/overlap.h"

Overlap overlap_new(const Evidence *evidence)
{
    const uint32_t count = evidence->pairing->count + 1;
    return (Overlap){g_new0(double, count), g_new0(double, count)};
}

void overlap_clear(Overlap *overlap)
{
    g_free(overlap->self);
    g_free(overlap->inclusive);
}

double overlap_of(const Overlap *overlap, Target target)
{
    return fmax(0, (target.inclusive ? overlap->inclusive : overlap->self)[target.pair]);
}

double target_difference(const Evidence *evidence, Target target)
{
    return evidence_difference(evidence, target.pair, target.inclusive);
}

double overlap_explain(const Evidence *evidence, Target target, Overlap *overlap)
{
    const double difference = target_difference(evidence, target);
    const double own = difference - overlap_of(overlap, target);
    if (own <= 0)
        return 0;
    paths_add_overlap(evidence, target, own / difference, overlap);
    return own;
}

Growth overlap_taken_from(Growth growth, const Overlap *overlap, Target target)
{
    growth.raw.value -= overlap_of(overlap, target);
    growth.scaled.value -= overlap_of(overlap, target);
    return growth;
}
