#include "harness/compare/findings.h"

#include "harness/compare/rules.h"
#include "harness/compare/widening.h"
#include "harness/text/line.h"

#include <string.h>

static const double LEAST_MENTIONED = 0.15;
static const double EXCESS_P = 0.01;

enum {
    MOST_MENTIONED = 3,
    WIDEST_MENTION = 40,
    MOST_MOVES = 30,
    MOST_CALLERS = 12,
    MOST_FOREIGN_CALLERS = 3,
};

static const char *name_of(const Evidence *evidence, PairId pair)
{
    return evidence->pairing->pairs[pair].symbol->name;
}

static PairId reported_pair(const Evidence *evidence, PairId pair)
{
    return evidence->pairing->stands_for ? evidence->pairing->stands_for[pair] : pair;
}

char *findings_mention(const char *name)
{
    return text_shorten(name, WIDEST_MENTION);
}

static Place place_of(const Evidence *evidence, const Step *step)
{
    const Symbol *symbol = evidence->pairing->pairs[step->pair].symbol;
    const bool placed = step->frame && *step->frame->file;
    const char *file = placed ? step->frame->file : symbol->file;
    return (Place){.name = g_strdup(symbol->name),
                   .file = *file ? g_strdup(file) : NULL,
                   .line = placed ? step->frame->line : 0};
}

/* Such as "in a (50%), b (30%)"; NULL when fewer than `fewest` parts are worth a mention. */
static char *list_parts(const Evidence *evidence, const char *lead, const GArray *parts,
                        double whole, guint fewest)
{
    g_autoptr(GString) text = g_string_new(lead);
    guint count = 0;
    for (guint i = 0; i < parts->len && count < MOST_MENTIONED && whole > 0; i++) {
        const Neighbour *part = &g_array_index(parts, Neighbour, i);
        const double share = fmin(neighbour_difference(evidence, part) / whole, 1);
        if (share < LEAST_MENTIONED || part->pair == paths_root(evidence))
            continue;
        g_autofree char *name = findings_mention(name_of(evidence, part->pair));
        g_string_append_printf(text, "%s %s (%.0f%%)", count++ > 0 ? "," : "", name, 100 * share);
    }
    return count >= fewest ? g_strdup(text->str) : NULL;
}

static char *list_leaves(const Evidence *evidence, PairId pair, double change)
{
    g_autoptr(GArray) leaves = paths_leaves(evidence, pair);
    const bool itself_first = leaves->len > 0 && g_array_index(leaves, Neighbour, 0).pair == pair;
    return list_parts(evidence, "the change is in", leaves, change, itself_first ? 2 : 1);
}

/* A long way through the kernel or a standard library is cut short, so that the program's own call
 * is seen. */
static void add_via(Finding *finding, const Evidence *evidence, const GArray *steps)
{
    const bool reaches_program =
        !is_foreign(evidence, g_array_index(steps, Step, steps->len - 1).pair);
    const bool reaches_user =
        !evidence_is_kernel(evidence, g_array_index(steps, Step, steps->len - 1).pair);
    for (guint i = 1; i < steps->len && finding->via->len < MOST_CALLERS; i++) {
        const Step *step = &g_array_index(steps, Step, i);
        if (i > MOST_FOREIGN_CALLERS &&
            (reaches_program ? is_foreign(evidence, step->pair)
                             : reaches_user && evidence_is_kernel(evidence, step->pair)))
            continue;
        const Place place = place_of(evidence, step);
        g_array_append_val(finding->via, place);
        finding->via_share = step->share;
    }
}

Finding *findings_add_symbol(Comparison *comparison, const Evidence *evidence, Target target,
                             FindingKind kind, Metric metric)
{
    const Pairing *pairing = evidence->pairing;
    Finding *finding = comparison_add_finding(comparison, kind, metric);
    const char *object = pairing->pairs[target.pair].symbol->object;
    finding->object = *object ? g_strdup(object) : NULL;
    finding->pair = reported_pair(evidence, target.pair);
    finding->inclusive = target.inclusive;
    finding->cost = evidence_change(evidence, target.pair, target.inclusive);
    finding->base_share = pairing_cost(pairing, target.pair, SIDE_BASE, target.inclusive) /
                          pairing->costs[SIDE_BASE]->total;
    finding->new_share = pairing_cost(pairing, target.pair, SIDE_NEW, target.inclusive) /
                         pairing->costs[SIDE_NEW]->total;

    g_autoptr(GArray) callers = NULL;
    g_autoptr(GArray) steps = paths_blame(evidence, target, &callers);
    finding->place = place_of(evidence, &g_array_index(steps, Step, 0));
    if (kind == FINDING_MOVED)
        return finding;
    add_via(finding, evidence, steps);
    const double change = evidence_difference(evidence, target.pair, target.inclusive);
    finding->detail = target.inclusive ? list_leaves(evidence, target.pair, change)
                                       : list_parts(evidence, "the change comes through", callers,
                                                    change, steps->len > 1 ? 2 : 1);
    return finding;
}

