/* An intrusive red-black tree with distinct integer keys. The caller owns the nodes. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    RB_LEFT,
    RB_RIGHT,
} RbSide;

typedef struct RbNode {
    struct RbNode *parent;
    struct RbNode *children[2];
    uint64_t key;
    bool red;
} RbNode;

typedef struct {
    RbNode *root;
} RbTree;

void rb_insert(RbTree *tree, RbNode *node);
void rb_erase(RbTree *tree, RbNode *node);

/* These return NULL where there is no such node. */
RbNode *rb_first(const RbTree *tree);
RbNode *rb_lower_bound(const RbTree *tree, uint64_t key);
RbNode *rb_next(const RbNode *node);
RbNode *rb_previous(const RbNode *node);
