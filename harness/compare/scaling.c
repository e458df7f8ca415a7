#include "harness/compare/scaling.h"

#include "harness/compare/blowups.h"
#include "harness/compare/findings.h"
#include "harness/compare/method.h"
#include "harness/compare/rules.h"
#include "harness/compare/widening.h"

/* How far a caller's exponent may fall short of a blow-up's, and the caller still be all of it. */
static const double SAME_ORDER = 0.35;

/* Whether, on the later side, most of the cost of `part` is also the cost of `whole`. */
static bool is_within(const Evidence *evidence, Target part, Target whole)
{
    double balance = 0;
    for (StackWalk walk = {.evidence = evidence}; stack_walk_next(&walk);)
        if (walk.side == evidence->to && stack_walk_holds(&walk, part))
            balance += stack_walk_holds(&walk, whole) ? walk.weight : -walk.weight;
    return balance > 0;
}

/* Whether a cost is a part of a blow-up, or a caller's that holds it. */
static bool is_explained(const Evidence *evidence, const GArray *covers, Target target)
{
    for (guint i = 0; i < covers->len; i++) {
        const Target cover = g_array_index(covers, Target, i);
        if (is_within(evidence, target, cover) ||
            (target.inclusive && is_within(evidence, cover, target)))
            return true;
    }
    return false;
}

/* A blow-up covers its own cost, and all beneath it or its caller where that is as steep. */
static void add_covers(const BlowUpSearch *search, const Evidence *blaming, const BlowUp *blow_up,
                       GArray *covers)
{
    g_array_append_val(covers, blow_up->target);
    g_autoptr(GArray) steps = paths_blame(blaming, blow_up->target, NULL);
    for (guint i = 0; i < MIN(steps->len, 2U); i++) {
        const Target cover = {g_array_index(steps, Step, i).pair, true};
        const SymbolPair *pair = &blaming->pairing->pairs[cover.pair];
        const Curve curve =
            curves_of_target(search->curves[blaming->to], blaming, cover, blaming->to);
        if (!g_str_equal(pair->symbol->name, "main") &&
            fit_curve(&curve).exponent > blow_up->fit.exponent - SAME_ORDER)
            g_array_append_val(covers, cover);
    }
}

static void add_finding(Comparison *comparison, const BlowUpSearch *search, const Evidence *blaming,
                        const BlowUp *blow_up)
{
    const bool worse = blaming->to == SIDE_NEW;
    const Fit *fit = &blow_up->fit;
    Finding *finding =
        findings_add_symbol(comparison, blaming, blow_up->target,
                            worse ? FINDING_REGRESSION : FINDING_IMPROVEMENT, METRIC_GROWTH);
    finding->cost = CHANGE_UNKNOWN;
    finding->cost.base = worse ? blow_up->before : fit->exponent;
    finding->cost.new_value = worse ? fit->exponent : blow_up->before;
    finding->growth.size = blow_up->curve.size[blow_up->curve.count - 1];
    if (!search->curves[SIDE_BASE])
        finding->base_share = NAN;
    if (!worse)
        return;
    const Curve total = curves_of_total(search->curves[SIDE_NEW]);
    finding->growth.low = fit->low;
    finding->growth.high = fit->high;
    finding->growth.limit = blow_up->limit;
    finding->growth.half_of_run_at = fit_half_of_run(&blow_up->curve, fit, &total);
    if (blow_up->stand_in == NO_ID)
        return;
    g_autofree char *owner =
        blow_up->stand_in == paths_root(blaming)
            ? g_strdup("the whole run")
            : findings_mention(blaming->pairing->pairs[blow_up->stand_in].symbol->name);
    g_free(finding->detail);
    finding->detail = g_strdup_printf("the old exponent is that of %s", owner);
}

/* Moves a blow-up to another cost, if that is as steep. */
static void retarget(const BlowUpSearch *search, BlowUp *blow_up, Target target)
{
    const Evidence *evidence = search->evidence;
    const Curve curve =
        curves_of_target(search->curves[evidence->to], evidence, target, evidence->to);
    const Fit fit = fit_curve(&curve);
    if (fit.exponent < blow_up->fit.exponent - SAME_ORDER)
        return;
    if (blow_up->stand_in == NO_ID)
        blow_up->stand_in = blow_up->target.pair;
    const Curve old =
        curves_of_target(search->curves[evidence->from], evidence, target, evidence->from);
    const Fit own = fit_curve(&old);
    if (blow_up->stand_in == target.pair || (curve_grows(&old) && own.high < fit.low)) {
        blow_up->before = blow_up->stand_in == target.pair ? blow_up->before : own.exponent;
        blow_up->stand_in = NO_ID;
    }
    blow_up->target = target;
    blow_up->curve = curve;
    blow_up->fit = fit;
}

