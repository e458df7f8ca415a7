#include "harness/compare/blowups.h"

#include "harness/compare/moves.h"
#include "harness/compare/rules.h"

/* A factor of log N adds this much at most, from N = 150 on. */
static const double LOGARITHM = 0.2;
static const double LEAST_RISE = 0.6;
/* The rise of a whole order, less what a fit may miss of it. */
static const double WHOLE_ORDER = 0.8;

static const double LEAST_FLOORS = 2;     /* a smaller cost is not tested */
static const double WATCHED_SHARE = 0.03; /* a smaller one does not hold up a pass */
static const double MOVED_PART = 1.0 / 3;
static const double SAME_CONSTANT = 1.5; /* the ratio of two fits of one */
static const double LEAST_BEND = 0.2;    /* less is lost in the roughness of any curve */
static const double SUSPECT_P = 0.1;
/* Of a cost whose change is proven anyway, the question is only what to call it. */
static const double NAMING_P = 0.05;
static const double CLEAR_CONFIDENCE = 0.99;

typedef struct {
    BlowUpSearch *search;
    const Evidence *evidence;
    Flows *flows;
    PairId *giver; /* by PairId: where much of its self cost came from, or NO_ID */
    double claims; /* the sum of evidence_alpha over the costs that are tested */
} Hunt;

static Curve curve_of(const Hunt *hunt, Target target, Side side)
{
    return curves_of_target(hunt->search->curves[side], hunt->evidence, target, side);
}

static SymbolRule rule_of(const Evidence *evidence, PairId pair)
{
    return rules_for(&evidence->terms.policy, evidence->pairing->pairs[pair].symbol->name);
}

/* Whether much of a cost is old cost under a new name. */
static bool has_moved(const Hunt *hunt, Target target, PairId *giver)
{
    const Evidence *evidence = hunt->evidence;
    const double cost = evidence_cost(evidence, target.pair, evidence->to, target.inclusive);
    Growth growth = {.raw.value = evidence_difference(evidence, target.pair, target.inclusive)};
    if (growth.raw.value < fmax(MOVED_PART * cost, evidence->floor))
        return false;
    *giver = moves_discount(hunt->flows, target, &growth);
    return growth.before >= MOVED_PART * cost;
}

/* Self cost that moved is judged together with its giver and all that this gave to. */
static Curve pooled_curve(const Hunt *hunt, Target target, Side side)
{
    const PairId giver = target.inclusive ? NO_ID : hunt->giver[target.pair];
    if (giver == NO_ID)
        return curve_of(hunt, target, side);
    Curve sum = curve_of(hunt, (Target){giver, false}, side);
    for (PairId pair = 0; pair < hunt->evidence->pairing->count; pair++)
        if (hunt->giver[pair] == giver) {
            const Curve taker = curve_of(hunt, (Target){pair, false}, side);
            curve_add(&sum, &taker);
        }
    return sum;
}

static double p_above(const Curve *curve, const Fit *fit, const Fit *reference, double margin)
{
    return estimate_p_above((Estimate){fit_sigmas_above(fit, reference, margin), 1, curve->freedom},
                            0);
}

static double alpha_of(const Hunt *hunt, Target target)
{
    return hunt->search->alpha * evidence_alpha(hunt->evidence, target.pair, target.inclusive) /
           hunt->claims;
}

static bool fails_anyway(const Hunt *hunt, Target target)
{
    const GPtrArray *findings = hunt->search->comparison->findings;
    const FindingKind kind =
        hunt->evidence->to == SIDE_NEW ? FINDING_REGRESSION : FINDING_IMPROVEMENT;
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        if (finding->kind == kind && finding->metric == METRIC_CPU && finding->pair == target.pair)
            return true;
    }
    return false;
}

/* Whether a leaf's part of a steep cost was there before, alone or beside a cheaper term. */
static bool was_steep(const Hunt *hunt, const BlowUp *blow_up, const Neighbour *leaf)
{
    const Evidence *evidence = hunt->evidence;
    const Curve old = pooled_curve(hunt, (Target){leaf->pair, false}, evidence->from);
    if (!curve_grows(&old))
        return false;
    const Fit fit = fit_curve(&old);
    const Fit term = {.exponent = blow_up->fit.exponent, .growing = leaf->weight[evidence->to]};
    return fit.exponent > term.exponent - LEAST_RISE / 2 || fit_hides_term(&old, &fit, &term);
}

/* Whether a function with its callees is steep only through callees that were steep before, or
 * that the rules leave unjudged. */
