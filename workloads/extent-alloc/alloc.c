/* An extent allocator on an aged disk: it allocates, checksums and frees extents. The regressed
 * build makes the same choices, but walks the whole free-space tree for each. */
#include "workloads/common/workload.h"
#include "workloads/extent-alloc/rbtree.h"

enum {
    EXTENTS_PER_HOLE = 9,
    HOLES_PER_LARGE_HOLE = 16,
    LARGE_HOLE_BLOCKS = 64,
    SMALLEST_EXTENT_BLOCKS = 4,
    WORDS_PER_BLOCK = 190,
};

/* Free space. The node's key is its first block. */
typedef struct {
    RbNode node;
    uint64_t blocks;
} Hole;

typedef struct {
    uint64_t start;
    uint64_t blocks;
} Extent;

typedef struct {
    RbTree holes;
    uint64_t hint; /* where the next search begins */
} BlockGroup;

static uint64_t hole_end(const Hole *hole)
{
    return hole->node.key + hole->blocks;
}

static void remove_hole(BlockGroup *group, Hole *hole)
{
    rb_erase(&group->holes, &hole->node);
    free(hole);
}

static OUT_OF_LINE void add_free_space(BlockGroup *group, Extent extent)
{
    Hole *hole = allocate(1, sizeof *hole);
    *hole = (Hole){.node.key = extent.start, .blocks = extent.blocks};
    rb_insert(&group->holes, &hole->node);

    Hole *after = (Hole *)rb_next(&hole->node);
    if (after && after->node.key == hole_end(hole)) {
        hole->blocks += after->blocks;
        remove_hole(group, after);
    }
    Hole *before = (Hole *)rb_previous(&hole->node);
    if (before && hole_end(before) == hole->node.key) {
        before->blocks += hole->blocks;
        remove_hole(group, hole);
    }
}

/* The first hole at or after the hint that is large enough, or NULL. */
static OUT_OF_LINE Hole *setup_cluster_no_bitmap(const BlockGroup *group, uint64_t blocks)
{
#ifdef REGRESSED
    Hole *found = NULL;
    for (RbNode *node = rb_first(&group->holes); node; node = rb_next(node))
        if (!found && node->key >= group->hint && ((Hole *)node)->blocks >= blocks)
            found = (Hole *)node;
    return found;
#else
    RbNode *node = rb_lower_bound(&group->holes, group->hint);
    while (node && ((Hole *)node)->blocks < blocks)
        node = rb_next(node);
    return (Hole *)node;
#endif
}

static OUT_OF_LINE Hole *find_space_cluster(BlockGroup *group, uint64_t blocks)
{
    Hole *hole = setup_cluster_no_bitmap(group, blocks);
    if (!hole) {
        group->hint = 0;
        hole = setup_cluster_no_bitmap(group, blocks);
    }
    if (!hole) {
        fputs("no space left\n", stderr);
        exit(1);
    }
    group->hint = hole_end(hole);
    return hole;
}

static OUT_OF_LINE Extent find_free_extent(BlockGroup *group, uint64_t blocks)
{
    Hole *hole = find_space_cluster(group, blocks);
    hole->blocks -= blocks;
    Extent extent = {hole_end(hole), blocks};
    if (hole->blocks == 0)
        remove_hole(group, hole);
    return extent;
}

static OUT_OF_LINE uint64_t checksum_extent(uint64_t sum, Extent extent)
{
    for (uint64_t word = 0; word < extent.blocks * WORDS_PER_BLOCK; word++)
        sum = mix(sum, extent.start + word);
    return sum;
}

/* Leaves most holes too small for any extent, with data that never moves between them. */
static OUT_OF_LINE void age_disk(BlockGroup *group, size_t hole_count, uint64_t *seed)
{
    uint64_t start = 0;
    for (size_t i = 0; i < hole_count; i++) {
        uint64_t small = 1 + next_random(seed) % (SMALLEST_EXTENT_BLOCKS - 1);
        uint64_t blocks = i % HOLES_PER_LARGE_HOLE == 0 ? LARGE_HOLE_BLOCKS : small;
        add_free_space(group, (Extent){start, blocks});
        start += blocks + 1;
    }
}

int main(int argc, char **argv)
{
    size_t extent_count = size_option(argc, argv, "--extents", 20000);
    size_t hole_count = extent_count / EXTENTS_PER_HOLE + 1;
    size_t live_count = 2 * (hole_count / HOLES_PER_LARGE_HOLE + 1);
    Extent *live = allocate(live_count, sizeof *live);
    BlockGroup group = {0};
    uint64_t seed = 1;
    uint64_t sum = 0;

    age_disk(&group, hole_count, &seed);
    for (size_t i = 0; i < extent_count; i++) {
        Extent *slot = &live[next_random(&seed) % live_count];
        if (slot->blocks > 0)
            add_free_space(&group, *slot);
        *slot = find_free_extent(&group, SMALLEST_EXTENT_BLOCKS + next_random(&seed) % 4);
        sum = checksum_extent(sum, *slot);
    }
    while (group.holes.root)
        remove_hole(&group, (Hole *)group.holes.root);
    free(live);
    printf("%zu extents, checksum %016" PRIx64 "\n", extent_count, sum);
    return 0;
}