/* A caller has more samples, and may be proven first. The leaf that takes its time says more. */
static void narrow(const BlowUpSearch *search, BlowUp *blow_up)
{
    const Evidence *evidence = search->evidence;
    if (!blow_up->target.inclusive || !isnan(blow_up->limit))
        return;
    g_autoptr(GArray) leaves = paths_leaves(evidence, blow_up->target.pair);
    for (guint i = 0; i < leaves->len; i++) {
        const Neighbour *leaf = &g_array_index(leaves, Neighbour, i);
        const Target target = {leaf->pair, false};
        if (leaf->weight[evidence->to] < curve_last(&blow_up->curve) / 2 ||
            !is_within(evidence, target, blow_up->target))
            continue;
        retarget(search, blow_up, target);
        return;
    }
}

/* It is not std::find that is to blame, but the function that calls it in a loop. */
static void leave_foreign_code(const BlowUpSearch *search, const Evidence *blaming, BlowUp *blow_up)
{
    if (!is_foreign(blaming, blow_up->target.pair) || blaming->terms.whole_system ||
        !isnan(blow_up->limit))
        return;
    g_autoptr(GArray) steps = paths_blame(blaming, blow_up->target, NULL);
    for (guint i = 0; i < steps->len; i++) {
        const Target caller = {g_array_index(steps, Step, i).pair, true};
        if (is_foreign(blaming, caller.pair))
            continue;
        if (is_within(blaming, blow_up->target, caller))
            retarget(search, blow_up, caller);
        return;
    }
}

/* Leaves first, the dearest of them first; then the innermost callers. */
static int most_telling_first(gconstpointer left, gconstpointer right)
{
    const BlowUp *a = left;
    const BlowUp *b = right;
    if (a->target.inclusive != b->target.inclusive)
        return a->target.inclusive ? 1 : -1;
    const double gap = curve_last(&b->curve) - curve_last(&a->curve);
    return ((gap > 0) - (gap < 0)) * (a->target.inclusive ? -1 : 1);
}

/* `explained`: how much of the total's change at the largest size the blow-ups account for. */
static void remove_echoes(Comparison *comparison, const Evidence *evidence, const GArray *covers,
                          double explained)
{
    const FindingKind kind = evidence->to == SIDE_NEW ? FINDING_REGRESSION : FINDING_IMPROVEMENT;
    const double change = evidence->total[evidence->to] - evidence->total[evidence->from];
    for (guint i = comparison->findings->len; covers->len > 0 && i-- > 0;) {
        const Finding *finding = comparison->findings->pdata[i];
        const Target target = {finding->pair, finding->inclusive};
        if (finding->metric != METRIC_CPU || finding->kind < kind)
            continue;
        if (finding->pair == NO_ID ? finding->kind == kind && explained > change / 2
                                   : is_explained(evidence, covers, target))
            g_ptr_array_remove_index(comparison->findings, i);
    }
}

static void report_blow_ups(Comparison *comparison, BlowUpSearch *search)
{
    const Evidence *evidence = search->evidence;
    g_autoptr(GArray) found = blowups_find(search);
    g_autoptr(GArray) covers = g_array_new(FALSE, FALSE, sizeof(Target));
    g_array_sort(found, most_telling_first);
    double explained = 0;
    for (guint i = 0; i < found->len; i++) {
        BlowUp *blow_up = &g_array_index(found, BlowUp, i);
        if (is_explained(evidence, covers, blow_up->target))
            continue;
        narrow(search, blow_up);
        Evidence blaming = *evidence;
        blaming.factor[evidence->from] *= blow_up->base_weight;
        leave_foreign_code(search, &blaming, blow_up);
        add_finding(comparison, search, &blaming, blow_up);
        add_covers(search, &blaming, blow_up, covers);
        explained += evidence_difference(evidence, blow_up->target.pair, blow_up->target.inclusive);
    }
    remove_echoes(comparison, evidence, covers, explained);
}

static bool have_the_same_sizes(const Curves *a, const Curves *b)
{
    const Curve first = curves_of_total(a);
    const Curve second = curves_of_total(b);
    bool same = first.count == second.count;
    for (uint32_t i = 0; same && i < first.count; i++)
        same = first.size[i] == second.size[i];
    return same;
}

static void note_growth(Comparison *comparison, const Curves *curves)
{
    const Curve total = curves_of_total(curves);
    if (!curve_grows(&total) && !comparison->per_operation)
        notes_add(comparison->notes, "The run hardly grows with N. If it should, raise the sizes "
                                     "in `scale`, or spread them further.");
}

