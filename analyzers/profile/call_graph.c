#include "analyzers/profile/call_graph.h"

#include <math.h>

/* Steps of this size, modulo 1, spread evenly however many are taken. */
#define GOLDEN_STEP 0.6180339887498949

/* A call, or a self cost: then `to` is the symbol that has it. */
typedef struct {
    SymbolId from;
    SymbolId to;
    FrameId frame;
    double cost;
    double reach; /* the size of this cost and of those before it in its list */
} Edge;

/* Edges in lists, one for each symbol. */
typedef struct {
    Edge *edges;
    uint32_t *first; /* by SymbolId, and one more */
} Lists;

struct CallGraph {
    Profile *profile;
    GArray *self;  /* double by FrameId */
    GArray *calls; /* Edge */
    Interner *call_keys;
};

typedef struct {
    Profile *profile;
    Origin origin;
    Lists callers; /* without the calls that close a cycle */
    double *phase; /* by SymbolId: where in its callers the next undivided cost goes */
    double grain;  /* the cost that earns a stack of its own */
    FrameId path[CALL_GRAPH_DEPTH];
} Estimate;

CallGraph *call_graph_new(Profile *profile)
{
    CallGraph *graph = g_new0(CallGraph, 1);
    graph->profile = profile;
    graph->self = g_array_new(FALSE, TRUE, sizeof(double));
    graph->calls = g_array_new(FALSE, FALSE, sizeof(Edge));
    graph->call_keys = interner_new();
    return graph;
}

void call_graph_free(CallGraph *graph)
{
    if (!graph)
        return;
    g_array_unref(graph->self);
    g_array_unref(graph->calls);
    interner_free(graph->call_keys);
    g_free(graph);
}

void call_graph_add_self(CallGraph *graph, FrameId frame, double cost)
{
    if (frame >= graph->self->len)
        g_array_set_size(graph->self, frame + 1);
    g_array_index(graph->self, double, frame) += cost;
}

void call_graph_add_call(CallGraph *graph, FrameId caller, SymbolId callee, double cost)
{
    const SymbolId from = profile_frame(graph->profile, caller)->symbol;
    /* A call to itself repeats cost that the function already has. */
    if (from == callee || cost <= 0)
        return;
    const uint32_t key[] = {caller, callee};
    bool added;
    const uint32_t index = interner_add(graph->call_keys, key, sizeof key, &added);
    if (added) {
        const Edge call = {.from = from, .to = callee, .frame = caller};
        g_array_append_val(graph->calls, call);
    }
    g_array_index(graph->calls, Edge, index).cost += cost;
}

static Lists lists_of(const GArray *edges, uint32_t symbols, bool by_caller)
{
    Lists lists = {g_new0(Edge, edges->len + 1), g_new0(uint32_t, symbols + 2)};
    for (guint i = 0; i < edges->len; i++) {
        const Edge *edge = &g_array_index(edges, Edge, i);
        lists.first[(by_caller ? edge->from : edge->to) + 2]++;
    }
    for (SymbolId id = 0; id < symbols; id++)
        lists.first[id + 2] += lists.first[id + 1];
    for (guint i = 0; i < edges->len; i++) {
        const Edge *edge = &g_array_index(edges, Edge, i);
        lists.edges[lists.first[(by_caller ? edge->from : edge->to) + 1]++] = *edge;
    }
    for (SymbolId id = 0; id < symbols; id++) {
        double reach = 0;
        for (uint32_t i = lists.first[id]; i < lists.first[id + 1]; i++)
            lists.edges[i].reach = reach += fabs(lists.edges[i].cost);
    }
    return lists;
}

static void lists_clear(Lists *lists)
{
    g_free(lists->edges);
    g_free(lists->first);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Lists, lists_clear)

static const Edge *list_at(const Lists *lists, SymbolId symbol, uint32_t *count)
{
    *count = lists->first[symbol + 1] - lists->first[symbol];
    return &lists->edges[lists->first[symbol]];
}

