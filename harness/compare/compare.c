#include "harness/compare/compare.h"

#include "harness/compare/conditions.h"
#include "harness/compare/findings.h"
#include "harness/compare/levelling.h"
#include "harness/compare/method.h"
#include "harness/compare/rules.h"
#include "harness/compare/scaling.h"
#include "harness/compare/waits.h"

/* How alpha is shared. The tolerances guard the whole-run figures well, so they need little. */
static const double SYMBOLS_PART = 0.6;
static const double TOTAL_PART = 0.25;
static const double WALL_PART = 0.1;
static const double MEMORY_PART = 0.05;

/* Waiting for a disk drifts more than computing does. */
static const double WALL_DRIFT = 0.10;
/* Queued time is an estimate, and this part of it is in doubt where the loads may differ. */
static const double QUEUE_DOUBT = 0.10;
/* A huge page, or the kernel's batched counting, moves the peak by this much. */
static const double MEMORY_FLOOR = 2.5 * 1024 * 1024;

enum {
    AMPLE_RUNS = 8 /* times those of the base */
};

typedef struct {
    const Question *question;
    Sides sides;
    Terms terms;
    Comparison *comparison;
    Standing standing;
    bool more_to_name;
    const char *alarming; /* a figure that seems to have grown a lot, without proof */
    const char *suspect;  /* a function that may have grown */
    bool may_be_a_blow_up;
    const char *swayed; /* a cost whose growth only its swing excuses */
    double swung;       /* as in Diagnosis */
    double growth_alpha;
    WholeGrowth total;
} Trial;

static void weigh(Trial *trial, Standing standing)
{
    trial->standing = MAX(trial->standing, standing);
}

/* New runs shrink the error of both sides where they are paired, and else that of the new side. */
static double sharpening(const Question *question, Method method, double unspent)
{
    const double base_runs = question->base->running->runs;
    const double new_part = method == METHOD_INTERLEAVED
                                ? 1
                                : base_runs / (base_runs + question->new_side->running->runs);
    return 1 - sqrt(1 - unspent * new_part);
}

static void settle_terms(Trial *trial, const Pairing *pairing)
{
    const Question *question = trial->question;
    const Method method = trial->sides.method;
    const double unspent = question->unspent / (1 + question->unspent);
    trial->terms = (Terms){
        .method = method,
        .policy = policy_settled(&question->policy, method == METHOD_EXACT),
        .alpha = SYMBOLS_PART * question->alpha,
        .machine_factor = 1,
        .unspent = unspent,
        .sharpening = sharpening(question, method, unspent),
        .whole_system = question->whole_system,
        .skip_kernel =
            question->base->sampling.kernel_visible != question->new_side->sampling.kernel_visible,
    };
    if (method == METHOD_STORED || method == METHOD_SINGLE)
        trial->comparison->machine_change =
            conditions_settle(&trial->terms, &trial->sides, pairing);
}

static Sides counted_sides(const Evidence *evidence)
{
    const CostVector *const *costs = evidence->pairing->costs;
    return (Sides){.running = {costs[SIDE_BASE], costs[SIDE_NEW]},
                   .method = evidence->terms.method,
                   .untrimmed = evidence->terms.runs == RUNS_INTERMITTENT};
}

/* The total's growth in the direction of the evidence, without what the rules excuse. */
static WholeGrowth total_growth(const Trial *trial, const Diagnosis *diagnosis)
{
    const Evidence *evidence = diagnosis->evidence;
    const Sides sides = counted_sides(evidence);
    Estimate ratio = totals_log_ratio(&sides, FIGURE_COST);
    ratio.value -= log(trial->terms.machine_factor);
    ratio.value *= evidence->from == SIDE_BASE ? 1 : -1;
    ratio.value += log(fmax(1 - diagnosis->excused / evidence->total[evidence->to], 1e-6));
    return (WholeGrowth){ratio, trial->terms.policy.total, standing_total_drift(&trial->terms),
                         TOTAL_PART * trial->question->alpha, evidence->swings.haste};
}

static WholeGrowth beyond_swings(WholeGrowth growth, const Diagnosis *diagnosis)
{
    growth.log_ratio.value -= log1p(diagnosis->swung);
    return growth;
}

static bool seems_to_grow(const WholeGrowth *growth)
{
    return expm1(growth->log_ratio.value) > fmax(growth->tolerance, growth->drift);
}

/* Neighbours are no excuse where the steadiest functions grew as well. Otherwise, calmer runs may
 * yet tell whether it was they. */
