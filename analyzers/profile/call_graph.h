/* Estimates stacks for a source that has only self costs and the costs of calls.
 * Self costs are kept exactly, each function's is shared among its callers in proportion to the
 * calls, and inclusive costs are stated. Costs are whole numbers, and so are the stacks' weights.
 */
#pragma once

#include "analyzers/profile/profile.h"

typedef struct CallGraph CallGraph;

/* Frames and symbols are those of `profile`, which is borrowed. */
CallGraph *call_graph_new(Profile *profile);
void call_graph_free(CallGraph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CallGraph, call_graph_free)

void call_graph_add_self(CallGraph *graph, FrameId frame, double cost);

/* `cost` is that of the callee with everything that it calls. */
void call_graph_add_call(CallGraph *graph, FrameId caller, SymbolId callee, double cost);

/* Adds the stacks to the profile's latest run: at most one for each frame with a self cost, one for
 * each call, and CALL_GRAPH_STACKS more. Call it once. */
void call_graph_finish(CallGraph *graph, Origin origin);

enum {
    CALL_GRAPH_STACKS = 8192,
    CALL_GRAPH_DEPTH = 256, /* deeper stacks are truncated */
};
