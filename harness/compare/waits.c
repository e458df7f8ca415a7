/* When a run grows, so does the wait of every thread that idles through it or waits for its end.
 * The guilty wait is told from those by what it calls, and by growing faster than the run. */
#include "harness/compare/waits.h"

#include "analyzers/profile/identity.h"
#include "harness/compare/findings.h"
#include "harness/compare/levelling.h"

static const double LEAST_PART = 0.2; /* of the wall time's growth */
static const double PROVEN_P = 1e-3;
/* A wait outgrew the run when at least this part of its growth is more than keeping its share. */
static const double OUTGROWN = 0.5;
/* A wait that is many times the growth of the run cannot have been in the run's way. */
static const double MOST_OVERLAP = 4;

/* Where every wait ends up, whoever asked for it. */
static const char *const SYSTEM_OBJECTS[] = {"libc",    "libc.*",     "libc-*",  "libpthread*",
                                             "ld-*",    "libstdc++*", "libc++*", "libgomp*",
                                             "libomp*", "[vdso]",     NULL};
static const char *const SYSTEM_NAMES[] = {
    "__*",       "_IO_*",  "pthread_*",  "*nanosleep", "usleep",    "sleep",
    "read",      "write",  "poll",       "select",     "syscall",   "futex_*",
    "lll_*",     "std::*", "<std::*",    "core::*",    "runtime.*", "runtime/*",
    "syscall.*", "sync.*", "internal/*", "time.Sleep", "libc_*",    NULL};

/* What a wait calls, from the least suspicious. */
typedef enum {
    MANNER_JOINING, /* for a thread or a child to end; or nobody can tell */
    MANNER_PASSIVE, /* for something to happen, as idle threads do */
    MANNER_ACTIVE,  /* it sleeps, transfers data, or wants a lock */
} Manner;

/* The outermost call that is in a list decides. */
static const char *const JOINING_CALLS[] = {"*join*", "wait",       "wait3",  "wait4", "waitpid",
                                            "waitid", "sigsuspend", "*vfork", NULL};
static const char *const PASSIVE_CALLS[] = {
    "*cond*",  "*Cond*", "*sem_*",    "*barrier*", "*poll*", "*select*", "*park*",
    "accept*", "pause",  "sig*wait*", "*mpsc*",    "*mpmc*", "*future*", NULL};
static const char *const ACTIVE_CALLS[] = {
    "*sleep*", "*Sleep",  "*_lock*",     "*::lock*", "*rdlock*", "*wrlock*", "*timedlock*",
    "flock",   "lockf*",  "read*",       "pread*",   "*::read*", "fread*",   "fgets*",
    "get*",    "*scanf*", "*_underflow", "*write*",  "recv*",    "send*",    "*sync",
    "connect", "open*",   "fcntl*",      NULL};

static bool matches_any(const char *const *patterns, const char *text)
{
    for (const char *const *pattern = patterns; *pattern; pattern++)
        if (g_pattern_match_simple(*pattern, text))
            return true;
    return false;
}

/* What the name of a function says. */
typedef struct {
    bool system;
    bool nameless;
    bool has_manner;
    Manner manner;
} Role;

/* Without the parameters, template arguments and return type of C++, which name other things. */
static char *bare_name(const char *name)
{
    GString *bare = g_string_new(NULL);
    int depth = 0;
    for (const char *at = name; *at && (depth > 0 || *at != '(' || at == name); at++) {
        depth += *at == '<' && at > name;
        if (depth == 0 && *at == ' ' && *name != '<')
            g_string_truncate(bare, 0);
        else if (depth == 0)
            g_string_append_c(bare, *at);
        depth -= *at == '>' && depth > 0;
    }
    return g_string_free(bare, FALSE);
}

static Role role_of(const Symbol *symbol)
{
    g_autofree char *name = bare_name(symbol->name);
    Role role = {.system = identity_is_kernel(symbol->object) ||
                           matches_any(SYSTEM_OBJECTS, symbol->object) ||
                           matches_any(SYSTEM_NAMES, name),
                 .nameless = symbol->name[0] == '[',
                 .has_manner = true};
    if (matches_any(JOINING_CALLS, name))
        role.manner = MANNER_JOINING;
    else if (matches_any(PASSIVE_CALLS, name))
        role.manner = MANNER_PASSIVE;
    else if (matches_any(ACTIVE_CALLS, name))
        role.manner = MANNER_ACTIVE;
    else
        role.has_manner = false;
    return role;
}

