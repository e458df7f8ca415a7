#include "analyzers/formats/folded.h"

#include <string.h>

static void spell_stack(const Profile *table, const Stack *stack, GString *text)
{
    g_string_truncate(text, 0);
    for (uint32_t level = stack->depth; level-- > 0;) {
        const char *name = profile_symbol(table, profile_stack_symbol(table, stack, level))->name;
        const size_t start = text->len;
        g_string_append(text, name);
        for (char *c = text->str + start; *c; c++)
            if (*c == ';' || g_ascii_iscntrl(*c))
                *c = *c == ';' ? ':' : ' ';
        if (level > 0)
            g_string_append_c(text, ';');
    }
}

static int compare_lines(gconstpointer left, gconstpointer right, gpointer lines)
{
    return strcmp(interner_get(lines, *(const uint32_t *)left, NULL),
                  interner_get(lines, *(const uint32_t *)right, NULL));
}

/* Without an exponent, which flame-graph tools do not read. */
static void append_weight(GString *out, double weight)
{
    char text[400];
    size_t length = strlen(g_ascii_formatd(text, sizeof text, "%.6f", weight));
    while (text[length - 1] == '0')
        length--;
    g_string_append_printf(out, " %.*s\n", (int)length - (text[length - 1] == '.'), text);
}

void folded_write(const CostVector *costs, GString *out)
{
    const Profile *table = costs->table;
    g_autoptr(Interner) lines = interner_new();
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GArray) order = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autofree double *weights = g_new0(double, table->stacks->len + 1);
    for (StackId id = 0; id < table->stacks->len; id++) {
        const Stack *stack = profile_stack(table, id);
        if (stack->weight <= 0)
            continue;
        spell_stack(table, stack, text);
        bool added;
        const uint32_t line = interner_add(lines, text->str, text->len, &added);
        weights[line] += stack->weight;
        if (added)
            g_array_append_val(order, line);
    }
    g_array_sort_with_data(order, compare_lines, lines);
    for (guint i = 0; i < order->len; i++) {
        const uint32_t line = g_array_index(order, uint32_t, i);
        g_string_append(out, interner_get(lines, line, NULL));
        append_weight(out, weights[line]);
    }
}
