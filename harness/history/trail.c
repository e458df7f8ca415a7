#include "harness/history/trail.h"

#include "harness/compare/findings.h"
#include "harness/compare/method.h"
#include "harness/compare/scaling.h"
#include "harness/compare/totals.h"

#include <string.h>

/* One wrong step spoils the search, and a step has about ten looks. */
static const double STEP_P = 0.001;
static const double GAP_P = 0.01;
/* The first comparison stops when the gap looks large, so it tends to overstate it. */
static const double GAP_CAUTION = 0.2;
static const double LEAST_PART = 0.2;
/* Further apart than this many errors, the other symbols have really changed. */
static const double AGREEMENT = 2.5;

/* The followed symbol in one comparison. */
typedef struct {
    Pairing *pairing;
    Evidence *evidence;
    Flows *flows;
    Target target; /* its pair is NO_ID where the new side lacks it */
} Sighting;

static void sighting_clear(Sighting *sighting)
{
    flows_free(sighting->flows);
    evidence_free(sighting->evidence);
    pairing_free(sighting->pairing);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sighting, sighting_clear)

static const char *name_of(const Sighting *sighting, PairId pair)
{
    return sighting->pairing->pairs[pair].symbol->name;
}

static bool is_known(const Trail *trail, const char *name)
{
    return g_ptr_array_find_with_equal_func(trail->names, name, g_str_equal, NULL);
}

static PairId giver_of(const Sighting *sighting, Target target, Growth *growth)
{
    *growth = evidence_growth(sighting->evidence, target.pair, target.inclusive);
    return moves_discount(sighting->flows, target, growth);
}

static void keep_larger(Sighting *sighting, PairId pair)
{
    Target *best = &sighting->target;
    if (best->pair == NO_ID ||
        evidence_difference(sighting->evidence, pair, best->inclusive) >
            evidence_difference(sighting->evidence, best->pair, best->inclusive))
        best->pair = pair;
}

/* Where a known name has gone, the symbol that took over its cost. */
static void find_heir(const Trail *trail, Sighting *sighting)
{
    for (PairId pair = 0; pair < sighting->pairing->count; pair++) {
        if (evidence_difference(sighting->evidence, pair, false) <= sighting->evidence->floor)
            continue;
        Growth growth;
        const PairId giver = giver_of(sighting, (Target){pair, false}, &growth);
        if (giver != NO_ID && is_known(trail, name_of(sighting, giver)))
            keep_larger(sighting, pair);
    }
}

static void find_target(const Trail *trail, Sighting *sighting)
{
    for (guint i = 0; i < trail->names->len && sighting->target.pair == NO_ID; i++)
        for (PairId pair = 0; pair < sighting->pairing->count; pair++)
            if (strcmp(name_of(sighting, pair), trail->names->pdata[i]) == 0 &&
                !evidence_vanished(sighting->evidence, pair))
                keep_larger(sighting, pair);
    if (sighting->target.pair == NO_ID)
        find_heir(trail, sighting);
}

/* False where the two cannot be compared by their costs. */
static bool sides_of(const Question *question, Sides *sides)
{
    *sides = (Sides){.running = {question->base->running, question->new_side->running},
                     .waiting = {question->base->waiting, question->new_side->waiting}};
    g_autofree char *reason =
        method_choose(question->base, question->new_side, question->paired, &sides->method);
    return !reason && sides->method != METHOD_SHARES;
}

/* False also where the trail is of the whole run. */
static bool sight(const Trail *trail, const Question *question, Sighting *sighting)
{
    Sides sides;
    if (trail->names->len == 0 || !sides_of(question, &sides))
        return false;
    const CostVector *const *costs = trail->metric == METRIC_WAIT ? sides.waiting : sides.running;
    if (!costs[SIDE_BASE] || !costs[SIDE_NEW])
        return false;
    const Terms terms = {.method = sides.method,
                         .policy = policy_settled(&question->policy, sides.method == METHOD_EXACT),
                         .alpha = STEP_P,
                         .machine_factor = 1};
    sighting->pairing = pairing_new(costs[SIDE_BASE], costs[SIDE_NEW]);
    sighting->evidence = evidence_new(sighting->pairing, &terms, SIDE_BASE);
    sighting->flows = flows_new(sighting->evidence);
    sighting->target = (Target){NO_ID, trail->inclusive};
    find_target(trail, sighting);
    return true;
}

