#include "harness/compare/causes.h"

#include "harness/compare/widening.h"

static const double MOSTLY = 0.65;
static const double GOOD_PART = 0.1;
static const double ONE_CALLER = 0.8;
static const double LEAST_FLAT = 0.2;
static const double CARRIER_P = 0.005;
static const double SUSPECT_P = 0.02;

enum {
    MOST_CAUSES = 40
};

/* Returns the growth that the causes explain together. */
static double explain_all(Diagnosis *diagnosis)
{
    overlap_clear(&diagnosis->explained);
    diagnosis->explained = overlap_new(diagnosis->evidence);
    double sum = 0;
    for (guint i = 0; i < diagnosis->causes->len; i++)
        sum +=
            overlap_explain(diagnosis->evidence, g_array_index(diagnosis->causes, Cause, i).cover,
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
        overlap_explain(evidence, cause.cover, &covered);
    for (guint i = count; i-- > 0;) {
        const Cause *earlier = &g_array_index(diagnosis->causes, Cause, i);
        const double difference = target_difference(evidence, earlier->cover);
        if (earlier->named.pair == cause.named.pair ||
            (overlap_of(&covered, earlier->cover) > MOSTLY * difference &&
             growth_ratio(evidence, earlier->cover) < 2 * growth_ratio(evidence, cause.cover)))
            g_array_remove_index(diagnosis->causes, i);
    }
    g_array_append_val(diagnosis->causes, cause);
    if (diagnosis->causes->len > count)
        overlap_explain(evidence, cause.cover, &diagnosis->explained);
    else
        explain_all(diagnosis);
}

/* Whether a helper is no dearer itself, and several callers, or one beside an excused one, just use
 * it more. They are then the better findings, if their own tests hold. */
static bool is_the_callers_doing(const Diagnosis *diagnosis, const Test *test)
{
    const Evidence *evidence = diagnosis->evidence;
    const double difference = target_difference(evidence, test->target);
    if (overlap_of(&diagnosis->allowed, test->target) > GOOD_PART * difference)
        return true;
    g_autoptr(GArray) callers = NULL;
    g_autoptr(GArray) steps = paths_blame(evidence, test->target, &callers);
    double flat = 0;
    for (guint i = 0; i < callers->len; i++) {
        const Neighbour *caller = &g_array_index(callers, Neighbour, i);
        const double expected =
            growth_ratio(evidence, test->target) * caller->weight[evidence->from];
        const double shortfall = expected - neighbour_difference(evidence, caller);
        if (shortfall > MOSTLY * expected &&
            shortfall > 2 * evidence_sampling_error(evidence, caller->weight))
            flat += caller->weight[evidence->from];
    }
    const bool one_caller = steps->len > 1 && g_array_index(steps, Step, 1).share > ONE_CALLER;
    return !one_caller && growth_ratio(evidence, test->target) < BLOW_UP &&
           flat > LEAST_FLAT * test->growth.before;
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
    const double like_the_run =
        evidence->terms.whole_system ? 0 : total * rest->before / evidence->total[evidence->from];
    return rest->raw.value > GOOD_PART * total &&
           estimate_p_above(rest->raw, fmax(threshold, 1.5 * like_the_run)) < CARRIER_P;
}

static bool is_most_of(const Evidence *evidence, Target target, double growth)
{
    return target_difference(evidence, target) > MOSTLY * growth;
}

/* A symbol that only grew with the rest of the run is no cause. */
static void consider(Diagnosis *diagnosis, const Test *test, bool total_grew, bool last_call)
{
    const Evidence *evidence = diagnosis->evidence;
    const double total = evidence->total[evidence->to] - evidence->total[evidence->from];
    const Growth rest = overlap_taken_from(test->growth, &diagnosis->explained, test->target);
    if (rest.raw.value <= LEAST_OWN_PART * test->growth.raw.value)
        return;
    const bool carries = total_grew && carries_total(evidence, test->target, &rest);
    if (!carries && (test->standing != STANDING_GREW ||
                     standing_of_symbol(evidence, test->target.pair, test->target.inclusive,
                                        &rest) != STANDING_GREW))
        return;
    if (diagnosis->walks++ >= MOST_WALKS || (!last_call && is_the_callers_doing(diagnosis, test)))
        return;
    Cause cause = widen(diagnosis, test->target);
    /* The system has no one root, so its subsystems are named even if all of them grew. */
    const bool general =
        !evidence->terms.whole_system && evidence->common.value > evidence->terms.policy.total / 2;
    const bool large = !test->target.inclusive && test->growth.raw.value > LEAST_OWN_PART * total;
    if (is_the_whole_run(evidence, cause.named)) {
        if (total_grew)
            return;
        cause = (Cause){test->target, test->target};
    }
    if (total_grew && general && !carries && !large && !is_most_of(evidence, cause.named, total) &&
        !standing_stands_out(evidence, &test->growth))
        return;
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
            overlap_taken_from(test->growth, &diagnosis->explained, test->target).raw, threshold);
        if (test->standing == STANDING_UNDECIDED && p < likeliest) {
            likeliest = p;
            diagnosis->suspect = test->target.pair;
        }
    }
}

void diagnosis_find_causes(Diagnosis *diagnosis, bool total_grew)
{
    const Evidence *evidence = diagnosis->evidence;
    for (int last_call = 0; last_call <= 1; last_call++) {
        diagnosis->walks = 0;
        for (guint i = 0; i < diagnosis->tests->len && diagnosis->causes->len < MOST_CAUSES; i++)
            consider(diagnosis, &g_array_index(diagnosis->tests, Test, i), total_grew, last_call);
    }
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
