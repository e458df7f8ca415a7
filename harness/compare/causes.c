#include "harness/compare/causes.h"

#include "harness/compare/rules.h"
#include "harness/compare/widening.h"

static const double LEAST_OWN_PART = 0.35; /* of a growth, unexplained, to be a cause of its own */
static const double MOSTLY = 0.65;
static const double GOOD_PART = 0.1;
static const double CARRIER_P = 0.005;
static const double SUSPECT_P = 0.02;
static const double WHOLE_RUN = 0.9;
static const double TYPICAL_SHARE = 0.04;

enum {
    MOST_CAUSES = 40,
    MOST_EXCUSES = 64,
};

typedef struct {
    Target target;
    Growth growth; /* without what moved there, or the rules allow */
    Standing standing;
} Test;

static Overlap overlap_new(const Evidence *evidence)
{
    const uint32_t count = evidence->pairing->count + 1;
    return (Overlap){g_new0(double, count), g_new0(double, count)};
}

static void overlap_clear(Overlap *overlap)
{
    g_free(overlap->self);
    g_free(overlap->inclusive);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Overlap, overlap_clear)

static double overlap_of(const Overlap *overlap, Target target)
{
    return fmax(0, (target.inclusive ? overlap->inclusive : overlap->self)[target.pair]);
}

static double difference_of(const Evidence *evidence, Target target)
{
    return evidence_difference(evidence, target.pair, target.inclusive);
}

/* Adds the part of a target's growth that the overlap does not hold yet, and returns it. */
static double explain(const Evidence *evidence, Target target, Overlap *overlap)
{
    const double difference = difference_of(evidence, target);
    const double own = difference - overlap_of(overlap, target);
    if (own <= 0)
        return 0;
    paths_add_overlap(evidence, target, own / difference, overlap);
    return own;
}

/* Growth that a rule allows counts against neither callers, callees nor the total. */
static void excuse(Diagnosis *diagnosis)
{
    const Evidence *evidence = diagnosis->evidence;
    const Policy *policy = &evidence->terms.policy;
    const CostVector *after = evidence->pairing->costs[evidence->to];
    g_autofree SymbolId *ranking = costs_ranking(after, true);
    for (uint32_t rank = 0, count = 0; rank < after->symbol_count && count < MOST_EXCUSES; rank++) {
        const PairId pair = evidence->pairing->of_symbol[evidence->to][ranking[rank]];
        const double difference = evidence_difference(evidence, pair, true);
        if (difference <= evidence->floor / 10)
            continue;
        const SymbolRule rule = rules_for(policy, evidence->pairing->pairs[pair].symbol->name);
        const double before = evidence_cost(evidence, pair, evidence->from, true);
        if (!rule.ignore && !(rule.tolerance > policy->symbol &&
                              difference <= standing_threshold(evidence, pair, true, before)))
            continue;
        diagnosis->excused += explain(evidence, (Target){pair, true}, &diagnosis->allowed);
        count++;
    }
}

static Growth without(Growth growth, const Overlap *overlap, Target target)
{
    growth.raw.value -= overlap_of(overlap, target);
    growth.scaled.value -= overlap_of(overlap, target);
    return growth;
}

static bool is_well_seen(const Evidence *evidence, Target target)
{
    return evidence_is_well_seen(
        evidence, evidence->to,
        evidence_cost(evidence, target.pair, evidence->to, target.inclusive));
}

static void test_target(Diagnosis *diagnosis, Moves **moves, Target target)
{
    const Evidence *evidence = diagnosis->evidence;
    Test test = {.target = target,
                 .growth = evidence_growth(evidence, target.pair, target.inclusive)};
    test.growth = without(test.growth, &diagnosis->allowed, target);
    test.standing = standing_of_symbol(evidence, target.pair, target.inclusive, &test.growth);
    const double whole = test.growth.raw.value;
    if (test.standing >= STANDING_UNDECIDED &&
        whole > standing_threshold(evidence, target.pair, target.inclusive, test.growth.before)) {
        if (!*moves)
            *moves = moves_new(evidence);
        const bool sure =
            test.standing == STANDING_GREW ||
            (evidence_appeared(evidence, target.pair) && is_well_seen(evidence, target));
        const Move move = {target, moves_discount(*moves, target, &test.growth)};
        test.standing = standing_of_symbol(evidence, target.pair, target.inclusive, &test.growth);
        if (sure && test.standing != STANDING_GREW && test.growth.raw.value < whole / 2)
            g_array_append_val(diagnosis->moves, move);
    }
    g_array_append_val(diagnosis->tests, test);
}

