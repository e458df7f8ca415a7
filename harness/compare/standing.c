#include "harness/compare/standing.h"

#include "harness/compare/rules.h"
#include "harness/compare/swing.h"

/* How far costs drift between two batches of runs of one program, as a part of themselves.
 * Even interleaved, the kernel works a little differently for two files or two folders. */
static const struct {
    double total;
    double symbol;
    double kernel;
    double interrupts; /* of the run: the kernel also serves the neighbours on our time */
} DRIFT[] = {
    [METHOD_INTERLEAVED] = {0, 0, 0.15, 0.003},
    [METHOD_STORED] = {0.15, 0.15, 0.50, 0.025},
    [METHOD_SINGLE] = {0.25, 0.30, 0.50, 0.025},
    [METHOD_EXACT] = {0, 0, 0, 0},
    [METHOD_SHARES] = {0, 0, 0, 0},
};

/* A blow-up of share multiplies a symbol's odds against the rest, and takes a good part of the run.
 */
static const double BLOW_UP_ODDS = 4;
static const double BLOW_UP_POINTS = 10;

/* A small function that lives in a cache can double between two days and be steady on both. Since
 * a baseline, it must add this much of the run, and this much of what the rest may have swung. */
static const double STORED_FLOOR = 0.01;
static const double BESIDE_SWINGS = 0.4;

/* Unscaled, a symbol carries the drift of the machine as well as its own. */
static const double RAW_DRIFTS = 2;
static const double CALM_RAW_DRIFTS = 1.2;

/* A program that shares its CPU finds its caches cold; the reference is too short to notice. */
static const double BUSY_TOTAL = 0.1;
static const double BUSY_SYMBOL = 0.15;
/* Between the kernel's turns, as in a short process, nothing runs long enough to warm them again.
 * One small function, such as the loader's search for symbols, may then bear all the misses. */
static const double COLD_FLOOR = 0.15;

static const double CLEAR_CONFIDENCE = 0.95;
static const double LIKELY_CONFIDENCE = 0.99;
static const double SUSPECT_P = 0.02;
static const double RAW_P = 0.01;
static const double BEYOND_DRIFT_P = 0.01;
static const double HOPE_CONFIDENCE = 0.8;
static const double POWER = 0.9;
static const double BOUND_IN_TOLERANCES = 3;
static const double BOUND_IN_DRIFTS = 2;

/* The reference work is only roughly like the workload, so a quarter of its change is in doubt. */
static double machine_doubt(const Terms *terms)
{
    return fabs(log(terms->machine_factor)) / 4;
}

double standing_total_drift(const Terms *terms)
{
    return DRIFT[terms->method].total + machine_doubt(terms) + BUSY_TOTAL * terms->busier;
}

/* The growth that needs no change of the program. */
static double symbol_drift(const Evidence *evidence, PairId pair, bool inclusive, double before)
{
    const Terms *terms = &evidence->terms;
    const bool kernel = evidence_is_kernel(evidence, pair);
    if (kernel && terms->skip_kernel)
        return INFINITY;
    if (terms->method == METHOD_SHARES) {
        const double blown = 100 * BLOW_UP_ODDS * before / (100 + (BLOW_UP_ODDS - 1) * before);
        return fmax(blown - before, BLOW_UP_POINTS);
    }
    /* Stacks that were broken before and are whole now add to their outer frames. */
    const double mended = evidence->pairing->costs[evidence->from]->broken_share -
                          evidence->pairing->costs[evidence->to]->broken_share;
    const double steady = kernel ? DRIFT[terms->method].kernel : DRIFT[terms->method].symbol;
    const double drift = (1 + steady) * (1 + swing_of(evidence, (Target){pair, inclusive})) - 1;
    return (drift + machine_doubt(terms) + BUSY_SYMBOL * terms->busier) * before +
           (kernel ? DRIFT[terms->method].interrupts * evidence->total[evidence->to] : 0) +
           (inclusive ? fmax(mended, 0) * evidence->total[evidence->to] : 0);
}

