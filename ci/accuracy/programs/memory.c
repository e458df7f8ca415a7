/* Memory-bound: unlike access patterns over a table far larger than the private caches. */
#include "ci/accuracy/programs/knobs.h"

enum {
    ROUND_COUNT = 9,
    CELL_COUNT = 1 << 22,
    CELL_MASK = CELL_COUNT - 1,
    SIDE = 1 << 11,
    COPY_CELLS = 1 << 12,
};

typedef struct {
    uint32_t *cells;
    uint64_t seed;
} Table;

static size_t random_cell(Table *table)
{
    return next_random(&table->seed) & CELL_MASK;
}

static OUT_OF_LINE void fill_table(Table *table, size_t amount)
{
    for (size_t i = 0; i < amount; i++)
        table->cells[i & CELL_MASK] = next_random(&table->seed);
}

static OUT_OF_LINE void chase_links(Table *table, size_t amount)
{
    size_t at = random_cell(table);
    for (size_t i = 0; i < amount; i++)
        at = (table->cells[at] + i) & CELL_MASK;
    table->seed += at;
}

static OUT_OF_LINE void gather_cells(Table *table, size_t amount)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < amount; i++)
        sum += table->cells[random_cell(table)];
    table->seed += sum;
}

static OUT_OF_LINE void scatter_counts(Table *table, size_t amount)
{
    for (size_t i = 0; i < amount; i++)
        table->cells[random_cell(table)]++;
}

static OUT_OF_LINE void scan_rows(Table *table, size_t amount)
{
    size_t start = random_cell(table);
    uint64_t sum = 0;
    for (size_t i = 0; i < amount; i++)
        sum += table->cells[(start + i) & CELL_MASK];
    table->seed += sum;
}

static OUT_OF_LINE void scan_columns(Table *table, size_t amount)
{
    size_t start = random_cell(table);
    uint64_t sum = 0;
    for (size_t i = 0; i < amount; i++)
        sum += table->cells[(start + i * SIDE + i / SIDE * 16) & CELL_MASK];
    table->seed += sum;
}

static OUT_OF_LINE void descend_trees(Table *table, size_t amount)
{
    for (size_t i = 0; i < amount; i++) {
        uint32_t key = next_random(&table->seed);
        size_t node = 1;
        while (node < CELL_COUNT)
            node = 2 * node + ((table->cells[node] ^ key) >> (node % 32) & 1);
        table->seed += node;
    }
}

static OUT_OF_LINE void probe_buckets(Table *table, size_t amount)
{
    for (size_t i = 0; i < amount; i++) {
        size_t at = random_cell(table);
        while (table->cells[at] % 4 != 0)
            at = (at + 1) & CELL_MASK;
        table->seed += at;
    }
}

static OUT_OF_LINE void copy_blocks(Table *table, size_t amount)
{
    for (size_t i = 0; i < amount; i++) {
        size_t from = random_cell(table) % (CELL_COUNT - COPY_CELLS);
        size_t to = random_cell(table) % (CELL_COUNT - COPY_CELLS);
        memmove(&table->cells[to], &table->cells[from], COPY_CELLS * sizeof *table->cells);
    }
}

static SOMETIMES_INLINE void swap_cells(Table *table, size_t amount)
{
    for (size_t i = 0; i < amount; i++) {
        size_t one = random_cell(table), other = random_cell(table);
        uint32_t kept = table->cells[one];
        table->cells[one] = table->cells[other];
        table->cells[other] = kept;
    }
}

static SOMETIMES_INLINE void prefix_sums(Table *table, size_t amount)
{
    size_t start = random_cell(table);
    uint32_t sum = 0;
    for (size_t i = 0; i < amount; i++)
        sum = table->cells[(start + i) & CELL_MASK] += sum;
}

int main(int argc __attribute__((unused)), char **argv)
{
    Knobs knobs = knobs_parse(argv);
    Table table = {allocate(CELL_COUNT, sizeof *table.cells), 1};
    /* Not scaled: every variant must touch the same pages. */
    fill_table(&table, CELL_COUNT);
    for (int round = 0; round < ROUND_COUNT; round++) {
        RUN(chase_links, &table, 60000);
        RUN(gather_cells, &table, 100000);
        RUN(scatter_counts, &table, 100000);
        RUN(scan_rows, &table, 800000);
        RUN(scan_columns, &table, 60000);
        RUN(descend_trees, &table, 2000);
        RUN(probe_buckets, &table, 6000);
        RUN(copy_blocks, &table, 250);
        RUN(swap_cells, &table, 40000);
        RUN(prefix_sums, &table, 500000);
        table.seed = RUN(digest, table.seed, 200000);
    }
    free(table.cells);
    printf("%016" PRIx64 "\n", table.seed);
    return 0;
}
