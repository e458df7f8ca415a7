/* The document is written as it goes, one symbol a line: as a tree of values, 100,000 symbols
 * would take far longer to build than their profile takes to read. */
#include "harness/show/shown.h"

#include "analyzers/base/json.h"

#include <inttypes.h>
#include <math.h>

static void put_key(GString *out, const char *key)
{
    if (out->str[out->len - 1] != '{')
        g_string_append(out, ", ");
    g_string_append_c(out, '"');
    g_string_append(out, key);
    g_string_append(out, "\": ");
}

static void put_value(GString *out, const char *key, json_t *value)
{
    put_key(out, key);
    json_append_printable(out, value, 0);
    json_decref(value);
}

/* Fourteen digits hide the error of summing fractions, but would cut a large exact count. */
static void put_figure(GString *out, const char *key, double value)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE] = "null";
    if (value == 0)
        g_strlcpy(digits, "0", sizeof digits);
    else if (fabs(value) < 0x1p63 && (value == trunc(value) || fabs(value) >= 1e13))
        snprintf(digits, sizeof digits, "%" PRId64, (int64_t)round(value));
    else if (isfinite(value))
        g_ascii_formatd(digits, sizeof digits, "%.14g", value);
    put_key(out, key);
    g_string_append(out, digits);
}

static void put_known(GString *out, const char *key, double value)
{
    put_figure(out, key, value != 0 ? value : NAN);
}

static void open_list(GString *out, const char *key)
{
    put_key(out, key);
    g_string_append_c(out, '[');
}

static void open_item(GString *out, const char *indent)
{
    if (out->str[out->len - 1] != '[')
        g_string_append_c(out, ',');
    g_string_append(out, indent);
    g_string_append_c(out, '{');
}

/* The members that name each symbol, by SymbolId, as they are written once for each of its callees.
 */
static GPtrArray *spell_symbols(const CostVector *costs, GStringChunk *texts)
{
    GPtrArray *spellings = g_ptr_array_sized_new(costs->symbol_count);
    g_autoptr(GString) text = g_string_new("{");
    for (SymbolId id = 0; id < costs->symbol_count; id++) {
        const Symbol *symbol = profile_symbol(costs->table, id);
        put_value(g_string_truncate(text, 1), "name", json_text(symbol->name));
        put_value(text, "object", json_text(symbol->object));
        g_ptr_array_add(spellings, g_string_chunk_insert(texts, text->str + 1));
    }
    return spellings;
}

static void put_shares(GString *out, const Shown *shown, double self, double inclusive)
{
    put_figure(out, "share", shown_share(shown, self));
    put_figure(out, "inclusive_share", shown_share(shown, inclusive));
}

static void put_costs(GString *out, const Shown *shown, double self, double inclusive)
{
    put_figure(out, "self", self);
    put_figure(out, "inclusive", inclusive);
    put_shares(out, shown, self, inclusive);
}

static void put_calls(GString *out, const char *key, const Shown *shown, const GPtrArray *spellings,
                      Tally *calls, SymbolId id)
{
    uint32_t count;
    const TallyRow *rows = tally_rows(calls, id, shown->options->inclusive, &count);
    open_list(out, key);
    for (uint32_t i = 0; i < count; i++) {
        open_item(out, "");
        g_string_append(out, spellings->pdata[rows[i].item]);
        put_shares(out, shown, rows[i].self, rows[i].inclusive);
        g_string_append_c(out, '}');
    }
    g_string_append_c(out, ']');
}

static void put_labelled(GString *out, const char *key, const Shown *shown, Tally *tally,
                         uint32_t owner)
{
    uint32_t count;
    const TallyRow *rows = tally_rows(tally, owner, shown->options->inclusive, &count);
    open_list(out, key);
    for (uint32_t i = 0; i < count; i++) {
        open_item(out, "\n  ");
        put_value(out, "name", json_text(tally_label(tally, rows[i].item)));
        put_costs(out, shown, rows[i].self, rows[i].inclusive);
        g_string_append_c(out, '}');
    }
    g_string_append_c(out, ']');
}