static double drift_floor(const Evidence *evidence, PairId pair, bool inclusive)
{
    if (evidence->terms.method != METHOD_STORED || evidence_appeared(evidence, pair))
        return 0;
    const double before = evidence->total[evidence->from];
    const double rest =
        evidence->total[evidence->to] - before - evidence_difference(evidence, pair, inclusive);
    return fmax((STORED_FLOOR + COLD_FLOOR * evidence->terms.colder) * before,
                BESIDE_SWINGS * fmin(rest, evidence->swings.total * before));
}

/* The growth that the workload's own settings allow. */
static double tolerated(const Evidence *evidence, PairId pair, double before)
{
    const char *name = evidence->pairing->pairs[pair].symbol->name;
    const SymbolRule rule = rules_for(&evidence->terms.policy, name);
    if (rule.ignore)
        return INFINITY;
    const double tolerance = isnan(rule.tolerance) ? evidence->terms.policy.symbol : rule.tolerance;
    return fmax(tolerance * before, evidence->floor);
}

/* `drift` is the symbol's, which takes sorting its batches to find. */
static double threshold_with(const Evidence *evidence, PairId pair, bool inclusive, double before,
                             double drift)
{
    return fmax(fmax(tolerated(evidence, pair, before), drift_floor(evidence, pair, inclusive)),
                drift);
}

double standing_threshold(const Evidence *evidence, PairId pair, bool inclusive, double before)
{
    return threshold_with(evidence, pair, inclusive, before,
                          symbol_drift(evidence, pair, inclusive, before));
}

/* Scaling removes noise, but may never add growth: when most symbols improve, the rest have not
 * regressed. */
static Estimate cautious(const Growth *growth)
{
    Estimate estimate = growth->scaled;
    estimate.value = fmin(estimate.value, growth->raw.value);
    return estimate;
}

/* Drift seldom fills its allowance, so the error rate need only hold at half of it. */
static bool surely_exceeds(Estimate estimate, double drift, double alpha)
{
    return estimate_p_above(estimate, drift / 2) < alpha &&
           estimate_p_above(estimate, drift) < fmax(BEYOND_DRIFT_P, alpha);
}

static bool exceeds(Method method, Estimate estimate, double drift, double alpha)
{
    return method == METHOD_STORED ? surely_exceeds(estimate, drift, alpha)
                                   : estimate_p_above(estimate, drift) < alpha;
}

static bool is_significant(const Evidence *evidence, const Growth *growth, double drift,
                           double alpha)
{
    const Method method = evidence->terms.method;
    if (method == METHOD_SHARES || method == METHOD_EXACT)
        return estimate_p_above(growth->raw, drift) < alpha;
    const double drifts = method == METHOD_STORED ? CALM_RAW_DRIFTS : RAW_DRIFTS;
    if (exceeds(method, growth->raw, drifts * drift, alpha / 2))
        return true;
    /* After a real improvement of most symbols, they no longer tell the mood. */
    Estimate improvement = evidence->common;
    improvement.value = -improvement.value;
    if (method == METHOD_INTERLEAVED && estimate_p_above(improvement, 0) < RAW_P)
        return false;
    /* Since a baseline, the other symbols know the machine better than the reference does. */
    const bool trusted =
        method != METHOD_INTERLEAVED && improvement.value < standing_total_drift(&evidence->terms);
    return estimate_p_above(growth->raw, drift / 2) < RAW_P &&
           exceeds(method, trusted ? growth->scaled : cautious(growth), drift, alpha / 2);
}

/* The standing of a growth that is not proven. */
static Standing unproven(Estimate estimate, double threshold, double drift)
{
    if (estimate_bound(estimate, CLEAR_CONFIDENCE) <= threshold)
        return STANDING_CLEAR;
    const bool suspect =
        estimate.value > threshold && estimate_p_above(estimate, drift) < SUSPECT_P;
    return suspect || estimate_bound(estimate, LIKELY_CONFIDENCE) > 2 * threshold
               ? STANDING_UNDECIDED
               : STANDING_LIKELY;
}

/* Whether a growth may be beyond what a steady function is allowed since a baseline. Calmer runs
 * would tell. */