static bool is_excused_by_leaves(const Hunt *hunt, const BlowUp *blow_up, bool with_old)
{
    const Evidence *evidence = hunt->evidence;
    g_autoptr(GArray) leaves = paths_leaves(evidence, blow_up->target.pair);
    double excused = 0;
    for (guint i = 0; i < leaves->len; i++) {
        const Neighbour *leaf = &g_array_index(leaves, Neighbour, i);
        const SymbolRule rule = rule_of(evidence, leaf->pair);
        bool steep = rule.ignore || rule.max_exponent > blow_up->fit.exponent - LEAST_RISE / 2;
        if (with_old && !rule.ignore)
            steep = was_steep(hunt, blow_up, leaf);
        excused += steep ? leaf->weight[evidence->to] : 0;
    }
    return excused > MOVED_PART * blow_up->fit.growing;
}

static bool is_vague(const Fit *fit)
{
    return fit->high - fit->low > LEAST_RISE;
}

static PairId lasting_caller(const Evidence *evidence, PairId pair)
{
    g_autoptr(GArray) callers = paths_lasting_callers(evidence, pair);
    return callers->len > 0 ? g_array_index(callers, Neighbour, 0).pair : paths_root(evidence);
}

/* Cost that only moved leaves its caller's curve as it was. */
static bool has_steepened_its_caller(const Hunt *hunt, Target target)
{
    const Evidence *evidence = hunt->evidence;
    const Target caller = {lasting_caller(evidence, target.pair), true};
    const Curve before = curve_of(hunt, caller, evidence->from);
    const Curve after = curve_of(hunt, caller, evidence->to);
    return estimate_bound(curve_ratio_slope(&before, &after), 1 - CLEAR_CONFIDENCE) > LOGARITHM;
}

/* A cost too small to have had an exponent is held to that of its caller, or of the run. */
static Fit inherited_fit(const Hunt *hunt, Target target, PairId *owner)
{
    const Evidence *evidence = hunt->evidence;
    *owner = lasting_caller(evidence, target.pair);
    Curve curve = curve_of(hunt, (Target){*owner, true}, evidence->from);
    Fit fit = fit_curve(&curve);
    if (!curve_grows(&curve) || is_vague(&fit)) {
        *owner = paths_root(evidence);
        curve = curves_of_total(hunt->search->curves[evidence->from]);
        fit = fit_curve(&curve);
    }
    return fit_known(fit.exponent);
}

/* A cost that fails anyway, and was small, is taken to have grown like its caller if it may have.
 */
static void sharpen(const Hunt *hunt, BlowUp *blow_up, Fit *reference)
{
    if (!is_vague(reference) || !fails_anyway(hunt, blow_up->target))
        return;
    PairId owner;
    const Fit inherited = inherited_fit(hunt, blow_up->target, &owner);
    if (fit_sigmas_above(reference, &inherited, LOGARITHM) < 2 &&
        inherited.exponent >= reference->low) {
        *reference = inherited;
        blow_up->stand_in = owner;
    }
}

/* How much longer the whole run takes at one size, which is taken for the machine's doing. */
static double slowness_at(const Hunt *hunt, uint32_t size)
{
    return curves_of_total(hunt->search->curves[hunt->evidence->to]).cost[size] /
           curves_of_total(hunt->search->curves[hunt->evidence->from]).cost[size];
}

/* A constant and a steep power can mimic a cache. But where the constant was there before, beside a
 * gentle power, and the smaller sizes have become cheaper, it is the power that changed. */
static bool keeps_its_start_up(const Hunt *hunt, const Curve *before, const Curve *after,
                               const Fit *fit, const Fit *reference, double alpha)
{
    if (reference->constant <= 0 || reference->exponent > 1 + 2 * LOGARITHM ||
        fabs(log(fit->constant / reference->constant)) > log(SAME_CONSTANT))
        return false;
    const uint32_t last = after->count - 1;
    for (uint32_t i = 0; i < last; i++) {
        const double slowness =
            hunt->evidence->terms.method == METHOD_INTERLEAVED ? 1 : slowness_at(hunt, i);
        if (estimate_bound(curve_log_ratio(before, after, i), CLEAR_CONFIDENCE) < log(slowness) &&
            estimate_p_above(curve_bend(before, after, i), 0) < alpha / last)
            return true;
    }
    return false;
}