/* Self costs first, largest growth first; then inclusive costs from the innermost out. */
static int in_order_of_blame(gconstpointer left, gconstpointer right)
{
    const Test *a = left;
    const Test *b = right;
    if (a->target.inclusive != b->target.inclusive)
        return a->target.inclusive ? 1 : -1;
    const double x =
        a->target.inclusive ? a->growth.before + a->growth.raw.value : -a->growth.raw.value;
    const double y =
        b->target.inclusive ? b->growth.before + b->growth.raw.value : -b->growth.raw.value;
    return (x > y) - (x < y);
}

/* Of the symbol nearest in size to a typical one. */
static double find_sensitivity(const Diagnosis *diagnosis)
{
    const Evidence *evidence = diagnosis->evidence;
    const double total = evidence->total[evidence->from];
    double nearest = INFINITY;
    double sensitivity = NAN;
    for (guint i = 0; i < diagnosis->tests->len; i++) {
        const Test *test = &g_array_index(diagnosis->tests, Test, i);
        const double distance = fabs(log(test->growth.before / total / TYPICAL_SHARE));
        if (test->target.inclusive || !(distance < nearest))
            continue;
        const double found = standing_sensitivity(evidence, test->target.pair, &test->growth);
        if (isfinite(found)) {
            nearest = distance;
            sensitivity = found / total;
        }
    }
    return sensitivity;
}

static double find_swung(const Diagnosis *diagnosis)
{
    const Evidence *evidence = diagnosis->evidence;
    double swung = 0;
    for (guint i = 0; i < diagnosis->tests->len; i++) {
        const Test *test = &g_array_index(diagnosis->tests, Test, i);
        if (test->target.inclusive)
            continue;
        const double beyond =
            test->growth.raw.value - fmax(evidence->common.value, 0) * test->growth.before;
        const double swing = standing_swing(evidence, test->target.pair, false);
        if (swing > standing_total_drift(&evidence->terms))
            swung += CLAMP(beyond, 0, swing * test->growth.before);
    }
    return swung;
}

Diagnosis *diagnosis_new(const Evidence *evidence)
{
    Diagnosis *diagnosis = g_new(Diagnosis, 1);
    *diagnosis = (Diagnosis){
        .evidence = evidence,
        .causes = g_array_new(FALSE, FALSE, sizeof(Cause)),
        .moves = g_array_new(FALSE, FALSE, sizeof(Move)),
        .suspect = NO_ID,
        .tests = g_array_new(FALSE, FALSE, sizeof(Test)),
        .allowed = overlap_new(evidence),
        .explained = overlap_new(evidence),
    };
    if (evidence->terms.policy.rules)
        excuse(diagnosis);
    g_autoptr(Moves) moves = NULL;
    for (int inclusive = 0; inclusive <= 1; inclusive++)
        for (PairId pair = 0; pair < evidence->pairing->count; pair++)
            if (evidence_is_tested(evidence, pair, inclusive))
                test_target(diagnosis, &moves, (Target){pair, inclusive});
    g_array_sort(diagnosis->tests, in_order_of_blame);
    diagnosis->swung = find_swung(diagnosis);
    diagnosis->sensitivity = find_sensitivity(diagnosis);
    return diagnosis;
}

void diagnosis_free(Diagnosis *diagnosis)
{
    if (!diagnosis)
        return;
    g_array_unref(diagnosis->causes);
    g_array_unref(diagnosis->moves);
    g_array_unref(diagnosis->tests);
    overlap_clear(&diagnosis->allowed);
    overlap_clear(&diagnosis->explained);
    g_free(diagnosis);
}

/* Returns the growth that the causes explain together. */
static double explain_all(Diagnosis *diagnosis)
{
    overlap_clear(&diagnosis->explained);
    diagnosis->explained = overlap_new(diagnosis->evidence);
    double sum = 0;
    for (guint i = 0; i < diagnosis->causes->len; i++)
        sum += explain(diagnosis->evidence, g_array_index(diagnosis->causes, Cause, i).cover,
                       &diagnosis->explained);
    return sum;
}