static Estimate symbol_growth(const Trail *trail, const Sighting *sighting)
{
    if (sighting->target.pair == NO_ID) {
        const double missed[SIDE_COUNT] = {[SIDE_NEW] = trail->gap.value * trail->scale};
        return (Estimate){0, evidence_sampling_error(sighting->evidence, missed), INFINITY};
    }
    const Target target = sighting->target;
    Growth growth = evidence_growth(sighting->evidence, target.pair, target.inclusive);
    if (trail->net || evidence_appeared(sighting->evidence, target.pair))
        moves_discount(sighting->flows, target, &growth);
    const bool sharper = trail->metric == METRIC_CPU && growth.scaled.error < growth.raw.error;
    return sharper && fabs(growth.scaled.value - growth.raw.value) < AGREEMENT * growth.raw.error
               ? growth.scaled
               : growth.raw;
}

/* A function that the base lacks is held against the one that it replaced, or against the run. */
static Lineage lineage_of(const Sighting *sighting)
{
    const Target target = sighting->target;
    if (!evidence_appeared(sighting->evidence, target.pair))
        return (Lineage){target, target.pair};
    Growth growth;
    const PairId giver = giver_of(sighting, target, &growth);
    return (Lineage){target, giver != NO_ID ? giver : paths_root(sighting->evidence)};
}

static Estimate symbol_steepening(const Question *question, const Sighting *sighting)
{
    if (sighting->target.pair == NO_ID)
        return (Estimate){0, 0, INFINITY};
    return scaling_steepening(question, sighting->evidence, lineage_of(sighting));
}

static Figure figure_of(const Trail *trail, const Question *question)
{
    if (trail->metric == METRIC_WAIT)
        return question->focused ? FIGURE_WALL_IN_VIEW : FIGURE_WALL;
    return trail->metric == METRIC_MEMORY ? FIGURE_MEMORY : FIGURE_COST;
}

static Estimate divided(Estimate estimate, double divisor)
{
    return (Estimate){estimate.value / divisor, estimate.error / divisor, estimate.freedom};
}

/* The growth in the cost's own unit. Its error is infinite where nothing can be said. */
static Estimate measure_growth(const Trail *trail, const Question *question)
{
    const Estimate unknown = {0, INFINITY, 1};
    g_auto(Sighting) sighting = {0};
    if (trail->names->len > 0) {
        if (!sight(trail, question, &sighting))
            return unknown;
        return trail->metric == METRIC_GROWTH ? symbol_steepening(question, &sighting)
                                              : symbol_growth(trail, &sighting);
    }
    Sides sides;
    const Figure figure = figure_of(trail, question);
    const double base = sides_of(question, &sides) ? totals_change(&sides, figure).base : NAN;
    if (isnan(base))
        return unknown;
    const Estimate ratio = totals_log_ratio(&sides, figure);
    return (Estimate){base * expm1(ratio.value), base * exp(ratio.value) * ratio.error,
                      ratio.freedom};
}

/* Waits, memory and exponents do not follow the machine's speed. */
static double scale_of(const Trail *trail, const Question *question)
{
    return trail->metric == METRIC_CPU ? question->base->running->total : 1;
}

static bool follow(Trail *trail, const Question *question, const Finding *finding, Metric metric)
{
    trail->metric = metric;
    trail->inclusive = finding->inclusive;
    g_ptr_array_set_size(trail->names, 0);
    if (finding->place.name)
        g_ptr_array_add(trail->names, g_strdup(finding->place.name));
    trail->scale = scale_of(trail, question);
    trail->net = true;
    const Estimate net = measure_growth(trail, question);
    trail->net = false;
    const Estimate gross = measure_growth(trail, question);
    trail->net = net.value < (1 - LEAST_PART) * gross.value;
    trail->gap = divided(trail->net ? net : gross, trail->scale);
    return estimate_p_above(trail->gap, 0) < GAP_P;
}

Trail *trail_new(const Question *question, const Comparison *comparison)
{
    g_autoptr(Trail) trail = g_new0(Trail, 1);
    trail->names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < comparison->findings->len; i++) {
        const Finding *finding = comparison->findings->pdata[i];
        if (finding->kind != FINDING_REGRESSION)
            continue;
        /* Such names mean something else between two commits that both have their symbols. */
        Finding whole = *finding;
        whole.place.name = NULL;
        if (comparison->levelled && finding->metric != METRIC_GROWTH)
            finding = &whole;
        /* A cost that was faint has no sure slope, but then it grew at the largest size. */
        if (follow(trail, question, finding, finding->metric) ||
            (finding->metric == METRIC_GROWTH && follow(trail, question, finding, METRIC_CPU))) {
            trail_learn(trail, question);
            return g_steal_pointer(&trail);
        }
    }
    return NULL;
}

