#include "harness/compare/mood.h"

#include "harness/compare/swing.h"

static const double MOOD_LEAST_SHARE = 0.01;
static const double MOOD_MOST_WEIGHT = 0.1; /* so that no one symbol sets the mood */
static const double MOOD_LEAST_SAMPLES = 4; /* in a batch */
static const double ECHO = 0.01;
static const double RESTRUCTURED = 2; /* the factor by which its own part of its cost changed */

/* A caller that only passes its callee's cost on would give that cost a second voice. */
static bool is_an_echo(const Evidence *evidence, const GArray *witnesses, PairId pair)
{
    const double cost = evidence_cost(evidence, pair, evidence->to, true);
    for (guint i = 0; i < witnesses->len; i++) {
        const Target *w = &g_array_index(witnesses, Target, i);
        const double other = evidence_cost(evidence, w->pair, evidence->to, w->inclusive);
        if (w->pair == pair || fabs(cost - other) < ECHO * cost)
            return true;
    }
    return false;
}

/* A function that has handed its code to callees, or taken theirs, says nothing of the machine. */
static bool was_restructured(const Evidence *evidence, PairId pair)
{
    double own[SIDE_COUNT];
    for (Side side = 0; side < SIDE_COUNT; side++)
        own[side] =
            evidence_cost(evidence, pair, side, false) / evidence_cost(evidence, pair, side, true);
    return fabs(log(own[SIDE_NEW] / own[SIDE_BASE])) > log(RESTRUCTURED);
}

static void add_witnesses(const Evidence *evidence, bool inclusive, GArray *witnesses,
                          GArray *weights)
{
    for (PairId pair = 0; pair < evidence->pairing->count; pair++) {
        double share = 1;
        bool enough = evidence_is_tested(evidence, pair, inclusive);
        for (Side side = 0; enough && side < SIDE_COUNT; side++) {
            const double cost = evidence_cost(evidence, pair, side, inclusive);
            share = fmin(share, cost / evidence->total[side]);
            enough = cost > 0 && cost * runs_per_batch(evidence->pairing->costs[side]) >=
                                     MOOD_LEAST_SAMPLES * evidence->quantum[side];
        }
        if (!enough || share < MOOD_LEAST_SHARE ||
            (inclusive ? share > 0.5 || is_an_echo(evidence, witnesses, pair)
                       : was_restructured(evidence, pair)))
            continue;
        const Target witness = {pair, inclusive};
        const double weight = fmin(share, MOOD_MOST_WEIGHT);
        g_array_append_val(witnesses, witness);
        g_array_append_val(weights, weight);
    }
}

/* The usual ratio of a batch of `side` to its mean, or for NO_ID, of `side` to the earlier side. */
static double usual_ratio(const Evidence *evidence, const GArray *witnesses, const GArray *weights,
                          Side side, uint32_t batch)
{
    if (witnesses->len < FEWEST_WITNESSES)
        return 1;
    g_autofree double *ratios = g_new(double, witnesses->len);
    for (guint i = 0; i < witnesses->len; i++) {
        const Target *w = &g_array_index(witnesses, Target, i);
        const double mean = evidence_cost(evidence, w->pair, side, w->inclusive);
        ratios[i] = batch == NO_ID
                        ? mean / evidence_cost(evidence, w->pair, evidence->from, w->inclusive)
                        : evidence_batch_cost(evidence, w->pair, side, w->inclusive, batch) / mean;
    }
    const double ratio = weighted_middle(ratios, &g_array_index(weights, double, 0), weights->len);
    return ratio > 0 ? ratio : 1;
}

void mood_find(Evidence *evidence)
{
    g_autoptr(GArray) witnesses = g_array_new(FALSE, FALSE, sizeof(Target));
    g_autoptr(GArray) weights = g_array_new(FALSE, FALSE, sizeof(double));
    add_witnesses(evidence, false, witnesses, weights);
    if (witnesses->len < FEWEST_WITNESSES)
        add_witnesses(evidence, true, witnesses, weights);

    Estimate means[SIDE_COUNT];
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const uint32_t count = evidence->pairing->costs[side]->batch_count;
        double *mood = evidence->mood[side] = g_new0(double, COSTS_MOST_BATCHES);
        for (uint32_t b = 0; b < count; b++)
            mood[b] = usual_ratio(evidence, witnesses, weights, side, b);
        means[side] = estimate_mean(mood, count, 0, 0);
        for (uint32_t b = 0; b < count; b++)
            mood[b] /= means[side].value;
    }
    evidence->common = estimate_difference(means[evidence->to], means[evidence->from]);
    if (evidence->terms.method == METHOD_INTERLEAVED) {
        double differences[COSTS_MOST_BATCHES];
        for (uint32_t b = 0; b < COSTS_MOST_BATCHES; b++)
            differences[b] = evidence->mood[SIDE_NEW][b] - evidence->mood[SIDE_BASE][b];
        evidence->common =
            estimate_mean(differences, evidence->pairing->costs[SIDE_BASE]->batch_count, 0, 0);
    }
    /* Between one day and another, it is the steady symbols that tell a common change. */
    if (evidence->terms.method == METHOD_STORED)
        swing_settle(evidence, witnesses, (double *)(void *)weights->data);
    evidence->common.value = usual_ratio(evidence, witnesses, weights, evidence->to, NO_ID) - 1;
}
