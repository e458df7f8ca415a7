#include "workloads/extent-alloc/rbtree.h"

#include <assert.h>
#include <stddef.h>

static bool is_red(const RbNode *node)
{
    return node && node->red;
}

static RbSide side_of(const RbNode *node)
{
    return node->parent->children[RB_RIGHT] == node ? RB_RIGHT : RB_LEFT;
}

static void replace(RbTree *tree, const RbNode *old, RbNode *replacement)
{
    if (old->parent)
        old->parent->children[side_of(old)] = replacement;
    else
        tree->root = replacement;
    if (replacement)
        replacement->parent = old->parent;
}

static void attach(RbNode *parent, RbSide side, RbNode *child)
{
    parent->children[side] = child;
    if (child)
        child->parent = parent;
}

/* Moves the node down to `side`; its child on the other side takes its place. */
static void rotate(RbTree *tree, RbNode *node, RbSide side)
{
    RbNode *risen = node->children[!side];
    assert(risen);
    replace(tree, node, risen);
    attach(node, !side, risen->children[side]);
    attach(risen, side, node);
}

static void repair_after_insert(RbTree *tree, RbNode *node)
{
    while (is_red(node->parent)) {
        RbNode *parent = node->parent;
        RbNode *grandparent = parent->parent;
        RbSide side = side_of(parent);
        RbNode *uncle = grandparent->children[!side];
        grandparent->red = true;
        if (is_red(uncle)) {
            parent->red = uncle->red = false;
            node = grandparent;
            continue;
        }
        if (side_of(node) != side) {
            rotate(tree, parent, side);
            parent = node;
        }
        parent->red = false;
        rotate(tree, grandparent, !side);
        break;
    }
    tree->root->red = false;
}

void rb_insert(RbTree *tree, RbNode *node)
{
    RbNode *parent = NULL;
    RbNode **link = &tree->root;
    while (*link) {
        parent = *link;
        link = &parent->children[node->key > parent->key];
    }
    *node = (RbNode){.parent = parent, .key = node->key, .red = true};
    *link = node;
    repair_after_insert(tree, node);
}

/* Makes the paths through a black node one black node longer, so that it can be taken out. */
static void lengthen(RbTree *tree, RbNode *node)
{
    while (node->parent && !node->red) {
        RbNode *parent = node->parent;
        RbSide side = side_of(node);
        if (is_red(parent->children[!side])) {
            parent->children[!side]->red = false;
            parent->red = true;
            rotate(tree, parent, side);
        }
        RbNode *sibling = parent->children[!side];
        assert(sibling);
        if (!is_red(sibling->children[RB_LEFT]) && !is_red(sibling->children[RB_RIGHT])) {
            sibling->red = true;
            node = parent;
            continue;
        }
        if (!is_red(sibling->children[!side])) {
            rotate(tree, sibling, !side);
            sibling = sibling->parent;
        }
        sibling->red = parent->red;
        parent->red = sibling->children[!side]->red = false;
        rotate(tree, parent, side);
        return;
    }
    node->red = false;
}

/* Takes out a node with at most one child. */
static void unlink_node(RbTree *tree, RbNode *node)
{
    RbNode *child = node->children[node->children[RB_LEFT] ? RB_LEFT : RB_RIGHT];
    if (child)
        child->red = false;
    else if (!node->red)
        lengthen(tree, node);
    replace(tree, node, child);
}

void rb_erase(RbTree *tree, RbNode *node)
{
    if (!node->children[RB_LEFT] || !node->children[RB_RIGHT]) {
        unlink_node(tree, node);
        return;
    }
    RbNode *successor = rb_next(node);
    unlink_node(tree, successor);
    replace(tree, node, successor);
    attach(successor, RB_LEFT, node->children[RB_LEFT]);
    attach(successor, RB_RIGHT, node->children[RB_RIGHT]);
    successor->red = node->red;
}

RbNode *rb_first(const RbTree *tree)
{
    return rb_lower_bound(tree, 0);
}

RbNode *rb_lower_bound(const RbTree *tree, uint64_t key)
{
    RbNode *best = NULL;
    for (RbNode *node = tree->root; node; node = node->children[node->key < key])
        if (node->key >= key)
            best = node;
    return best;
}

RbNode *rb_next(const RbNode *node)
{
    RbNode *next = node->children[RB_RIGHT];
    if (next) {
        while (next->children[RB_LEFT])
            next = next->children[RB_LEFT];
        return next;
    }
    while (node->parent && node->parent->children[RB_RIGHT] == node)
        node = node->parent;
    return node->parent;
}

RbNode *rb_previous(const RbNode *node)
{
    RbNode *previous = node->children[RB_LEFT];
    if (!previous) {
        while (node->parent && side_of(node) == RB_LEFT)
            node = node->parent;
        return node->parent;
    }
    while (previous->children[RB_RIGHT])
        previous = previous->children[RB_RIGHT];
    return previous;
}
