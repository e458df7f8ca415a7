#include "analyzers/symbols/functions.h"

#include "analyzers/symbols/ranges.h"

#include <string.h>

struct FunctionTable {
    GArray *functions;
    GArray *ranges;
    bool has_origins;
    GHashTable *aliases;   /* name to chosen name */
    GHashTable *namesakes; /* name to GSList of Function; made when first needed */
};

FunctionTable *function_table_new(void)
{
    FunctionTable *table = g_new0(FunctionTable, 1);
    table->functions = g_array_new(FALSE, FALSE, sizeof(Function));
    table->ranges = ranges_new();
    table->aliases = g_hash_table_new(g_str_hash, g_str_equal);
    return table;
}

void function_table_free(FunctionTable *table)
{
    if (!table)
        return;
    g_array_unref(table->functions);
    g_array_unref(table->ranges);
    g_hash_table_unref(table->aliases);
    g_clear_pointer(&table->namesakes, g_hash_table_unref);
    g_free(table);
}

void function_table_add(FunctionTable *table, Function function)
{
    g_array_append_val(table->functions, function);
    table->has_origins |= *function.origin != '\0';
}

static int by_start(const void *left, const void *right)
{
    const Function *one = left;
    const Function *other = right;
    return (one->start > other->start) - (one->start < other->start);
}

/* Prefers what a stripped copy still has, so that debug info does not change the choice. */
static bool is_better_name(const Function *one, const Function *other)
{
    if (one->open_ended != other->open_ended)
        return other->open_ended;
    if (one->exposure != other->exposure)
        return one->exposure < other->exposure;
    const size_t underscores[] = {strspn(one->name, "_"), strspn(other->name, "_")};
    if (underscores[0] != underscores[1])
        return underscores[0] < underscores[1];
    const size_t lengths[] = {strcspn(one->name, "@"), strcspn(other->name, "@")};
    if (lengths[0] != lengths[1])
        return lengths[0] < lengths[1];
    return strcmp(one->name, other->name) < 0;
}

/* Other aliases may be distinct functions whose identical code was merged. */
static bool is_internal_name(const char *name)
{
    return name[0] == '_' && name[1] != 'Z' && name[1] != 'R';
}

static uint32_t choose_among(FunctionTable *table, uint32_t first, uint32_t end)
{
    const Function *all = (const Function *)table->functions->data;
    uint32_t best = first;
    for (uint32_t i = first + 1; i < end; i++)
        if (is_better_name(&all[i], &all[best]))
            best = i;
    for (uint32_t i = first; i < end; i++)
        if (i != best && is_internal_name(all[i].name))
            g_hash_table_insert(table->aliases, (char *)all[i].name, (char *)all[best].name);
    return best;
}

void function_table_finish(FunctionTable *table)
{
    const uint32_t count = table->functions->len;
    const Function *all = (const Function *)table->functions->data;
    for (uint32_t i = 1; i < count; i++) {
        if (all[i - 1].start > all[i].start) {
            g_array_sort(table->functions, by_start);
            break;
        }
    }
    uint64_t covered = 0;
    for (uint32_t first = 0, next = 0; first < count; first = next) {
        while (next < count && all[next].start == all[first].start)
            next++;
        const uint32_t best = choose_among(table, first, next);
        uint64_t end = all[best].end;
        if (all[best].open_ended && all[best].start < covered)
            continue; /* a label within a function */
        if (all[best].open_ended && next < count)
            end = MIN(end, all[next].start);
        ranges_add(table->ranges, all[best].start, end, best);
        covered = MAX(covered, end);
    }
    ranges_sort(table->ranges);
}

const GArray *function_table_all(const FunctionTable *table)
{
    return table->functions;
}

const Function *function_table_find(const FunctionTable *table, uint64_t address)
{
    const Range *range = ranges_find(table->ranges, address);
    return range ? &g_array_index(table->functions, Function, range->value) : NULL;
}

const char *function_table_chosen_name(const FunctionTable *table, const char *name)
{
    const char *chosen = g_hash_table_lookup(table->aliases, name);
    return chosen ? chosen : name;
}

static void free_list(void *list)
{
    g_slist_free(list);
}

static GHashTable *index_namesakes(const FunctionTable *table)
{
    GHashTable *namesakes = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_list);
    for (uint32_t i = 0; i < table->functions->len; i++) {
        Function *function = &g_array_index(table->functions, Function, i);
        GSList *list = g_hash_table_lookup(namesakes, function->name);
        if (list)
            list->next = g_slist_prepend(list->next, function);
        else
            g_hash_table_insert(namesakes, (char *)function->name, g_slist_prepend(NULL, function));
    }
    return namesakes;
}

const char *function_table_origin(FunctionTable *table, const Function *function,
                                  const char *public_origin)
{
    if (!table->has_origins)
        return "";
    if (!table->namesakes)
        table->namesakes = index_namesakes(table);
    /* Clones and parts are local even when their function is public. */
    g_autofree char *stem = g_strndup(function->name, strcspn(function->name, "."));
    bool has_public = false;
    bool has_local = false;
    for (const GSList *item = g_hash_table_lookup(table->namesakes, stem); item;
         item = item->next) {
        const Function *namesake = item->data;
        if (*namesake->origin && namesake->origin == function->origin)
            return function->origin;
        has_public |= !*namesake->origin;
        has_local |= *namesake->origin != '\0';
    }
    if (!has_public)
        return function->origin;
    return has_local ? public_origin : "";
}