static void put_symbols(GString *out, const Shown *shown)
{
    const CostVector *costs = shown->costs;
    const uint32_t top = shown->options->top;
    g_autoptr(Tally) callers = tally_callers(costs);
    g_autoptr(Tally) callees = shown->options->symbol ? tally_callees(costs) : NULL;
    g_autoptr(GStringChunk) texts = g_string_chunk_new(1 << 16);
    g_autoptr(GPtrArray) spellings = spell_symbols(costs, texts);
    open_list(out, "symbols");
    for (guint i = 0; i < shown->symbols->len && (top == 0 || i < top); i++) {
        const SymbolId id = g_array_index(shown->symbols, SymbolId, i);
        const SymbolCost *cost = &costs->symbols[id];
        g_autofree char *location = shown_location(shown, id);
        open_item(out, "\n ");
        g_string_append(out, spellings->pdata[id]);
        put_costs(out, shown, cost->self, cost->inclusive);
        put_figure(out, "self_spread", costs_spread(costs, cost->self_by_batch));
        put_figure(out, "inclusive_spread", costs_spread(costs, cost->inclusive_by_batch));
        put_value(out, "location", json_text(location));
        put_calls(out, "callers", shown, spellings, callers, id);
        if (callees) {
            g_autoptr(Tally) lines = tally_lines(costs, id);
            put_calls(out, "callees", shown, spellings, callees, id);
            put_labelled(out, "lines", shown, lines, id);
        }
        g_string_append_c(out, '}');
    }
    g_string_append_c(out, ']');
}

static void put_runs(GString *out, const CostVector *costs)
{
    const Run mean = costs_mean_run(costs);
    put_figure(out, "runs", costs->runs);
    put_known(out, "wall_ns", mean.wall_ns);
    put_figure(out, "user_ns", mean.wall_ns > 0 ? mean.user_ns : NAN);
    put_figure(out, "system_ns", mean.wall_ns > 0 ? mean.system_ns : NAN);
    put_known(out, "peak_bytes", mean.peak_bytes);
    put_figure(out, "lost", round(mean.lost * costs->runs));
    put_figure(out, "throttled", round(mean.throttled * costs->runs));
}

/* As text, since JSON's readers lose the low digits of large numbers. */
static json_t *json_address(uint64_t address)
{
    return json_sprintf("0x%" PRIx64, address);
}

static json_t *json_space(const AddressSpace *space)
{
    json_t *regions = json_array();
    for (guint i = 0; i < space->regions->len; i++) {
        const MappedRegion *region = &g_array_index(space->regions, MappedRegion, i);
        json_array_append_new(
            regions, json_pack("{so so so so so}", "start", json_address(region->extent.start),
                               "end", json_address(region->extent.end), "offset",
                               json_address(region->extent.offset), "permissions",
                               json_text(region->permissions), "path", json_text(region->path)));
    }
    return json_pack("{si si so so so}", "pid", space->pid, "execs", (int)space->execs, "program",
                     json_text(space->program), "base", json_address(space->base), "regions",
                     regions);
}

void show_json(GString *out, const Shown *shown, const GPtrArray *spaces)
{
    const CostVector *costs = shown->costs;
    const Profile *table = costs->table;
    g_string_append_c(out, '{');
    put_value(out, "event", json_text(table->event));
    put_value(out, "unit", json_text(table->unit));
    put_figure(out, "total", costs->total);
    put_figure(out, "samples", costs->samples);
    put_runs(out, costs);
    put_figure(out, "whole_stacks", shown_whole_stacks(shown));
    put_value(out, "exact", json_boolean(table->exact));
    put_value(out, "stacks_estimated", json_boolean(table->stacks_estimated));
    put_value(out, "damaged", json_boolean(table->damaged));
    json_t *notes = json_array();
    for (guint i = 0; i < table->notes->len; i++)
        json_array_append_new(notes, json_text(table->notes->pdata[i]));
    put_value(out, "notes", notes);
    if (shown->options->by) {
        g_autoptr(Tally) groups = tally_groups(costs, shown->grouping);
        put_labelled(out, "groups", shown, groups, 0);
    }
    if (spaces) {
        json_t *list = json_array();
        for (guint i = 0; i < spaces->len; i++)
            json_array_append_new(list, json_space(spaces->pdata[i]));
        put_value(out, "address_spaces", list);
    }
    put_symbols(out, shown);
    g_string_append(out, "}\n");
}