/* A wide cause replaces the earlier ones that are parts of it and grew much like it. */
static void add_cause(Diagnosis *diagnosis, Cause cause)
{
    const Evidence *evidence = diagnosis->evidence;
    const guint count = diagnosis->causes->len;
    g_auto(Overlap) covered = overlap_new(evidence);
    if (cause.named.inclusive && count > 0)
        explain(evidence, cause.cover, &covered);
    for (guint i = count; i-- > 0;) {
        const Cause *earlier = &g_array_index(diagnosis->causes, Cause, i);
        const double difference = difference_of(evidence, earlier->cover);
        if (earlier->named.pair == cause.named.pair ||
            (overlap_of(&covered, earlier->cover) > MOSTLY * difference &&
             growth_ratio(evidence, earlier->cover) < 2 * growth_ratio(evidence, cause.cover)))
            g_array_remove_index(diagnosis->causes, i);
    }
    g_array_append_val(diagnosis->causes, cause);
    if (diagnosis->causes->len > count)
        explain(evidence, cause.cover, &diagnosis->explained);
    else
        explain_all(diagnosis);
}

static bool is_the_whole_run(const Evidence *evidence, Target target)
{
    return target.inclusive && evidence_cost(evidence, target.pair, evidence->from, true) >
                                   WHOLE_RUN * evidence->total[evidence->from];
}

/* Once the total is known to have grown, the verdict stands, and less proof will do to say where:
 * in most of that growth, or in a good part of it that grew far faster than the run. */
static bool carries_total(const Evidence *evidence, Target target, const Growth *rest)
{
    const double total = evidence->total[evidence->to] - evidence->total[evidence->from];
    const double threshold =
        standing_threshold(evidence, target.pair, target.inclusive, rest->before);
    if (!target.inclusive && rest->raw.value > fmax(MOSTLY * total, threshold))
        return true;
    const double like_the_run = total * rest->before / evidence->total[evidence->from];
    return rest->raw.value > GOOD_PART * total &&
           estimate_p_above(rest->raw, fmax(threshold, 1.5 * like_the_run)) < CARRIER_P;
}

/* A symbol that only grew with the rest of the run is no cause. */
static void consider(Diagnosis *diagnosis, const Test *test, bool total_grew)
{
    const Evidence *evidence = diagnosis->evidence;
    const double total = evidence->total[evidence->to] - evidence->total[evidence->from];
    const Growth rest = without(test->growth, &diagnosis->explained, test->target);
    if (rest.raw.value <= LEAST_OWN_PART * test->growth.raw.value)
        return;
    const bool carries = total_grew && carries_total(evidence, test->target, &rest);
    if (!carries && (test->standing != STANDING_GREW ||
                     standing_of_symbol(evidence, test->target.pair, test->target.inclusive,
                                        &rest) != STANDING_GREW))
        return;
    const Cause cause = widen(evidence, test->target);
    const bool general = evidence->common.value > evidence->terms.policy.total / 2;
    if (total_grew && !carries) {
        const bool large =
            !test->target.inclusive && test->growth.raw.value > LEAST_OWN_PART * total;
        if (is_the_whole_run(evidence, cause.named) ||
            (general && !large && !standing_stands_out(evidence, &test->growth)))
            return;
    }
    add_cause(diagnosis, cause);
}

static void find_worst(Diagnosis *diagnosis)
{
    const Evidence *evidence = diagnosis->evidence;
    double likeliest = SUSPECT_P;
    for (guint i = 0; i < diagnosis->tests->len; i++) {
        const Test *test = &g_array_index(diagnosis->tests, Test, i);
        diagnosis->worst = MAX(diagnosis->worst, test->standing);
        const double threshold = standing_threshold(evidence, test->target.pair,
                                                    test->target.inclusive, test->growth.before);
        const double p = estimate_p_above(
            without(test->growth, &diagnosis->explained, test->target).raw, threshold);
        if (test->standing == STANDING_UNDECIDED && p < likeliest) {
            likeliest = p;
            diagnosis->suspect = test->target.pair;
        }
    }
}

void diagnosis_find_causes(Diagnosis *diagnosis, bool total_grew)
{
    const Evidence *evidence = diagnosis->evidence;
    for (guint i = 0; i < diagnosis->tests->len && diagnosis->causes->len < MOST_CAUSES; i++)
        consider(diagnosis, &g_array_index(diagnosis->tests, Test, i), total_grew);
    find_worst(diagnosis);
    if (!total_grew)
        return;
    const double before = evidence->total[evidence->from];
    const double total = evidence->total[evidence->to] - before - diagnosis->excused;
    const double rest = total - explain_all(diagnosis);
    diagnosis->whole_run =
        diagnosis->causes->len == 0 ||
        (rest > LEAST_OWN_PART * total &&
         rest >
             fmax(evidence->terms.policy.total, standing_total_drift(&evidence->terms)) * before);
}
