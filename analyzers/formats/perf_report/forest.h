/* The call graphs under the rows of a perf report, in any of its four styles, as trees.
 * A report does not say in which mode it was printed, so its trees are kept until the whole of it
 * has shown that. */
#pragma once

#include "analyzers/base/interner.h"
#include "analyzers/formats/text.h"

#define LABEL_LEFT_OUT "[...]"

typedef struct {
    uint32_t parent; /* an earlier index within its tree; NO_ID at the top */
    uint32_t label;
    double value; /* as printed; NaN for a frame that only continues its parent */
} TreeNode;

typedef struct {
    uint32_t first;
    uint32_t count;
    double share; /* of the row, in percent: with its children, where the report has them */
} Tree;

typedef struct {
    uint32_t node;
    size_t column;
} OpenBranch;

typedef struct {
    GArray *nodes; /* TreeNode */
    Interner *labels;

    /* Private. */
    bool has_left_out;
    bool outweighed; /* some branches add up to more than their parent */
    uint64_t forks;
    uint64_t full_forks; /* those whose branches add up to 100% */
    bool counted;        /* values are periods or samples */
    bool chains;         /* "flat" or "folded": values belong to whole chains */
    bool drawn;          /* "graph" or "fractal"; a report has one style */
    uint32_t first;
    uint32_t latest;
    double chain_value;
    GArray *branches; /* OpenBranch */
    Interner *chain_keys;
    GArray *chain_nodes;
} Forest;

Forest *forest_new(void);
void forest_free(Forest *forest);

/* Whether a line, without its margin of blanks and bars, starts a branch, as "--12.5%--name" and
 * "---name" do. If so, `text` is left as the name, and `value` is NaN for the latter. */
bool forest_take_branch(Span *text, double *value, bool *counted);

/* These add a line to the current tree, and return false for one that does not fit.
 * forest_add_drawing takes only lines that no row could be mistaken for. */
bool forest_add_drawing(Forest *forest, Span line);
bool forest_add_frame(Forest *forest, Span line);

/* Ends the current tree. Unless `keep`, it is only evidence of the mode, and comes back empty. */
Tree forest_end_tree(Forest *forest, double share, bool keep);

/* Whether trees hold more cost than the shares that they were ended with. */
bool forest_outweighs_rows(const Forest *forest);

/* For each node, the percentage of the whole report that ends there. Free it with g_free. */
double *forest_weigh(const Forest *forest, Tree tree);

static inline const TreeNode *forest_node(const Forest *forest, Tree tree, uint32_t index)
{
    return &g_array_index(forest->nodes, TreeNode, tree.first + index);
}
