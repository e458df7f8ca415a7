#include "analyzers/formats/perf_report/forest.h"

#include "analyzers/formats/perf_report/columns.h"

#include <math.h>

/* A little over the most that printing two decimals changes a percentage. */
#define ROUNDING 0.0051

enum {
    TAB_WIDTH = 8
};

Forest *forest_new(void)
{
    Forest *forest = g_new0(Forest, 1);
    forest->nodes = g_array_new(FALSE, FALSE, sizeof(TreeNode));
    forest->labels = interner_new();
    forest->latest = NO_ID;
    forest->chain_value = NAN;
    forest->branches = g_array_new(FALSE, FALSE, sizeof(OpenBranch));
    forest->chain_nodes = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    return forest;
}

void forest_free(Forest *forest)
{
    g_array_unref(forest->nodes);
    interner_free(forest->labels);
    g_array_unref(forest->branches);
    interner_free(forest->chain_keys);
    g_array_unref(forest->chain_nodes);
    g_free(forest);
}

static bool parse_value(Span text, double *value, bool *counted)
{
    *counted = span_all_of(text, "0123456789");
    return *counted ? span_to_number(text, value) : span_to_percent(text, value);
}

bool forest_take_branch(Span *text, double *value, bool *counted)
{
    if (!span_starts_with(*text, "--"))
        return false;
    const Span rest = span_between(text->text + 2, span_end(*text));
    const char *end = span_find(rest, "--");
    *value = NAN;
    *counted = false;
    if (span_starts_with(rest, "-"))
        *text = span_between(rest.text + 1, span_end(rest));
    else if (end && parse_value(span_between(rest.text, end), value, counted))
        *text = span_between(end + 2, span_end(rest));
    else
        return false;
    return true;
}

/* Returns the line's text, and the column where it starts. */
static Span drop_margin(Span line, size_t *column)
{
    const char *at = line.text;
    for (*column = 0; at < span_end(line) && (text_is_blank(*at) || *at == '|'); at++)
        *column += *at == '\t' ? TAB_WIDTH - *column % TAB_WIDTH : 1;
    return span_trim(span_between(at, span_end(line)));
}

static uint32_t label_of(Forest *forest, Span name)
{
    name = span_trim(name);
    /* Some versions of perf add "(inlined)" to it. */
    if (span_starts_with(name, LABEL_LEFT_OUT)) {
        forest->has_left_out = true;
        name.length = strlen(LABEL_LEFT_OUT);
    }
    return interner_add(forest->labels, name.text, name.length, NULL);
}

static void add_node(Forest *forest, TreeNode node)
{
    forest->latest = forest->nodes->len - forest->first;
    g_array_append_val(forest->nodes, node);
}

static void add_branch(Forest *forest, Span name, double value, size_t column)
{
    GArray *open = forest->branches;
    while (open->len > 0 && g_array_index(open, OpenBranch, open->len - 1).column >= column)
        g_array_set_size(open, open->len - 1);
    const uint32_t parent = open->len ? g_array_index(open, OpenBranch, open->len - 1).node : NO_ID;
    add_node(forest, (TreeNode){parent, label_of(forest, name), value});
    const OpenBranch branch = {forest->latest, column};
    g_array_append_val(open, branch);
}

static void end_chain(Forest *forest)
{
    if (!isnan(forest->chain_value) && forest->latest != NO_ID)
        g_array_index(forest->nodes, TreeNode, forest->first + forest->latest).value +=
            forest->chain_value;
    forest->chain_value = NAN;
    forest->latest = NO_ID;
}

/* Chains that start alike share their nodes. */
static void extend_chain(Forest *forest, Span name)
{
    if (!forest->chain_keys)
        forest->chain_keys = interner_new();
    const uint32_t key[] = {forest->latest, label_of(forest, name)};
    bool added;
    const uint32_t index = interner_add(forest->chain_keys, key, sizeof key, &added);
    if (added) {
        add_node(forest, (TreeNode){key[0], key[1], 0});
        g_array_append_val(forest->chain_nodes, forest->latest);
    }
    forest->latest = g_array_index(forest->chain_nodes, uint32_t, index);
}

/* A flat chain starts with its value alone on a line; a folded one follows it after one space. */
static bool add_chain(Forest *forest, Span text, size_t column)
{
    double value;
    bool counted;
    if (!parse_value(span_take_word(&text), &value, &counted))
        return false;
    const bool is_folded = column == 0 && !span_find(text, "  ") && !span_find(text, "\t") &&
                           !columns_find_symbol(text, 0);
    if (text.length > 0 && !is_folded)
        return false;
    end_chain(forest);
    forest->chains = true;
    forest->counted |= counted;
    forest->chain_value = value;
    while (text.length > 0) {
        const char *end = memchr(text.text, ';', text.length);
        extend_chain(forest, span_between(text.text, end ? end : span_end(text)));
        text = span_between(end ? end + 1 : span_end(text), span_end(text));
    }
    return true;
}

bool forest_add_drawing(Forest *forest, Span line)
{
    size_t column;
    Span text = drop_margin(line, &column);
    double value;
    bool counted;
    if (text.length == 0)
        return true;
    if (!forest_take_branch(&text, &value, &counted))
        return !forest->drawn && add_chain(forest, text, column);
    if (forest->chains)
        return false;
    forest->drawn = true;
    forest->counted |= counted;
    add_branch(forest, text, value, column);
    return true;
}