Outlook scaling_judge(Comparison *comparison, const Question *question, const Evidence *evidence,
                      double alpha)
{
    g_autoptr(Curves) before = curves_new(question->base, evidence->factor[SIDE_BASE]);
    g_autoptr(Curves) after = curves_new(question->new_side, evidence->factor[SIDE_NEW]);
    const bool both = before && after && have_the_same_sizes(before, after);
    if (!both && (before || after) && question->base)
        notes_add(comparison->notes, "Growth with N is not compared, because only one side was "
                                     "measured at the sizes in `scale`.");
    if (!after)
        return (Outlook){.standing = STANDING_CLEAR};
    BlowUpSearch search = {
        evidence, {both ? before : NULL, after}, alpha, .comparison = comparison};
    report_blow_ups(comparison, &search);
    note_growth(comparison, after);
    g_autofree char *suspect = search.unproven ? findings_mention(search.unproven->name) : NULL;
    if (suspect && !comparison_has(comparison, FINDING_REGRESSION))
        notes_add(comparison->notes,
                  "%s may grow too steeply with N, but noise or a cache could explain it. More "
                  "runs or more sizes would tell.",
                  suspect);
    if (!question->base && search.limits_met == 0)
        comparison->reason = g_strdup("There is no baseline, and no function that a `max_exponent` "
                                      "bounds has enough of the run to be judged.");
    if (both && !question->interim && evidence->terms.method != METHOD_SHARES) {
        g_autoptr(Evidence) backwards = evidence_new(evidence->pairing, &evidence->terms, SIDE_NEW);
        BlowUpSearch gains = {backwards, {before, after}, alpha, .comparison = comparison};
        report_blow_ups(comparison, &gains);
    }
    return (Outlook){.standing = search.standing,
                     .may_be_a_blow_up = search.may_explain && search.standing != STANDING_GREW};
}

static char *doubt_of_limits(const Measurement *measured, Standing standing)
{
    g_autofree char *flaw = method_baseline_flaw(measured);
    if (flaw)
        return g_strdup_printf("The profile %s", flaw);
    return standing == STANDING_UNDECIDED
               ? g_strdup("A function may be over its `max_exponent`, or may only fall out of a "
                          "cache. Measure for longer, or at more sizes.")
               : NULL;
}

Comparison *scaling_judge_limits(const Question *question, Outlook *outlook)
{
    const CostVector *costs = question->new_side->running;
    Comparison *comparison = comparison_new();
    comparison->method = costs->table->exact ? METHOD_EXACT : METHOD_STORED;
    comparison->unit = g_strdup(costs->table->unit);
    comparison->per_operation = costs_are_per_operation(costs);
    const Terms terms = {.method = comparison->method,
                         .policy = policy_settled(&question->policy, costs->table->exact),
                         .alpha = question->alpha,
                         .machine_factor = 1};
    g_autoptr(Pairing) pairing = pairing_new(costs, costs);
    g_autoptr(Evidence) evidence = evidence_new(pairing, &terms, SIDE_BASE);
    Outlook seen = scaling_judge(comparison, question, evidence, question->alpha);
    rules_note_unmatched(&question->policy, pairing, pairing, comparison);
    if (comparison->findings->len > 0) {
        comparison->verdict = VERDICT_REGRESSION;
    } else {
        if (!comparison->reason)
            comparison->reason = doubt_of_limits(question->new_side, seen.standing);
        comparison->verdict = comparison->reason ? VERDICT_INCONCLUSIVE : VERDICT_PASS;
        if (comparison->reason)
            seen.standing = MAX(seen.standing, STANDING_LIKELY);
    }
    if (outlook)
        *outlook = seen;
    return comparison;
}

bool scaling_has_limits(const Workload *workload)
{
    const GArray *rules = workload->policy.rules;
    for (guint i = 0; rules && i < rules->len; i++)
        if (!isnan(g_array_index(rules, SymbolRule, i).max_exponent))
            return true;
    return false;
}

Estimate scaling_steepening(const Question *question, const Evidence *evidence, Lineage lineage)
{
    g_autoptr(Curves) before = curves_new(question->base, evidence->factor[SIDE_BASE]);
    g_autoptr(Curves) after = curves_new(question->new_side, evidence->factor[SIDE_NEW]);
    const Target predecessor = {lineage.predecessor, lineage.target.inclusive};
    const Curve old = curves_of_target(before, evidence, predecessor, SIDE_BASE);
    const Curve changed = curves_of_target(after, evidence, lineage.target, SIDE_NEW);
    return curve_ratio_slope(&old, &changed);
}

void scaling_add_rise(Comparison *comparison, const Question *question, const Evidence *evidence,
                      Lineage lineage)
{
    g_autoptr(Curves) before = curves_new(question->base, evidence->factor[SIDE_BASE]);
    g_autoptr(Curves) after = curves_new(question->new_side, evidence->factor[SIDE_NEW]);
    const Target predecessor = {lineage.predecessor, lineage.target.inclusive};
    const Curve old = curves_of_target(before, evidence, predecessor, SIDE_BASE);
    BlowUp blow_up = {.target = lineage.target,
                      .curve = curves_of_target(after, evidence, lineage.target, SIDE_NEW),
                      .before = fit_curve(&old).exponent,
                      .limit = NAN,
                      .stand_in =
                          predecessor.pair != lineage.target.pair ? predecessor.pair : NO_ID};
    blow_up.fit = fit_curve(&blow_up.curve);
    const BlowUpSearch search = {evidence, .curves = {before, after}};
    g_autoptr(GArray) covers = g_array_new(FALSE, FALSE, sizeof(Target));
    add_covers(&search, evidence, &blow_up, covers);
    remove_echoes(comparison, evidence, covers,
                  evidence_difference(evidence, lineage.target.pair, lineage.target.inclusive));
    add_finding(comparison, &search, evidence, &blow_up);
}