static Standing standing_of_total(const WholeGrowth *growth, const Diagnosis *diagnosis)
{
    WholeGrowth steady = *growth;
    steady.log_ratio = diagnosis->evidence->swings.steady;
    const WholeGrowth own = beyond_swings(*growth, diagnosis);
    const Standing standing =
        MAX(standing_of_whole(&own), MIN(standing_of_whole(growth), STANDING_LIKELY));
    if (!seems_to_grow(&steady))
        return standing;
    const bool proven = expm1(growth->log_ratio.value) > growth->tolerance &&
                        standing_of_whole(&steady) == STANDING_GREW;
    return proven ? STANDING_GREW : MAX(standing, STANDING_LIKELY);
}

static void judge_costs(Trial *trial, const Evidence *evidence, const Evidence *of_all)
{
    Comparison *comparison = trial->comparison;
    g_autoptr(Diagnosis) diagnosis = diagnosis_new(evidence);
    Standing total = STANDING_CLEAR;
    if (trial->terms.method != METHOD_SHARES) {
        const WholeGrowth growth = total_growth(trial, diagnosis);
        total = standing_of_total(&growth, diagnosis);
        trial->total = beyond_swings(growth, diagnosis);
        trial->swung = diagnosis->swung;
        if (seems_to_grow(&growth) && !seems_to_grow(&trial->total))
            trial->swayed = "the total";
        else if (diagnosis->swayed != NO_ID)
            trial->swayed = evidence->pairing->pairs[diagnosis->swayed].symbol->name;
        comparison->total_sensitivity =
            (1 + standing_whole_sensitivity(&trial->terms, &growth)) * (1 + diagnosis->swung) - 1;
    }
    diagnosis_find_causes(diagnosis, total == STANDING_GREW);
    weigh(trial, total);
    weigh(trial, diagnosis->worst);
    trial->more_to_name = diagnosis->whole_run || diagnosis->suspect != NO_ID;
    comparison->symbol_sensitivity = diagnosis->sensitivity;
    findings_add_causes(comparison, diagnosis, FINDING_REGRESSION);
    weigh(trial, findings_add_excesses(comparison, of_all));
    if (trial->question->interim)
        return;
    if (diagnosis->suspect != NO_ID)
        trial->suspect = evidence->pairing->pairs[diagnosis->suspect].symbol->name;
    if (diagnosis->excused > trial->terms.policy.total * evidence->total[SIDE_BASE])
        notes_add(comparison->notes, "The workload's rules excuse growth of %.0f%% of the run.",
                  100 * diagnosis->excused / evidence->total[SIDE_BASE]);
    findings_add_moves(comparison, diagnosis);
}

static void find_improvements(Trial *trial, const Pairing *pairing)
{
    g_autoptr(Evidence) backwards = evidence_new(pairing, &trial->terms, SIDE_NEW);
    g_autoptr(Diagnosis) diagnosis = diagnosis_new(backwards);
    const WholeGrowth total = total_growth(trial, diagnosis);
    diagnosis_find_causes(diagnosis, standing_of_total(&total, diagnosis) == STANDING_GREW);
    findings_add_causes(trial->comparison, diagnosis, FINDING_IMPROVEMENT);
}

/* A noisy wall time or peak asks for more runs only when it seems to have grown. */
static Standing judge_whole(Trial *trial, const WholeGrowth *growth, const char *what)
{
    const Standing standing = standing_of_whole(growth);
    if (standing != STANDING_GREW)
        weigh(trial, seems_to_grow(growth) ? standing : STANDING_CLEAR);
    if (standing != STANDING_GREW && standing_is_alarming(growth))
        trial->alarming = what;
    return standing;
}

static double cpu_time_growth(const Trial *trial)
{
    if (costs_are_times(trial->sides.running[SIDE_NEW]))
        return trial->sides.running[SIDE_NEW]->total - trial->sides.running[SIDE_BASE]->total;
    const Run base = costs_mean_run(trial->sides.running[SIDE_BASE]);
    const Run after = costs_mean_run(trial->sides.running[SIDE_NEW]);
    return after.user_ns + after.system_ns - base.user_ns - base.system_ns;
}

static double wall_drift(const Trial *trial)
{
    const Run base = costs_mean_run(trial->sides.running[SIDE_BASE]);
    const Run after = costs_mean_run(trial->sides.running[SIDE_NEW]);
    return WALL_DRIFT +
           QUEUE_DOUBT * fmax(base.queued_ns, after.queued_ns) / trial->comparison->wall.base;
}