static double list_cost(const Lists *lists, SymbolId symbol)
{
    uint32_t count;
    const Edge *edges = list_at(lists, symbol, &count);
    return count > 0 ? edges[count - 1].reach : 0;
}

/* Numbers the symbols as a depth-first search leaves them, so that only a call that closes a cycle
 * leads to a higher number. The search starts from those that nothing calls. */
static uint32_t *number_symbols(const Lists *callers, const Lists *callees, uint32_t symbols)
{
    uint32_t *numbers = g_new0(uint32_t, symbols + 1);
    g_autofree uint32_t *next = g_memdup2(callees->first, (symbols + 1) * sizeof *next);
    g_autofree SymbolId *open = g_new(SymbolId, symbols + 1);
    uint32_t left = 0;
    for (uint32_t turn = 0; turn < 2 * symbols; turn++) {
        const SymbolId root = turn < symbols ? turn : turn - symbols;
        if (numbers[root] != 0 || (turn < symbols && list_cost(callers, root) > 0))
            continue;
        numbers[open[0] = root] = NO_ID;
        for (uint32_t depth = 1; depth > 0;) {
            const SymbolId at = open[depth - 1];
            if (next[at] == callees->first[at + 1]) {
                numbers[at] = ++left;
                depth--;
                continue;
            }
            const SymbolId callee = callees->edges[next[at]++].to;
            if (numbers[callee] == 0)
                numbers[open[depth++] = callee] = NO_ID;
        }
    }
    return numbers;
}

static Lists acyclic_callers(const CallGraph *graph, const Lists *callers, const Lists *callees)
{
    const uint32_t symbols = profile_symbol_count(graph->profile);
    g_autofree uint32_t *numbers = number_symbols(callers, callees, symbols);
    g_autoptr(GArray) kept = g_array_new(FALSE, FALSE, sizeof(Edge));
    for (guint i = 0; i < graph->calls->len; i++) {
        const Edge *call = &g_array_index(graph->calls, Edge, i);
        if (numbers[call->from] > numbers[call->to])
            g_array_append_val(kept, *call);
    }
    return lists_of(kept, symbols, false);
}

/* The edge that lies at `fraction` of its list's cost. */
static const Edge *edge_at(const Edge *edges, uint32_t count, double fraction)
{
    const double reach = fraction * edges[count - 1].reach;
    for (uint32_t half; (half = count / 2) > 0; count -= half)
        edges += edges[half - 1].reach > reach ? 0 : half;
    return edges;
}

static double next_phase(Estimate *estimate, SymbolId symbol)
{
    double *phase = &estimate->phase[symbol];
    const double step[] = {GOLDEN_STEP - 1, GOLDEN_STEP};
    return *phase += step[*phase + GOLDEN_STEP < 1];
}

static void climb(Estimate *estimate, SymbolId symbol, uint32_t depth, double cost,
                  uint32_t budget);

/* Where the budget is too small for every caller, equal slices of the cost go to callers picked in
 * proportion. */
static void divide(Estimate *estimate, SymbolId symbol, uint32_t depth, double cost,
                   uint32_t budget)
{
    uint32_t count;
    const Edge *calls = list_at(&estimate->callers, symbol, &count);
    const bool sliced = budget < count;
    const uint32_t parts = sliced ? budget : count;
    const double *phase = &estimate->phase[symbol];
    double given = 0;
    for (uint32_t i = 0; i < parts; i++) {
        const Edge *call = sliced ? edge_at(calls, count, (i + *phase) / parts) : &calls[i];
        const double reach = sliced ? (i + 1.0) / parts : call->reach / calls[count - 1].reach;
        const double part = round(cost * reach) - given;
        if (part == 0)
            continue;
        given += part;
        estimate->path[depth] = call->frame;
        climb(estimate, call->from, depth + 1, part,
              1 + (uint32_t)((budget - parts) * (part / cost)));
    }
}