static bool may_need_swing(const Evidence *evidence, PairId pair, Estimate estimate, double before,
                           double confidence)
{
    if (evidence->terms.method != METHOD_STORED || evidence_is_kernel(evidence, pair))
        return false;
    const double allowed = fmax(CALM_RAW_DRIFTS * DRIFT[METHOD_STORED].symbol * before,
                                STORED_FLOOR * evidence->total[evidence->from]);
    return estimate_bound(estimate, confidence) > fmax(allowed, tolerated(evidence, pair, before));
}

bool standing_needs_swing(const Evidence *evidence, PairId pair, const Growth *growth)
{
    return may_need_swing(evidence, pair, growth->raw, growth->before, BEYOND_DRIFT_P);
}

Standing standing_of_symbol(const Evidence *evidence, PairId pair, bool inclusive,
                            const Growth *growth)
{
    const double drift = symbol_drift(evidence, pair, inclusive, growth->before);
    const double threshold = threshold_with(evidence, pair, inclusive, growth->before, drift);
    const double hasty = drift + evidence->swings.haste * (growth->before + drift);
    if (growth->raw.value > threshold &&
        is_significant(evidence, growth, hasty, evidence_alpha(evidence, pair, inclusive)))
        return STANDING_GREW;
    /* Whichever estimate is sharper, but a common slowdown is the total's business. */
    Estimate best = growth->scaled.error < growth->raw.error ? growth->scaled : growth->raw;
    best.value = cautious(growth).value;
    const Standing standing =
        unproven(evidence->terms.method == METHOD_SHARES ? growth->raw : best, threshold, drift);
    return may_need_swing(evidence, pair, best, growth->before, HOPE_CONFIDENCE)
               ? MAX(standing, STANDING_LIKELY)
               : standing;
}

/* A check that stopped early would not have, had there been such growth. */
static double sensitivity(const Terms *terms, Estimate estimate, double threshold, double drift,
                          double alpha)
{
    const double left = 1 - terms->sharpening;
    estimate = (Estimate){0, estimate.error * left, estimate.freedom / (left * left)};
    const double proven = drift + estimate_bound(estimate, 1 - alpha);
    return fmax(threshold, proven) + estimate_bound(estimate, POWER);
}

double standing_sensitivity(const Evidence *evidence, PairId pair, const Growth *growth)
{
    const double drift = symbol_drift(evidence, pair, false, growth->before);
    return sensitivity(&evidence->terms,
                       growth->scaled.error < growth->raw.error ? growth->scaled : growth->raw,
                       threshold_with(evidence, pair, false, growth->before, drift), drift,
                       evidence_alpha(evidence, pair, false) / 2);
}

bool standing_stands_out(const Evidence *evidence, const Growth *growth)
{
    return growth->scaled.value > evidence->terms.policy.symbol * growth->before &&
           estimate_p_above(growth->scaled, 0) < RAW_P / 10;
}

static double whole_threshold(const WholeGrowth *growth)
{
    return log1p(fmax(growth->tolerance, growth->drift));
}

Standing standing_of_whole(const WholeGrowth *growth)
{
    const double drift = log1p(growth->drift);
    Estimate patient = growth->log_ratio;
    patient.value -= log1p(growth->haste);
    if (growth->log_ratio.value > whole_threshold(growth) &&
        surely_exceeds(patient, drift, growth->alpha))
        return STANDING_GREW;
    return unproven(growth->log_ratio, whole_threshold(growth), drift);
}

static double whole_bound(const WholeGrowth *growth)
{
    /* A tolerance of nothing could never be shown to hold. */
    const double least = 0.03;
    return log1p(fmax(
        fmax(BOUND_IN_TOLERANCES * growth->tolerance, BOUND_IN_DRIFTS * growth->drift), least));
}

bool standing_is_bounded(const WholeGrowth *growth)
{
    return estimate_bound(growth->log_ratio, INTERVAL_CONFIDENCE) <= whole_bound(growth);
}

bool standing_is_alarming(const WholeGrowth *growth)
{
    return growth->log_ratio.value > whole_bound(growth) &&
           estimate_p_above(growth->log_ratio, log1p(growth->drift)) < SUSPECT_P;
}

double standing_whole_sensitivity(const Terms *terms, const WholeGrowth *growth)
{
    return expm1(sensitivity(terms, growth->log_ratio, whole_threshold(growth),
                             log1p(growth->drift), growth->alpha));
}