/* `excused`: the growth of CPU time that needs no further finding. */
static void judge_wall(Trial *trial, Figure figure, double excused)
{
    Comparison *comparison = trial->comparison;
    const Change wall = comparison->wall = totals_change(&trial->sides, figure);
    if (isnan(wall.change))
        return;
    const double drift = standing_total_drift(&trial->terms);
    WholeGrowth growth = {totals_log_ratio(&trial->sides, figure), trial->terms.policy.total,
                          drift > 0 ? drift + wall_drift(trial) : 0,
                          WALL_PART * trial->question->alpha, 0};
    growth.log_ratio.value += log(fmax(1 - excused / wall.new_value, 1e-6));
    if (judge_whole(trial, &growth, "Wall time") == STANDING_GREW) {
        if (!waits_add_findings(comparison, &trial->sides, &trial->terms, excused, false))
            comparison_add_finding(comparison, FINDING_REGRESSION, METRIC_WAIT)->cost = wall;
        return;
    }
    /* A new wait, like a new function, need only pass the floor. */
    growth.tolerance = trial->terms.policy.floor;
    if (standing_of_whole(&growth) == STANDING_GREW)
        waits_add_findings(comparison, &trial->sides, &trial->terms, excused, true);
}

static void judge_memory(Trial *trial)
{
    Comparison *comparison = trial->comparison;
    const Change memory = comparison->memory = totals_change(&trial->sides, FIGURE_MEMORY);
    if (isnan(memory.change))
        return;
    WholeGrowth growth = {totals_log_ratio(&trial->sides, FIGURE_MEMORY),
                          fmax(trial->terms.policy.memory, MEMORY_FLOOR / memory.base), 0,
                          MEMORY_PART * trial->question->alpha, 0};
    if (judge_whole(trial, &growth, "Peak memory") == STANDING_GREW)
        comparison_add_finding(comparison, FINDING_REGRESSION, METRIC_MEMORY)->cost = memory;
    growth.log_ratio.value = -growth.log_ratio.value;
    growth.tolerance = fmax(trial->terms.policy.memory, MEMORY_FLOOR / memory.new_value);
    if (!trial->question->interim && standing_of_whole(&growth) == STANDING_GREW)
        comparison_add_finding(comparison, FINDING_IMPROVEMENT, METRIC_MEMORY)->cost = memory;
}

static void judge_whole_runs(Trial *trial)
{
    const Question *question = trial->question;
    const Method method = trial->terms.method;
    if (method == METHOD_SHARES || question->base->running->table->exact || question->narrowed)
        return;
    /* Whatever CPU time added to the wall time has been judged as CPU time. */
    const double excused = fmax(cpu_time_growth(trial), 0);
    if (!question->focused) {
        judge_wall(trial, FIGURE_WALL, excused);
        judge_memory(trial);
    } else if (costs_are_times(question->new_side->running)) {
        judge_wall(trial, FIGURE_WALL_IN_VIEW, excused);
    }
}

/* Unsampled kernel time has no stack, so it cannot be placed inside or outside a focus. */
static bool may_hide_system_time(const Trial *trial)
{
    const Question *question = trial->question;
    if (!question->focused || question->new_side->sampling.kernel_visible ||
        g_strcmp0(question->new_side->sampling.sampler, "perf") != 0 ||
        !costs_are_times(question->new_side->running))
        return false;
    const Estimate ratio = totals_log_ratio(&trial->sides, FIGURE_SYSTEM);
    const Change system = totals_change(&trial->sides, FIGURE_SYSTEM);
    const double growth = costs_mean_run(question->new_side->running).system_ns -
                          costs_mean_run(question->base->running).system_ns;
    return growth > trial->terms.policy.total * trial->comparison->total.base &&
           (isnan(system.change) || estimate_p_above(ratio, 0) < FALSE_ALARM_RATE);
}

/* NULL, or why the lack of a regression is no pass. */
static char *doubt(const Trial *trial)
{
    const Measurement *new_side = trial->question->new_side;
    g_autofree char *flaw = method_flaw(new_side);
    if (flaw)
        return g_strconcat("The new profile ", flaw, NULL);
    if (trial->terms.method == METHOD_SHARES)
        return trial->terms.policy.pass_on_shares
                   ? NULL
                   : g_strdup("No share of the run blew up, but only shares can be compared here, "
                              "and they hide smaller regressions.");
    if (trial->terms.method == METHOD_SINGLE && !measurement_is_imported(new_side))
        return g_strdup_printf("Too little evidence: it takes at least %d runs to know the noise.",
                               FEWEST_RUNS);
    if (may_hide_system_time(trial))
        return g_strdup(
            "System time grew, and with the kernel hidden it cannot be told whether that "
            "is within the focus. Use --sampler ptrace.");
    if (trial->alarming)
        return g_strdup_printf("%s seems to have grown a lot, but there is too little evidence to "
                               "be sure. Measure for longer.",
                               trial->alarming);
    if (standing_is_bounded(&trial->total))
        return NULL;
    const double most = estimate_bound(trial->total.log_ratio, INTERVAL_CONFIDENCE) +
                        log1p(trial->swung) + log(trial->terms.machine_factor);
    return g_strdup_printf("Too little evidence: the total may have grown by as much as %.0f%%. "
                           "Measure for longer, or on a quieter machine.",
                           100 * fmin(expm1(most), 99.99));
}