/* The innermost function of the program's own, and the call that its waits grew most in. */
typedef struct {
    double weight[SIDE_COUNT];
    PairId call; /* NO_ID where it waits by itself, as in a page fault */
    double call_growth;
    Manner manner;
} Waiter;

/* Of the frames below `level`. A joiner's call has no name in a C library without symbols. */
static Manner manner_below(const StackWalk *walk, const Role *roles, uint32_t level)
{
    const Role *called = &roles[stack_walk_pair(walk, level ? level - 1 : 0)];
    for (uint32_t below = level; below-- > 0;)
        if (roles[stack_walk_pair(walk, below)].has_manner)
            return roles[stack_walk_pair(walk, below)].manner;
    return called->nameless ? MANNER_JOINING : MANNER_PASSIVE;
}

typedef struct {
    PairId waiter;
    PairId call;
    uint32_t manner;
} Call;

static Call call_of(const StackWalk *walk, const Role *roles)
{
    uint32_t level = 0;
    while (level < walk->stack->depth && roles[stack_walk_pair(walk, level)].system)
        level++;
    const Manner manner = manner_below(walk, roles, level);
    if (level == walk->stack->depth)
        level = 0;
    return (Call){stack_walk_pair(walk, level), level ? stack_walk_pair(walk, level - 1) : NO_ID,
                  manner};
}

static Waiter *tally_waiters(const Evidence *evidence)
{
    const Pairing *pairing = evidence->pairing;
    g_autofree Role *roles = g_new0(Role, pairing->count + 1);
    for (PairId pair = 0; pair < pairing->count; pair++)
        roles[pair] = role_of(pairing->pairs[pair].symbol);
    Waiter *waiters = g_new0(Waiter, pairing->count + 1);
    Interner *calls = interner_new();
    g_autoptr(GArray) growths = g_array_new(FALSE, TRUE, sizeof(double));
    for (StackWalk walk = {.evidence = evidence}; stack_walk_next(&walk);) {
        const Call call = call_of(&walk, roles);
        const uint32_t id = interner_add(calls, &call, sizeof call, NULL);
        g_array_set_size(growths, interner_count(calls));
        g_array_index(growths, double, id) += walk.side == SIDE_NEW ? walk.weight : -walk.weight;
        waiters[call.waiter].weight[walk.side] += walk.weight;
    }
    for (uint32_t id = 0; id < growths->len; id++) {
        const Call *call = interner_get(calls, id, NULL);
        Waiter *waiter = &waiters[call->waiter];
        if (g_array_index(growths, double, id) <= waiter->call_growth)
            continue;
        waiter->call_growth = g_array_index(growths, double, id);
        waiter->call = call->call;
        waiter->manner = call->manner;
    }
    interner_free(calls);
    return waiters;
}

static void add_finding(Comparison *comparison, const Evidence *evidence, PairId pair,
                        const Waiter *waiter)
{
    Finding *finding = findings_add_symbol(comparison, evidence, (Target){pair, true},
                                           FINDING_REGRESSION, METRIC_WAIT);
    g_clear_pointer(&finding->detail, g_free);
    if (waiter->call != NO_ID)
        finding->detail =
            g_strdup_printf("waits in %s", evidence->pairing->pairs[waiter->call].symbol->name);
}

/* From the least likely to be guilty. */
typedef enum {
    RANK_NAMELESS_JOINER, /* such as a shell */
    RANK_IDLER,           /* it waits passively, and only kept its share of the run */
    RANK_JOINER,
    RANK_NAMELESS,
    RANK_OUTGROWN_JOINER,
    RANK_POOL, /* passive and outgrown, but by many times the run's growth */
    RANK_ACTIVE,
    RANK_OUTGROWN_PASSIVE,
    RANK_OUTGROWN_ACTIVE,
} Rank;

typedef struct {
    PairId pair;
    Rank rank;
    double outgrowth;
} Suspect;