void trail_free(Trail *trail)
{
    if (!trail)
        return;
    g_ptr_array_unref(trail->names);
    g_free(trail);
}

const char *trail_subject(const Trail *trail)
{
    if (trail->names->len > 0)
        return trail->names->pdata[0];
    if (trail->metric == METRIC_WAIT)
        return "the wall time";
    return trail->metric == METRIC_MEMORY ? "the peak memory" : "the total";
}

/* A commit halfway between the ends would never be told from either by comparing its distances.
 * It is like the nearer end as soon as it is surely not like the other. */
Likeness trail_likeness(const Trail *trail, const Question *question)
{
    const Estimate growth = divided(measure_growth(trail, question), scale_of(trail, question));
    const double gap = estimate_bound(trail->gap, GAP_CAUTION);
    if (growth.value > gap / 2)
        return estimate_p_above(growth, 0) < STEP_P ? LIKENESS_BAD : LIKENESS_UNCLEAR;
    return estimate_bound(growth, 1 - STEP_P) < gap ? LIKENESS_GOOD : LIKENESS_UNCLEAR;
}

Estimate trail_part(const Trail *trail, const Question *question)
{
    return divided(measure_growth(trail, question), trail->gap.value * trail->scale);
}

Likeness likeness_to_parent(Estimate part)
{
    /* Each of many commits may add a little, but a sliver is no answer. */
    if (part.value > LEAST_PART / 4 && estimate_p_above(part, 0) < STEP_P)
        return LIKENESS_BAD;
    return estimate_bound(part, 1 - GAP_P) < LEAST_PART ? LIKENESS_GOOD : LIKENESS_UNCLEAR;
}

bool trail_learn(Trail *trail, const Question *question)
{
    g_auto(Sighting) sighting = {0};
    if (!sight(trail, question, &sighting) || sighting.target.pair == NO_ID)
        return false;
    Growth growth;
    const PairId giver = giver_of(&sighting, sighting.target, &growth);
    const double moved =
        evidence_difference(sighting.evidence, sighting.target.pair, trail->inclusive) -
        growth.raw.value;
    const double followed =
        trail->metric == METRIC_GROWTH
            ? evidence_cost(sighting.evidence, sighting.target.pair, SIDE_NEW, trail->inclusive)
            : trail->gap.value * trail->scale;
    if (giver == NO_ID || moved < LEAST_PART * followed ||
        is_known(trail, name_of(&sighting, giver)))
        return false;
    g_ptr_array_add(trail->names, g_strdup(name_of(&sighting, giver)));
    return true;
}

void trail_add_finding(const Trail *trail, const Question *question, Comparison *comparison)
{
    comparison->verdict = VERDICT_REGRESSION;
    g_clear_pointer(&comparison->reason, g_free);
    for (guint i = 0; i < comparison->findings->len; i++) {
        const Finding *finding = comparison->findings->pdata[i];
        const bool tells_more = finding->metric == METRIC_GROWTH && trail->metric == METRIC_CPU;
        if (finding->kind == FINDING_REGRESSION && (finding->metric == trail->metric || tells_more))
            return;
    }
    g_auto(Sighting) sighting = {0};
    Sides sides;
    const bool sighted = sight(trail, question, &sighting) && sighting.target.pair != NO_ID;
    if (sighted && trail->metric == METRIC_GROWTH)
        scaling_add_rise(comparison, question, sighting.evidence, lineage_of(&sighting));
    else if (sighted)
        findings_add_symbol(comparison, sighting.evidence, sighting.target, FINDING_REGRESSION,
                            trail->metric);
    else if (sides_of(question, &sides))
        comparison_add_finding(comparison, FINDING_REGRESSION, trail->metric)->cost =
            totals_change(&sides, figure_of(trail, question));
    GPtrArray *findings = comparison->findings;
    if (findings->len > 0)
        g_ptr_array_insert(findings, 0, g_ptr_array_steal_index(findings, findings->len - 1));
}