/* Falling out of a cache gradually makes no size cheaper than it was, and none far dearer. */
static bool may_be_a_cache(const Hunt *hunt, const Curve *before, const Curve *after,
                           const Fit *fit, const Fit *reference)
{
    const Method method = hunt->evidence->terms.method;
    if (method == METHOD_EXACT)
        return false;
    /* Machines are best compared where the least has fallen out of their caches. */
    const double slowness = method == METHOD_SHARES ? slowness_at(hunt, 0) : 1;
    return fit_may_be_a_cliff(after, fit, reference->exponent + LOGARITHM) ||
           (after->cost[0] > slowness * before->cost[0] / 2 &&
            curve_last(after) < (1 + MOST_SLIDE) * slowness * curve_last(before) &&
            fit_may_be_a_slide(after, fit, reference->exponent + LOGARITHM / 2));
}

/* A cost that is flat or faint could hide any power, so it must also have become steeper in plain
 * terms. Returns the p-value. */
static double test_from_flat(const Hunt *hunt, BlowUp *blow_up, const Curve *before,
                             const Curve *after, Fit *reference)
{
    Estimate old_rise = curve_rise(before);
    old_rise.value = 2 * fmax(old_rise.value, 0);
    old_rise.error *= 2;
    const double steeper = estimate_p_above(estimate_difference(curve_rise(after), old_rise), 0);
    const bool flat = reference->exponent < LEAST_RISE && before->cost[0] > 3 * before->error[0];
    if (steeper < SUSPECT_P)
        *reference = flat ? fit_known(reference->exponent)
                          : inherited_fit(hunt, blow_up->target, &blow_up->stand_in);
    return steeper;
}

/* A start-up cost flattens both curves alike, so that a blow-up shows less in their slopes than in
 * the last step. */
static bool may_hide_behind_start_up(const Curve *before, const Curve *after)
{
    const uint32_t next_to_last = before->count - 2;
    const double step = before->size[next_to_last] / before->size[next_to_last + 1];
    const double bend_of_square =
        -log(1 - step * (curve_last(before) / before->cost[next_to_last] - 1));
    return bend_of_square > LEAST_BEND && bend_of_square < -WHOLE_ORDER * log(step) &&
           estimate_bound(curve_bend(before, after, next_to_last), CLEAR_CONFIDENCE) >
               WHOLE_ORDER * bend_of_square;
}

static Standing unproven(const Hunt *hunt, const Curve *before, const Curve *after)
{
    const Evidence *evidence = hunt->evidence;
    if (fmin(curve_last(before) / evidence->total[evidence->from],
             curve_last(after) / evidence->total[evidence->to]) < WATCHED_SHARE)
        return STANDING_CLEAR;
    return estimate_bound(curve_ratio_slope(before, after), CLEAR_CONFIDENCE) < WHOLE_ORDER &&
                   !may_hide_behind_start_up(before, after)
               ? STANDING_CLEAR
               : STANDING_LIKELY;
}

static Standing test_rise(const Hunt *hunt, BlowUp *blow_up)
{
    const Evidence *evidence = hunt->evidence;
    const Target target = blow_up->target;
    const Curve before = pooled_curve(hunt, target, evidence->from);
    const Curve after = pooled_curve(hunt, target, evidence->to);
    const Fit fit = fit_curve(&after);
    Fit reference = fit_curve(&before);
    double p = 0;
    if (!curve_grows(&before) || reference.exponent < LEAST_RISE)
        p = test_from_flat(hunt, blow_up, &before, &after, &reference);
    else if (!target.inclusive && hunt->giver[target.pair] != NO_ID)
        blow_up->stand_in = hunt->giver[target.pair];
    else
        sharpen(hunt, blow_up, &reference);
    p = fmax(p, p_above(&after, &fit, &reference, LOGARITHM));
    if (p >= SUSPECT_P ||
        fmin(fit.exponent, blow_up->fit.exponent) < reference.exponent + LEAST_RISE) {
        const bool leans = fit.exponent > reference.exponent + LEAST_RISE / 2 &&
                           fit.high > reference.exponent + LEAST_RISE;
        return leans && fails_anyway(hunt, target) ? STANDING_UNDECIDED
                                                   : unproven(hunt, &before, &after);
    }

    PairId giver;
    if (target.inclusive &&
        ((has_moved(hunt, target, &giver) && !has_steepened_its_caller(hunt, target)) ||
         is_excused_by_leaves(hunt, blow_up, true)))
        return STANDING_CLEAR;
    /* Removing a cheaper term raises the exponent of what remains. */
    if (curve_grows(&before) && fit_hides_term(&before, &reference, &fit))
        return STANDING_LIKELY;
    const double alpha = alpha_of(hunt, target);
    const bool bent = keeps_its_start_up(hunt, &before, &after, &fit, &reference, alpha);
    if (p >= (bent || fails_anyway(hunt, target) ? NAMING_P : alpha) ||
        (!bent && may_be_a_cache(hunt, &before, &after, &fit, &reference)))
        return STANDING_UNDECIDED;
    blow_up->before = reference.exponent;
    /* Whatever scales the whole curve is no part of the blow-up. */
    blow_up->base_weight = fmin(fmin(after.cost[0] / before.cost[0], 1),
                                curve_last(&blow_up->curve) / curve_last(&before) / 2);
    return STANDING_GREW;
}