bool forest_add_frame(Forest *forest, Span line)
{
    size_t column;
    const Span name = drop_margin(line, &column);
    GArray *open = forest->branches;
    if (column == 0 || span_starts_with(name, "--"))
        return false;
    if (!isnan(forest->chain_value)) {
        extend_chain(forest, name);
        return true;
    }
    if (open->len == 0)
        return false;
    add_node(forest, (TreeNode){forest->latest, label_of(forest, name), NAN});
    g_array_index(open, OpenBranch, open->len - 1).node = forest->latest;
    return true;
}

/* What each node's children weigh together, and how many they are. The row is at `tree.count`. */
typedef struct {
    double weight;
    uint32_t count;
} Children;

static uint32_t parent_slot(const Forest *forest, Tree tree, uint32_t index)
{
    return MIN(forest_node(forest, tree, index)->parent, tree.count);
}

static Children *sum_children(const Forest *forest, Tree tree, const double *weights)
{
    Children *children = g_new0(Children, tree.count + 1);
    for (uint32_t i = 0; i < tree.count; i++) {
        children[parent_slot(forest, tree, i)].weight += weights[i];
        children[parent_slot(forest, tree, i)].count++;
    }
    return children;
}

/* The weight of each node with all that is below it, and of the row at `tree.count`. */
static double *weigh_branches(const Forest *forest, Tree tree, bool relative)
{
    double *weights = g_new0(double, tree.count + 1);
    weights[tree.count] = forest->counted ? NAN : tree.share;
    for (uint32_t i = 0; i < tree.count; i++) {
        const double value = forest_node(forest, tree, i)->value;
        const double above = weights[parent_slot(forest, tree, i)];
        weights[i] = isnan(value) ? above : relative ? above * value / 100 : value;
    }
    /* A count is not printed for a trunk. */
    g_autofree double *below = g_new0(double, tree.count + 1);
    for (uint32_t i = tree.count; forest->counted && i-- > 0;) {
        if (isnan(weights[i]))
            weights[i] = below[i] > 0 ? below[i] : 1;
        below[parent_slot(forest, tree, i)] += weights[i];
    }
    return weights;
}

/* The "flat" style of newer versions counts a chain with all the chains that extend it. */
static double *weigh_chains(const Forest *forest, Tree tree)
{
    double sum = 0;
    uint32_t chains = 0;
    for (uint32_t i = 0; i < tree.count; i++) {
        sum += forest_node(forest, tree, i)->value;
        chains += forest_node(forest, tree, i)->value > 0;
    }
    const bool cumulative = !forest->counted && sum > tree.share + ROUNDING * (chains + 1);
    double *weights = g_new0(double, tree.count + 1);
    for (uint32_t i = tree.count; i-- > 0;) {
        const double value = forest_node(forest, tree, i)->value;
        weights[i] = cumulative ? MAX(weights[i], value) : weights[i] + value;
        weights[parent_slot(forest, tree, i)] += weights[i];
    }
    return weights;
}

static void gather_evidence(Forest *forest, Tree tree)
{
    g_autofree double *weights = weigh_branches(forest, tree, false);
    g_autofree Children *children = sum_children(forest, tree, weights);
    for (uint32_t i = 0; i <= tree.count; i++) {
        const double rounding = ROUNDING * (children[i].count + 1);
        forest->outweighed |= children[i].weight > weights[i] + rounding;
        forest->forks += children[i].count > 1;
        forest->full_forks += children[i].count > 1 && children[i].weight > 100 - rounding;
    }
}

/* "fractal" gives branches in percent of their parent, so siblings add up to 100% however small
 * it is. "graph" gives them in percent of the whole report. */
static bool is_relative(const Forest *forest)
{
    return !forest->counted && (forest->has_left_out ||
                                (forest->outweighed && 2 * forest->full_forks >= forest->forks));
}

bool forest_outweighs_rows(const Forest *forest)
{
    return forest->outweighed && !is_relative(forest);
}

Tree forest_end_tree(Forest *forest, double share, bool keep)
{
    end_chain(forest);
    g_array_set_size(forest->branches, 0);
    g_array_set_size(forest->chain_nodes, 0);
    g_clear_pointer(&forest->chain_keys, interner_free);
    Tree tree = {forest->first, forest->nodes->len - forest->first, share};
    if (tree.count > 0 && !forest->counted && !forest->chains)
        gather_evidence(forest, tree);
    tree.count = keep ? tree.count : 0;
    forest->first += tree.count;
    g_array_set_size(forest->nodes, forest->first);
    return tree;
}

double *forest_weigh(const Forest *forest, Tree tree)
{
    const bool relative = is_relative(forest);
    double *weights =
        forest->chains ? weigh_chains(forest, tree) : weigh_branches(forest, tree, relative);
    g_autofree Children *children = sum_children(forest, tree, weights);
    const double top = children[tree.count].weight;
    const double scale = forest->counted && top > 0 ? tree.share / top : 1;
    for (uint32_t i = 0; i < tree.count; i++) {
        const double rounding = relative ? ROUNDING * weights[i] / 100 : ROUNDING;
        const double own = weights[i] - children[i].weight;
        const bool is_real = children[i].count == 0 || own > rounding * (children[i].count + 1);
        weights[i] = is_real ? own * scale : 0;
    }
    return weights;
}