static Rank rank_of(Manner manner, bool nameless, bool outgrew, bool overlaps)
{
    if (nameless)
        return manner == MANNER_JOINING ? RANK_NAMELESS_JOINER : RANK_NAMELESS;
    if (manner == MANNER_JOINING)
        return outgrew ? RANK_OUTGROWN_JOINER : RANK_JOINER;
    if (manner == MANNER_ACTIVE)
        return outgrew ? RANK_OUTGROWN_ACTIVE : RANK_ACTIVE;
    if (!outgrew)
        return RANK_IDLER;
    return overlaps ? RANK_POOL : RANK_OUTGROWN_PASSIVE;
}

static GArray *list_suspects(const Change *wall, const Evidence *evidence, const Waiter *waiters,
                             double excused, bool only_new)
{
    GArray *suspects = g_array_new(FALSE, FALSE, sizeof(Suspect));
    const double longer = fmax(wall->new_value - wall->base - excused, 0);
    for (PairId pair = 0; pair < evidence->pairing->count; pair++) {
        const Waiter *waiter = &waiters[pair];
        const double growth = waiter->weight[SIDE_NEW] - waiter->weight[SIDE_BASE];
        if (growth <= LEAST_PART * longer ||
            estimate_p_above(evidence_growth(evidence, pair, true).raw, 0) > PROVEN_P)
            continue;
        const bool overlaps = growth > MOST_OVERLAP * longer;
        const bool nameless = evidence->pairing->pairs[pair].symbol->name[0] == '[';
        /* A shell that waits for the program is nothing for the reader to mend. */
        if (nameless && waiter->manner == MANNER_JOINING)
            continue;
        if (only_new &&
            (overlaps || waiter->manner == MANNER_JOINING || !evidence_appeared(evidence, pair)))
            continue;
        const double outgrowth = 1 - waiter->weight[SIDE_BASE] * wall->change / growth;
        const Suspect suspect = {
            pair, rank_of(waiter->manner, nameless, outgrowth >= OUTGROWN, overlaps), outgrowth};
        g_array_append_val(suspects, suspect);
    }
    return suspects;
}

static int compare_suspects(const void *left, const void *right)
{
    const Suspect *a = left;
    const Suspect *b = right;
    if (a->rank != b->rank)
        return a->rank < b->rank ? 1 : -1;
    return (a->outgrowth < b->outgrowth) - (a->outgrowth > b->outgrowth);
}

/* Code without names, such as a program's `sleep`, says little without the code that waits for it.
 */
static bool shares_blame(const Suspect *suspect, const Suspect *likeliest)
{
    if (suspect->rank == likeliest->rank)
        return suspect->outgrowth >= OUTGROWN;
    return likeliest->rank == RANK_NAMELESS && suspect->rank == RANK_JOINER;
}

bool waits_add_findings(Comparison *comparison, const Sides *sides, const Terms *terms,
                        double excused, bool only_new)
{
    if (!sides->waiting[SIDE_BASE] || !sides->waiting[SIDE_NEW])
        return false;
    g_autoptr(Pairing) pairing = pairing_new(sides->waiting[SIDE_BASE], sides->waiting[SIDE_NEW]);
    g_autoptr(Levelling) levelling = levelling_new(pairing, comparison->notes);
    Terms unscaled = *terms;
    unscaled.machine_factor = 1;
    unscaled.runs = RUNS_ALL;
    g_autoptr(Evidence) evidence =
        evidence_new(levelling ? levelling->pairing : pairing, &unscaled, SIDE_BASE);
    /* Waits are timed, not counted, and an idle pool's total is no measure for the others. */
    evidence->quantum[SIDE_BASE] = evidence->quantum[SIDE_NEW] = 0;
    evidence->floor = terms->policy.floor * comparison->wall.new_value;
    g_autofree Waiter *waiters = tally_waiters(evidence);
    g_autoptr(GArray) suspects =
        list_suspects(&comparison->wall, evidence, waiters, excused, only_new);
    g_array_sort(suspects, compare_suspects);

    const Suspect *ranked = (const void *)suspects->data;
    for (guint i = 0; i < suspects->len; i++)
        if (i == 0 || shares_blame(&ranked[i], &ranked[0]))
            add_finding(comparison, evidence, ranked[i].pair, &waiters[ranked[i].pair]);
    return suspects->len > 0;
}