/* Extends the path outwards from `symbol`, into at most `budget` stacks. */
static void climb(Estimate *estimate, SymbolId symbol, uint32_t depth, double cost, uint32_t budget)
{
    uint32_t count = 0;
    while (symbol != NO_ID) {
        const Edge *calls = list_at(&estimate->callers, symbol, &count);
        if (count == 0 || depth == CALL_GRAPH_DEPTH)
            break;
        const double phase = count > 1 ? next_phase(estimate, symbol) : 0;
        if (count > 1 && budget > 1) {
            divide(estimate, symbol, depth, cost, budget);
            return;
        }
        const Edge *call = edge_at(calls, count, phase);
        estimate->path[depth++] = call->frame;
        symbol = call->from;
    }
    Origin origin = estimate->origin;
    origin.truncated = count > 0;
    profile_add_weight(estimate->profile,
                       profile_add_stack(estimate->profile, origin, estimate->path, depth), cost,
                       0);
}

/* Lays a function's lines and its callers side by side over its self cost, so that both get exactly
 * their part from few stacks. */
static void spread_self(Estimate *estimate, const Lists *self, const Lists *callers,
                        SymbolId symbol)
{
    uint32_t line_count;
    uint32_t call_count;
    const Edge *lines = list_at(self, symbol, &line_count);
    const Edge *calls = list_at(callers, symbol, &call_count);
    const double whole = list_cost(self, symbol);
    double done = 0;
    for (uint32_t line = 0, call = 0; line < line_count;) {
        const double call_end =
            call + 1 < call_count ? round(whole * (calls[call].reach / calls[call_count - 1].reach))
                                  : INFINITY;
        const double end = MIN(lines[line].reach, call_end);
        estimate->path[0] = lines[line].frame;
        estimate->path[1] = calls[call].frame;
        if (end > done)
            climb(estimate, call_count ? calls[call].from : NO_ID, call_count ? 2 : 1,
                  copysign(end - done, lines[line].cost),
                  1 + (uint32_t)((end - done) / estimate->grain));
        done = end;
        if (end < lines[line].reach)
            call++;
        else
            line++;
    }
}

static Lists self_lists(const CallGraph *graph, double *total)
{
    g_autoptr(GArray) costs = g_array_new(FALSE, FALSE, sizeof(Edge));
    for (FrameId id = 0; id < graph->self->len; id++) {
        const Edge own = {.to = profile_frame(graph->profile, id)->symbol,
                          .frame = id,
                          .cost = g_array_index(graph->self, double, id)};
        if (own.cost != 0)
            g_array_append_val(costs, own);
        *total += fabs(own.cost);
    }
    return lists_of(costs, profile_symbol_count(graph->profile), false);
}

void call_graph_finish(CallGraph *graph, Origin origin)
{
    const uint32_t symbols = profile_symbol_count(graph->profile);
    double total = 0;
    g_auto(Lists) self = self_lists(graph, &total);
    g_auto(Lists) callers = lists_of(graph->calls, symbols, false);
    g_auto(Lists) callees = lists_of(graph->calls, symbols, true);
    g_auto(Lists) acyclic = acyclic_callers(graph, &callers, &callees);
    g_autofree double *phase = g_new0(double, symbols + 1);
    Estimate estimate = {graph->profile, origin, acyclic, phase, total / CALL_GRAPH_STACKS, {0}};
    profile_expect(graph->profile, 0, graph->self->len + graph->calls->len);
    graph->profile->stacks_estimated |= graph->calls->len > 0;
    for (SymbolId id = 0; id < symbols; id++) {
        spread_self(&estimate, &self, &callers, id);
        /* The calls of a cycle count its cost again at each turn. */
        if (list_cost(&callees, id) > 0)
            profile_state_inclusive(graph->profile, id,
                                    MIN(list_cost(&self, id) + list_cost(&callees, id), total));
    }
}