static void decide(Trial *trial)
{
    Comparison *comparison = trial->comparison;
    if (comparison_has(comparison, FINDING_REGRESSION)) {
        comparison->verdict = VERDICT_REGRESSION;
        trial->standing = STANDING_GREW;
        return;
    }
    g_autofree char *suspect = trial->suspect ? findings_mention(trial->suspect) : NULL;
    if (suspect)
        notes_add(comparison->notes,
                  "%s may have grown, but that is not proven. More runs would tell.", suspect);
    g_autofree char *swayed = trial->swayed ? findings_mention(trial->swayed) : NULL;
    comparison->swayed = swayed != NULL;
    if (swayed)
        notes_add(comparison->notes,
                  "The machine's other load may explain the growth of %s, which varies from run to "
                  "run. An interleaved comparison, such as `check --against`, would tell.",
                  swayed);
    comparison->reason = doubt(trial);
    comparison->verdict = comparison->reason ? VERDICT_INCONCLUSIVE : VERDICT_PASS;
    if (trial->standing == STANDING_GREW ||
        (trial->terms.method != METHOD_SHARES && !standing_is_bounded(&trial->total)))
        trial->standing = STANDING_UNDECIDED;
    /* The doubt that is left lies in the baseline, and no new run shrinks it. */
    const uint32_t base_runs = trial->sides.running[SIDE_BASE]->runs;
    if (trial->sides.running[SIDE_NEW]->runs > AMPLE_RUNS * base_runs)
        trial->standing =
            MIN(trial->standing, trial->more_to_name ? STANDING_LIKELY : STANDING_CLEAR);
}

/* Curves and bounds on shares are of all runs and all names. NULL where `evidence` will do. */
static Evidence *evidence_of_all(const Trial *trial, const Pairing *pairing,
                                 const Evidence *evidence)
{
    Terms terms = trial->terms;
    if (evidence->pairing == pairing || !(terms.policy.rules || trial->question->new_side->smaller))
        return NULL;
    terms.runs = terms.runs == RUNS_CALM ? RUNS_ALL : terms.runs;
    return evidence_new(pairing, &terms, SIDE_BASE);
}

static void hold_trial(Trial *trial)
{
    const Question *question = trial->question;
    Comparison *comparison = trial->comparison;
    const CostVector *after = question->new_side->running;
    const bool shares = trial->sides.method == METHOD_SHARES;
    comparison->method = trial->sides.method;
    comparison->unit = g_strdup(shares ? UNIT_PERCENT : after->table->unit);
    comparison->per_operation = !shares && costs_are_per_operation(after);

    g_autoptr(Pairing) pairing = pairing_new(question->base->running, after);
    g_autoptr(Levelling) levelling = levelling_new(pairing, comparison->notes);
    const Pairing *level = levelling ? levelling->pairing : pairing;
    comparison->levelled = levelling != NULL;
    settle_terms(trial, level);
    g_autoptr(Evidence) evidence = evidence_new(level, &trial->terms, SIDE_BASE);
    const Sides counted = counted_sides(evidence);
    if (!shares)
        comparison->total = totals_change(&counted, FIGURE_COST);
    g_autoptr(Evidence) of_all = evidence_of_all(trial, pairing, evidence);
    judge_costs(trial, evidence, of_all ? of_all : evidence);
    judge_whole_runs(trial);
    if (!question->interim && !shares)
        find_improvements(trial, level);
    const Outlook growth =
        scaling_judge(comparison, question, of_all ? of_all : evidence, trial->growth_alpha);
    weigh(trial, growth.standing);
    trial->may_be_a_blow_up = growth.may_be_a_blow_up;
    if (!question->interim) {
        rules_note_unmatched(&question->policy, pairing, level, comparison);
        findings_finish(comparison, evidence);
    }
    decide(trial);
}

Comparison *compare(const Question *question, Outlook *outlook)
{
    if (!question->base)
        return scaling_judge_limits(question, outlook);
    Question at_largest = *question;
    at_largest.alpha *= question->new_side->smaller ? 1 - SCALING_PART : 1;
    Trial trial = {
        .question = &at_largest,
        .growth_alpha = question->alpha - at_largest.alpha,
        .sides = {.running = {question->base->running, question->new_side->running},
                  .waiting = {question->base->waiting, question->new_side->waiting}},
        .comparison = comparison_new(),
    };
    trial.comparison->reason =
        method_choose(question->base, question->new_side, question->paired, &trial.sides.method);
    if (trial.comparison->reason) {
        trial.comparison->unit = g_strdup(question->new_side->running->table->unit);
        trial.standing = STANDING_LIKELY;
    } else {
        hold_trial(&trial);
    }
    if (outlook)
        *outlook = (Outlook){trial.standing, trial.more_to_name, trial.may_be_a_blow_up};
    return trial.comparison;
}