void findings_add_causes(Comparison *comparison, const Diagnosis *diagnosis, FindingKind kind)
{
    const Evidence *evidence = diagnosis->evidence;
    for (guint i = 0; i < diagnosis->causes->len; i++)
        findings_add_symbol(comparison, evidence, g_array_index(diagnosis->causes, Cause, i).named,
                            kind, METRIC_CPU);
    if (!diagnosis->whole_run)
        return;
    Finding *finding = comparison_add_finding(comparison, kind, METRIC_CPU);
    finding->cost = comparison->total;
    const double change = evidence->total[evidence->to] - evidence->total[evidence->from];
    if (evidence->common.value * evidence->total[evidence->from] > change / 2)
        finding->detail = g_strdup("most functions changed alike");
    else
        finding->detail = list_leaves(evidence, paths_root(evidence), change);
}

static Finding *finding_about(const Comparison *comparison, PairId pair)
{
    for (guint i = 0; i < comparison->findings->len; i++) {
        Finding *finding = comparison->findings->pdata[i];
        if (finding->pair == pair && finding->metric == METRIC_CPU)
            return finding;
    }
    return NULL;
}

static bool is_blamed(const Comparison *comparison, const char *name)
{
    for (guint i = 0; i < comparison->findings->len; i++) {
        const GArray *via = ((const Finding *)comparison->findings->pdata[i])->via;
        if (via->len > 0 && g_str_equal(g_array_index(via, Place, 0).name, name))
            return true;
    }
    return false;
}

/* Takes `detail`. */
static void add_move(Comparison *comparison, const Evidence *evidence, Target target, char *detail)
{
    if (finding_about(comparison, target.pair) ||
        is_blamed(comparison, name_of(evidence, target.pair)) ||
        comparison->findings->len >= MOST_MOVES)
        g_free(detail);
    else
        findings_add_symbol(comparison, evidence, target, FINDING_MOVED, METRIC_CPU)->detail =
            detail;
}

/* By PairId and side: the weight of a symbol's frames, and of those that are inlined. */
typedef struct {
    double all[SIDE_COUNT];
    double inlined[SIDE_COUNT];
} Inlining;

static void add_changed_inlining(Comparison *comparison, const Evidence *evidence)
{
    g_autofree Inlining *tally = g_new0(Inlining, evidence->pairing->count + 1);
    for (StackWalk walk = {.evidence = evidence}; stack_walk_next(&walk);)
        for (uint32_t level = 0; level < walk.stack->depth; level++) {
            Inlining *row = &tally[stack_walk_pair(&walk, level)];
            row->all[walk.side] += walk.weight;
            row->inlined[walk.side] += stack_walk_frame(&walk, level)->inlined ? walk.weight : 0;
        }
    for (PairId pair = 0; pair < evidence->pairing->count; pair++) {
        const Inlining *row = &tally[pair];
        const double shift = row->inlined[SIDE_NEW] / row->all[SIDE_NEW] -
                             row->inlined[SIDE_BASE] / row->all[SIDE_BASE];
        if (fabs(shift) > 0.9 && evidence_is_well_seen(evidence, SIDE_BASE, row->all[SIDE_BASE]) &&
            evidence_is_well_seen(evidence, SIDE_NEW, row->all[SIDE_NEW]) &&
            evidence_cost(evidence, pair, SIDE_NEW, false) > evidence->floor)
            add_move(comparison, evidence, (Target){pair, false},
                     g_strdup(shift > 0 ? "now inlined" : "no longer inlined"));
    }
}

void findings_add_moves(Comparison *comparison, const Diagnosis *diagnosis)
{
    const Evidence *evidence = diagnosis->evidence;
    const Pairing *pairing = evidence->pairing;
    for (guint i = 0; i < diagnosis->moves->len; i++) {
        const Move *move = &g_array_index(diagnosis->moves, Move, i);
        g_autofree char *giver =
            move->giver != NO_ID ? findings_mention(name_of(evidence, move->giver)) : NULL;
        add_move(comparison, evidence, move->target,
                 g_strdup_printf("from %s", giver ? giver : "elsewhere under the same caller"));
    }
    for (PairId pair = 0; pair < pairing->count; pair++) {
        if (!pairing->pairs[pair].changed_object || evidence->terms.method == METHOD_SHARES ||
            evidence_cost(evidence, pair, SIDE_NEW, false) <= evidence->floor)
            continue;
        const Symbol *before =
            profile_symbol(pairing->costs[SIDE_BASE]->table, pairing->pairs[pair].id[SIDE_BASE]);
        add_move(
            comparison, evidence, (Target){pair, false},
            g_strdup_printf("from %s to %s", before->object, pairing->pairs[pair].symbol->object));
    }
    add_changed_inlining(comparison, evidence);
}

