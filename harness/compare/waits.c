#include "harness/compare/waits.h"

#include "analyzers/profile/identity.h"
#include "harness/compare/findings.h"

static const double LEAST_PART = 0.25; /* of the wall time's growth */
static const double PROVEN_P = 1e-3;

/* Where every wait ends up, whoever asked for it. */
static const char *const SYSTEM_OBJECTS[] = {
    "libc",    "libc.*",   "libpthread*", "ld-*",   "libstdc++*",
    "libc++*", "libgomp*", "libomp*",     "[vdso]",
};
static const char *const SYSTEM_NAMES[] = {
    "__*",     "pthread_*", "*nanosleep", "usleep",    "sleep",  "read",        "write",
    "poll",    "select",    "syscall",    "futex_*",   "std::*", "void std::*", "<std::*",
    "core::*", "runtime.*", "runtime/*",  "syscall.*", "sync.*", "internal/*",  "time.Sleep",
};

static bool matches_any(const char *const *patterns, size_t count, const char *text)
{
    for (size_t i = 0; i < count; i++)
        if (g_pattern_match_simple(patterns[i], text))
            return true;
    return false;
}

static bool is_system(const Symbol *symbol)
{
    return identity_is_kernel(symbol->object) ||
           matches_any(SYSTEM_OBJECTS, G_N_ELEMENTS(SYSTEM_OBJECTS), symbol->object) ||
           matches_any(SYSTEM_NAMES, G_N_ELEMENTS(SYSTEM_NAMES), symbol->name);
}

/* The innermost function of the program's own, and what it called to wait. */
typedef struct {
    double weight[SIDE_COUNT];
    PairId call;
    double call_weight;
} Waiter;

static Waiter *tally_waiters(const Evidence *evidence)
{
    const Pairing *pairing = evidence->pairing;
    g_autofree bool *system = g_new0(bool, pairing->count + 1);
    for (PairId pair = 0; pair < pairing->count; pair++)
        system[pair] = is_system(pairing->pairs[pair].symbol);
    Waiter *waiters = g_new0(Waiter, pairing->count + 1);
    for (StackWalk walk = {.evidence = evidence}; stack_walk_next(&walk);) {
        uint32_t level = 0;
        while (level < walk.stack->depth && system[stack_walk_pair(&walk, level)])
            level++;
        if (level == walk.stack->depth)
            level = 0;
        Waiter *waiter = &waiters[stack_walk_pair(&walk, level)];
        waiter->weight[walk.side] += walk.weight;
        if (level > 0 && walk.side == SIDE_NEW && walk.weight > waiter->call_weight) {
            waiter->call = stack_walk_pair(&walk, level - 1);
            waiter->call_weight = walk.weight;
        }
    }
    return waiters;
}

static void add_finding(Comparison *comparison, const Evidence *evidence, PairId pair,
                        const Waiter *waiter)
{
    Finding *finding = findings_add_symbol(comparison, evidence, (Target){pair, true},
                                           FINDING_REGRESSION, METRIC_WAIT);
    finding->base_share = finding->cost.base / comparison->wall.base;
    finding->new_share = finding->cost.new_value / comparison->wall.new_value;
    g_clear_pointer(&finding->detail, g_free);
    if (waiter->call_weight > 0)
        finding->detail =
            g_strdup_printf("waits in %s", evidence->pairing->pairs[waiter->call].symbol->name);
}

bool waits_add_findings(Comparison *comparison, const Sides *sides, const Terms *terms,
                        bool only_new)
{
    if (!sides->waiting[SIDE_BASE] || !sides->waiting[SIDE_NEW])
        return false;
    g_autoptr(Pairing) pairing = pairing_new(sides->waiting[SIDE_BASE], sides->waiting[SIDE_NEW]);
    Terms unscaled = *terms;
    unscaled.machine_factor = 1;
    g_autoptr(Evidence) evidence = evidence_new(pairing, &unscaled, SIDE_BASE);
    g_autofree Waiter *waiters = tally_waiters(evidence);

    /* An idle thread waits for as long as the run lasts, so its wait grows just as the run does.
     * The guilty wait grows faster, or, where it is nearly the whole run, no slower than any. */
    const double least = LEAST_PART * (comparison->wall.new_value - comparison->wall.base);
    const double stretch = comparison->wall.new_value / comparison->wall.base;
    bool found = false;
    PairId fastest = NO_ID;
    double fastest_ratio = 1;
    for (PairId pair = 0; pair < pairing->count; pair++) {
        const double *weight = waiters[pair].weight;
        if (weight[SIDE_NEW] - weight[SIDE_BASE] < least ||
            estimate_p_above(evidence_growth(evidence, pair, true).raw, 0) > PROVEN_P ||
            (only_new && !evidence_appeared(evidence, pair)))
            continue;
        if (weight[SIDE_NEW] - stretch * weight[SIDE_BASE] >= least) {
            add_finding(comparison, evidence, pair, &waiters[pair]);
            found = true;
        } else if (weight[SIDE_NEW] > fastest_ratio * weight[SIDE_BASE]) {
            fastest = pair;
            fastest_ratio = weight[SIDE_NEW] / weight[SIDE_BASE];
        }
    }
    if (!found && fastest != NO_ID)
        add_finding(comparison, evidence, fastest, &waiters[fastest]);
    return found || fastest != NO_ID;
}
