#include "harness/show/page.h"

#include <string.h>

enum {
    MOST_FRAMES = 16,
    MOST_NAMES = 3,
    WIDEST_FRAME = 90,
};

/* The threads that stand in the same functions. */
typedef struct {
    StackId first;
    double threads;
    const char *names[MOST_NAMES + 1];
} Pile;

static void add_name(Pile *pile, const char *name)
{
    for (size_t i = 0; *name && i <= MOST_NAMES && pile->names[i] != name; i++) {
        if (!pile->names[i]) {
            pile->names[i] = name;
            return;
        }
    }
}

static int compare_piles(const void *left, const void *right)
{
    const double a = ((const Pile *)left)->threads;
    const double b = ((const Pile *)right)->threads;
    return (a < b) - (a > b);
}

static GArray *find_piles(const Profile *table)
{
    GArray *piles = g_array_new(FALSE, FALSE, sizeof(Pile));
    g_autoptr(Interner) paths = interner_new();
    for (StackId id = 0; id < table->stacks->len; id++) {
        const Stack *stack = profile_stack(table, id);
        g_autofree SymbolId *path = g_new(SymbolId, stack->depth);
        for (uint32_t level = 0; level < stack->depth; level++)
            path[level] = profile_stack_symbol(table, stack, level);
        bool added;
        const uint32_t index = interner_add(paths, path, stack->depth * sizeof *path, &added);
        const Pile fresh = {.first = id};
        if (added)
            g_array_append_val(piles, fresh);
        g_array_index(piles, Pile, index).threads += stack->weight;
        add_name(&g_array_index(piles, Pile, index), stack->origin->thread);
    }
    g_array_sort(piles, compare_piles);
    return piles;
}

static char *describe_pile(const Pile *pile, const Shown *shown)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%.6g thread%s (%s)", pile->threads, pile->threads == 1 ? "" : "s",
                    figure_share(pile->threads / shown->costs->total).text);
    for (size_t i = 0; i <= MOST_NAMES && pile->names[i]; i++)
        g_string_append_printf(text, "%s%s", i ? ", " : ": ",
                               i < MOST_NAMES ? pile->names[i] : "…");
    return g_string_free(text, FALSE);
}

void page_add_piles(Page *page, const Shown *shown, uint32_t most)
{
    const Profile *table = shown->costs->table;
    g_autoptr(GArray) piles = find_piles(table);
    for (guint i = 0; i < MIN(piles->len, most); i++) {
        const Pile *pile = &g_array_index(piles, Pile, i);
        const Stack *stack = profile_stack(table, pile->first);
        PageSection *section = page_add_section(page, "Stack of", describe_pile(pile, shown));
        const uint32_t depth = stack->depth > MOST_FRAMES + 1 ? MOST_FRAMES : stack->depth;
        for (uint32_t level = 0; level < depth; level++) {
            const Symbol *symbol = profile_symbol(table, profile_stack_symbol(table, stack, level));
            g_ptr_array_add(section->lines, text_shorten(symbol->name, WIDEST_FRAME));
        }
        if (depth < stack->depth)
            g_ptr_array_add(section->lines,
                            g_strdup_printf("… %u more frames", stack->depth - depth));
        if (i + 1 == most && most < piles->len)
            section->rest =
                g_strdup_printf("and %u more stacks; --top shows more", piles->len - most);
    }
}