/* Of the functions inlined into this one, which without debug info would be its self cost. */
static double inlined_share(const Evidence *evidence, PairId pair)
{
    double sum = 0;
    for (StackWalk walk = {.evidence = evidence}; stack_walk_next(&walk);) {
        uint32_t level = 0;
        while (stack_walk_pair(&walk, level) != pair && level + 1 < walk.stack->depth &&
               stack_walk_frame(&walk, level)->inlined)
            level++;
        if (walk.side == SIDE_NEW && level > 0 && stack_walk_pair(&walk, level) == pair)
            sum += walk.weight;
    }
    return sum / evidence->total[SIDE_NEW];
}

Standing findings_add_excesses(Comparison *comparison, const Evidence *evidence)
{
    Standing worst = STANDING_CLEAR;
    for (PairId pair = 0; evidence->terms.policy.rules && pair < evidence->pairing->count; pair++) {
        const double limit = rules_for(&evidence->terms.policy, name_of(evidence, pair)).max_share;
        if (isnan(limit))
            continue;
        Estimate share = evidence_share(evidence, pair, SIDE_NEW);
        const double inlined = inlined_share(evidence, pair);
        const double cost[SIDE_COUNT] = {0, inlined * evidence->total[SIDE_NEW]};
        share.value += inlined;
        share.error =
            hypot(share.error, evidence_sampling_error(evidence, cost) / evidence->total[SIDE_NEW]);
        if (estimate_p_above(share, limit) >= fmin(EXCESS_P, 10 * evidence->terms.alpha)) {
            const Standing standing = share.value > limit ? STANDING_UNDECIDED
                                      : estimate_bound(share, 1 - EXCESS_P) > limit
                                          ? STANDING_LIKELY
                                          : STANDING_CLEAR;
            worst = MAX(worst, standing);
            continue;
        }
        worst = STANDING_GREW;
        Finding *finding = finding_about(comparison, pair);
        if (!finding || finding->kind != FINDING_REGRESSION)
            finding = findings_add_symbol(comparison, evidence, (Target){pair, false},
                                          FINDING_REGRESSION, METRIC_CPU);
        finding->over_max_share = true;
        g_free(finding->detail);
        finding->detail = g_strdup_printf("%.1f%% of the run is over its max_share of %g%%",
                                          100 * share.value, 100 * limit);
    }
    return worst;
}

/* As a part of the run, so that findings of different metrics can be ranked. */
static double weight_of(const Finding *finding, const Comparison *comparison)
{
    /* A frame that only changed its place in the stacks is the least of news. */
    if (finding->kind == FINDING_MOVED && finding->inclusive)
        return 0;
    const double change = fabs(finding->cost.new_value - finding->cost.base);
    switch (finding->metric) {
    case METRIC_CPU:
        return comparison->method == METHOD_SHARES ? change / 100 : change / comparison->total.base;
    case METRIC_WAIT:
        return change / comparison->wall.base;
    case METRIC_GROWTH:
        return G_MAXFLOAT * finding->new_share; /* it outgrows any other */
    default:
        return 0;
    }
}

static int worst_first(gconstpointer left, gconstpointer right, void *comparison)
{
    const Finding *a = *(const Finding *const *)left;
    const Finding *b = *(const Finding *const *)right;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    /* A finding about the whole run holds its symbols' growth too, and says less. */
    const double x = weight_of(a, comparison) / (a->place.name ? 1 : 5);
    const double y = weight_of(b, comparison) / (b->place.name ? 1 : 5);
    return x != y ? (x < y) - (x > y) : g_strcmp0(a->place.name, b->place.name);
}

static int largest_growth_first(gconstpointer left, gconstpointer right)
{
    const SymbolChange *a = left;
    const SymbolChange *b = right;
    const double x = a->self.new_value - a->self.base;
    const double y = b->self.new_value - b->self.base;
    return (x < y) - (x > y);
}

void findings_finish(Comparison *comparison, const Evidence *evidence)
{
    for (PairId pair = 0; pair < evidence->pairing->count; pair++) {
        if (!evidence_is_tested(evidence, pair, false) && !evidence_is_tested(evidence, pair, true))
            continue;
        const SymbolChange change = {reported_pair(evidence, pair),
                                     evidence_change(evidence, pair, false),
                                     evidence_change(evidence, pair, true)};
        if (change.pair != NO_ID)
            g_array_append_val(comparison->symbols, change);
    }
    g_array_sort(comparison->symbols, largest_growth_first);
    g_ptr_array_sort_with_data(comparison->findings, worst_first, comparison);
}
