#include "harness/compare/diagnosis.h"

#include "harness/compare/rules.h"
#include "harness/compare/swing.h"

static const double NEARLY_THE_RUN = 0.9;
static const double TYPICAL_SHARE = 0.04;
/* Frames that the inclusive tests for moved cost may walk, beyond their first few. */
static const double MOST_WALKING = 1e8;

enum {
    MOST_EXCUSES = 64
};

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
        /* A pattern that happens to match main must not switch the whole check off. */
        const Target target = {pair, before < NEARLY_THE_RUN * evidence->total[evidence->from]};
        diagnosis->excused += overlap_explain(evidence, target, &diagnosis->allowed);
        count++;
    }
}

static bool is_well_seen(const Evidence *evidence, Target target)
{
    return evidence_is_well_seen(
        evidence, evidence->to,
        evidence_cost(evidence, target.pair, evidence->to, target.inclusive));
}

/* A rule of a function's own wins over that of a caller. */
static bool has_strict_rule(const Evidence *evidence, PairId pair)
{
    const Policy *policy = &evidence->terms.policy;
    const SymbolRule rule = rules_for(policy, evidence->pairing->pairs[pair].symbol->name);
    return rule.pattern && !rule.ignore && !(rule.tolerance > policy->symbol);
}

static void test_target(Diagnosis *diagnosis, Flows **flows, Target target)
{
    const Evidence *evidence = diagnosis->evidence;
    Test test = {.target = target,
                 .growth = evidence_growth(evidence, target.pair, target.inclusive)};
    if (!has_strict_rule(evidence, target.pair))
        test.growth = overlap_taken_from(test.growth, &diagnosis->allowed, target);
    test.growth = overlap_taken_from(test.growth, &diagnosis->swinging, target);
    test.standing = standing_of_symbol(evidence, target.pair, target.inclusive, &test.growth);
    const double whole = test.growth.raw.value;
    if (test.standing >= STANDING_UNDECIDED &&
        whole > standing_threshold(evidence, target.pair, target.inclusive, test.growth.before)) {
        if (!*flows)
            *flows = flows_new(evidence);
        const bool sure =
            test.standing == STANDING_GREW ||
            (evidence_appeared(evidence, target.pair) && is_well_seen(evidence, target));
        const Move move = {target, moves_discount(*flows, target, &test.growth)};
        test.standing = standing_of_symbol(evidence, target.pair, target.inclusive, &test.growth);
        if (target.inclusive)
            diagnosis->largely_moved[target.pair] =
                test.growth.raw.value < (1 - LEAST_OWN_PART) * whole;
        diagnosis->walks += target.inclusive;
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

/* Call it between the self and the inclusive tests: what swung counts against no caller either. */
static double find_swung(Diagnosis *diagnosis)
{
    const Evidence *evidence = diagnosis->evidence;
    double swung = 0;
    double most = 0;
    for (guint i = 0; i < diagnosis->tests->len; i++) {
        const Test *test = &g_array_index(diagnosis->tests, Test, i);
        const double swing = swing_of(evidence, test->target);
        const double amount = CLAMP(test->growth.raw.value, 0, swing * test->growth.before);
        const double difference = target_difference(evidence, test->target);
        swung += amount;
        if (test->standing != STANDING_GREW && amount > most &&
            standing_needs_swing(evidence, test->target.pair, &test->growth)) {
            most = amount;
            diagnosis->swayed = test->target.pair;
        }
        /* A caller's own allowance covers the lesser swings. */
        if (swing > standing_total_drift(&evidence->terms) && test->standing != STANDING_GREW &&
            fmin(amount, difference) > evidence->floor)
            paths_add_overlap(evidence, test->target, fmin(amount / difference, 1),
                              &diagnosis->swinging);
    }
    return fmax(swung / evidence->total[evidence->from], evidence->swings.total);
}

/* Each inclusive growth costs a few walks over all stacks. Where a thousand nested functions grew,
 * the innermost tell the story. */
static void test_inclusive_costs(Diagnosis *diagnosis, Flows **flows)
{
    const Evidence *evidence = diagnosis->evidence;
    double frames = 1;
    for (StackWalk walk = {.evidence = evidence}; stack_walk_next(&walk);)
        frames += walk.stack->depth;
    const double most_walks = MOST_WALKS + MOST_WALKING / frames;
    const CostVector *after = evidence->pairing->costs[evidence->to];
    g_autofree SymbolId *ranking = costs_ranking(after, true);
    for (uint32_t rank = after->symbol_count; rank-- > 0 && diagnosis->walks < most_walks;) {
        const PairId pair = evidence->pairing->of_symbol[evidence->to][ranking[rank]];
        if (evidence_is_tested(evidence, pair, true))
            test_target(diagnosis, flows, (Target){pair, true});
    }
}

Diagnosis *diagnosis_new(const Evidence *evidence)
{
    Diagnosis *diagnosis = g_new(Diagnosis, 1);
    *diagnosis = (Diagnosis){
        .evidence = evidence,
        .causes = g_array_new(FALSE, FALSE, sizeof(Cause)),
        .moves = g_array_new(FALSE, FALSE, sizeof(Move)),
        .suspect = NO_ID,
        .swayed = NO_ID,
        .largely_moved = g_new0(bool, evidence->pairing->count + 1),
        .tests = g_array_new(FALSE, FALSE, sizeof(Test)),
        .allowed = overlap_new(evidence),
        .swinging = overlap_new(evidence),
        .explained = overlap_new(evidence),
    };
    if (evidence->terms.policy.rules)
        excuse(diagnosis);
    g_autoptr(Flows) flows = NULL;
    for (PairId pair = 0; pair < evidence->pairing->count; pair++)
        if (evidence_is_tested(evidence, pair, false))
            test_target(diagnosis, &flows, (Target){pair, false});
    diagnosis->swung = find_swung(diagnosis);
    test_inclusive_costs(diagnosis, &flows);
    g_array_sort(diagnosis->tests, in_order_of_blame);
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
    g_free(diagnosis->largely_moved);
    overlap_clear(&diagnosis->allowed);
    overlap_clear(&diagnosis->swinging);
    overlap_clear(&diagnosis->explained);
    g_free(diagnosis);
}