static Standing test_limit(const Hunt *hunt, BlowUp *blow_up, double limit)
{
    const Curve *curve = &blow_up->curve;
    const Fit *fit = &blow_up->fit;
    if (fit->exponent <= limit + LOGARITHM || !curve_grows(curve)) {
        const bool watched =
            curve_last(curve) >= WATCHED_SHARE * hunt->evidence->total[hunt->evidence->to];
        return watched && fit->exponent > LEAST_RISE && fit->high > limit + WHOLE_ORDER / 2
                   ? STANDING_LIKELY
                   : STANDING_CLEAR;
    }
    if (blow_up->target.inclusive && is_excused_by_leaves(hunt, blow_up, false))
        return STANDING_CLEAR;
    const Fit bound = fit_known(limit);
    const double p = p_above(curve, fit, &bound, 0);
    if (p >= alpha_of(hunt, blow_up->target) ||
        (hunt->evidence->terms.method != METHOD_EXACT &&
         (fit_may_be_a_cliff(curve, fit, floor(limit) + LOGARITHM) ||
          fit_may_be_a_slide(curve, fit, floor(limit)))))
        return p < SUSPECT_P ? STANDING_UNDECIDED : STANDING_LIKELY;
    blow_up->limit = limit;
    blow_up->stand_in = NO_ID;
    return STANDING_GREW;
}

/* Unlike a share, the exponent of a function with its callees carries between machines. */
static bool is_tested(const Evidence *evidence, Target target)
{
    Evidence alike = *evidence;
    alike.terms.method = METHOD_STORED;
    const double cost = evidence_cost(evidence, target.pair, evidence->to, target.inclusive);
    return evidence_is_tested(&alike, target.pair, target.inclusive) &&
           cost > LEAST_FLOORS * evidence->terms.policy.floor * evidence->total[evidence->to] &&
           isfinite(standing_threshold(evidence, target.pair, target.inclusive, cost));
}

static void test_target(const Hunt *hunt, Target target, GArray *found)
{
    BlowUpSearch *search = hunt->search;
    const Evidence *evidence = hunt->evidence;
    BlowUp blow_up = {.target = target,
                      .curve = curve_of(hunt, target, evidence->to),
                      .before = NAN,
                      .limit = NAN,
                      .stand_in = NO_ID};
    blow_up.fit = fit_curve(&blow_up.curve);
    Standing standing = search->curves[evidence->from] ? test_rise(hunt, &blow_up) : STANDING_CLEAR;
    const double limit = rule_of(evidence, target.pair).max_exponent;
    if (standing != STANDING_GREW && evidence->to == SIDE_NEW && !isnan(limit)) {
        const Standing bounded = test_limit(hunt, &blow_up, limit);
        standing = MAX(standing, bounded);
        search->limits_met++;
    }
    search->standing = MAX(search->standing, standing);
    if (standing == STANDING_UNDECIDED && fails_anyway(hunt, target))
        search->may_explain = true;
    if (standing == STANDING_UNDECIDED && !target.inclusive)
        search->unproven = evidence->pairing->pairs[target.pair].symbol;
    if (standing == STANDING_GREW)
        g_array_append_val(found, blow_up);
}

GArray *blowups_find(BlowUpSearch *search)
{
    const Evidence *evidence = search->evidence;
    const uint32_t count = evidence->pairing->count;
    g_autoptr(Flows) flows = flows_new(evidence);
    g_autofree PairId *giver = g_new(PairId, count + 1);
    Hunt hunt = {search, evidence, flows, giver, 0};
    for (PairId pair = 0; pair < count; pair++)
        if (!has_moved(&hunt, (Target){pair, false}, &giver[pair]))
            giver[pair] = NO_ID;

    g_autoptr(GArray) targets = g_array_new(FALSE, FALSE, sizeof(Target));
    for (uint32_t i = 0; i < 2 * count; i++) {
        const Target target = {i / 2, i % 2};
        if (!is_tested(evidence, target))
            continue;
        g_array_append_val(targets, target);
        hunt.claims += evidence_alpha(evidence, target.pair, target.inclusive);
    }
    GArray *found = g_array_new(FALSE, FALSE, sizeof(BlowUp));
    for (guint i = 0; i < targets->len; i++)
        test_target(&hunt, g_array_index(targets, Target, i), found);
    return found;
}
