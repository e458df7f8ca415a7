#include "analyzers/formats/perf_report/stacks.h"

#include <math.h>

/* Two percentages that differ by less were the same before they were printed. */
#define SAME_SHARE 0.0101

/* What a line of a tree says. Trees name no objects: those come from the rows. */
typedef struct {
    const char *name;
    uint32_t key;
    Frame frame; /* without its symbol */
    bool is_address;
    bool left_out;
} Label;

/* A way to find the row that a frame means. `context` is an object, a command, or NULL. */
typedef struct {
    const char *context;
    uint32_t key;
    uint32_t by_command;
} Lookup;

typedef struct {
    const Report *report;
    Profile *profile;
    Interner *keys; /* names, with addresses spelt one way */
    Label *labels;
    Interner *lookups;
    GArray *found;    /* SymbolId by lookup */
    bool outer_first; /* "caller" order */
    GArray *path;     /* const Label *, leaf first */
    GArray *frames;
} Stacker;

bool report_take_inlined(Span *name)
{
    if (!span_ends_with(*name, " (inlined)"))
        return false;
    span_take_last_word(name);
    *name = span_trim(*name);
    return true;
}

bool report_parse_place(Profile *profile, Span place, Frame *frame)
{
    const char *colon = span_find_last(place, ":");
    uint64_t line;
    if (!colon || !span_to_integer(span_between(colon + 1, span_end(place)), &line))
        return false;
    const Span file = span_between(place.text, colon);
    if (line > 0 && line <= UINT32_MAX && !span_equals(file, "??")) {
        frame->file = profile_text(profile, file.text, file.length);
        frame->line = (uint32_t)line;
    }
    return true;
}

static bool is_address(Span name)
{
    uint64_t value;
    return span_starts_with(name, "0") && span_to_hex(name, &value);
}

/* Rows pad an address with zeros, and trees do not. */
static uint32_t key_of(Stacker *stacker, const char *name)
{
    if (is_address(span_of(name)))
        name += strspn(name, "0x");
    return interner_add(stacker->keys, name, strlen(name), NULL);
}

static Label parse_label(Stacker *stacker, Span text)
{
    Label label = {.left_out = span_equals(text, LABEL_LEFT_OUT)};
    label.frame.inlined = report_take_inlined(&text);
    /* Keyed by address or source line, a frame is followed by its place or its offset. */
    Span name = text;
    const Span last = span_take_last_word(&name);
    name = span_trim(name);
    if (name.length > 0 &&
        (span_starts_with(last, "+") || report_parse_place(stacker->profile, last, &label.frame)))
        text = name;
    label.name = profile_text(stacker->profile, text.text, text.length);
    label.key = key_of(stacker, label.name);
    label.is_address = is_address(span_of(label.name));
    return label;
}

static const Symbol *symbol_of(const Stacker *stacker, const ReportEntry *entry)
{
    return profile_symbol(stacker->profile, profile_frame(stacker->profile, entry->frame)->symbol);
}

static void index_entry(Stacker *stacker, const ReportEntry *entry)
{
    const Symbol *symbol = symbol_of(stacker, entry);
    const uint32_t key = key_of(stacker, symbol->name);
    const Lookup lookups[] = {{symbol->object, key, 0}, {entry->command, key, 1}, {NULL, key, 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(lookups); i++) {
        bool added;
        interner_add(stacker->lookups, &lookups[i], sizeof lookups[i], &added);
        if (added)
            g_array_append_val(stacker->found,
                               profile_frame(stacker->profile, entry->frame)->symbol);
    }
}

/* Of rows with one name, a caller is likeliest the one in its callee's object. */
static SymbolId find_symbol(const Stacker *stacker, const Label *label, const char *object,
                            const char *command)
{
    const Lookup lookups[] = {
        {object, label->key, 0}, {command, label->key, 1}, {NULL, label->key, 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(lookups); i++) {
        const uint32_t index = interner_find(stacker->lookups, &lookups[i], sizeof lookups[i]);
        if (index != NO_ID)
            return g_array_index(stacker->found, SymbolId, index);
    }
    return profile_add_symbol(stacker->profile, label->name, NULL, NULL);
}

static const Label *label_at(const Stacker *stacker, const ReportEntry *entry, uint32_t node)
{
    return &stacker->labels[forest_node(stacker->report->forest, entry->tree, node)->label];
}

static bool has_callees(const ReportEntry *entry)
{
    return entry->children > entry->self + SAME_SHARE;
}

/* Above 0 where a tree runs from the outermost caller to its row, below 0 for the reverse. */
static double order_vote(Stacker *stacker, const ReportEntry *entry)
{
    const Symbol *symbol = symbol_of(stacker, entry);
    const uint32_t key = key_of(stacker, symbol->name);
    bool starts_here = false;
    bool starts_elsewhere = false;
    bool comes_later = false;
    bool under_own_name = false;
    for (uint32_t i = 0; i < entry->tree.count; i++) {
        const Label *label = label_at(stacker, entry, i);
        if (forest_node(stacker->report->forest, entry->tree, i)->parent == NO_ID) {
            under_own_name = label->key == key || label->frame.inlined;
            starts_here |= under_own_name;
            starts_elsewhere |= !under_own_name && !label->left_out;
        } else if (label->key == key && !under_own_name) {
            comes_later = true;
        }
    }
    if (entry->tree.count < 2 || is_address(span_of(symbol->name)))
        return 0;
    /* Where the first frame is left out, only the other end tells, and perf may have pruned it. */
    if (stacker->report->symbol_first)
        return comes_later ? 4 : has_callees(entry) ? 0 : -1;
    if (starts_elsewhere && (comes_later || !starts_here))
        return 1;
    return has_callees(entry) ? 0 : -1;
}

static bool is_outer_first(Stacker *stacker)
{
    const GArray *entries = stacker->report->entries;
    double votes = 0;
    bool has_children = false;
    for (guint i = 0; i < entries->len; i++) {
        const ReportEntry *entry = &g_array_index(entries, ReportEntry, i);
        votes += entry->self * order_vote(stacker, entry);
        has_children |= !isnan(entry->children);
    }
    return votes != 0 ? votes > 0 : has_children;
}

/* Fills the path between a node and the top of its tree. */
static void trace_path(Stacker *stacker, const ReportEntry *entry, uint32_t node)
{
    const Forest *forest = stacker->report->forest;
    g_array_set_size(stacker->path, 0);
    for (; node != NO_ID; node = forest_node(forest, entry->tree, node)->parent) {
        const Label *label = label_at(stacker, entry, node);
        if (!label->left_out)
            g_array_append_val(stacker->path, label);
    }
    const Label **path = &g_array_index(stacker->path, const Label *, 0);
    for (guint i = 0, n = stacker->path->len; !stacker->outer_first && i < n / 2; i++) {
        const Label *outer = path[i];
        path[i] = path[n - 1 - i];
        path[n - 1 - i] = outer;
    }
}

/* How many frames of the path stand for the row itself: 0 where it is not there. Functions inlined
 * into it are its own cost, and an unnamed row has another address in its tree. */
static uint32_t own_frames(const Stacker *stacker, uint32_t key, bool unnamed)
{
    for (uint32_t i = 0; i < stacker->path->len; i++) {
        const Label *label = g_array_index(stacker->path, const Label *, i);
        if (label->key == key || (unnamed && label->is_address))
            return i + 1;
        if (!label->frame.inlined)
            break;
    }
    return 0;
}

static void push_frame(Stacker *stacker, Frame frame)
{
    const FrameId id = profile_add_frame(stacker->profile, frame);
    g_array_append_val(stacker->frames, id);
}

static StackId stack_of_path(Stacker *stacker, const ReportEntry *entry, uint32_t key, bool cut)
{
    Profile *profile = stacker->profile;
    const Label **path = &g_array_index(stacker->path, const Label *, 0);
    const uint32_t own =
        own_frames(stacker, key, is_address(span_of(symbol_of(stacker, entry)->name)));
    Frame frame = *profile_frame(profile, entry->frame);
    if (own > 0 && frame.line == 0) {
        frame.file = path[own - 1]->frame.file;
        frame.line = path[own - 1]->frame.line;
    }
    g_array_set_size(stacker->frames, 0);
    push_frame(stacker, frame);
    /* perf pruned the calls between the row and this path. */
    if (own == 0 && stacker->outer_first && stacker->path->len > 0)
        push_frame(stacker,
                   (Frame){.symbol = profile_add_symbol(profile, LABEL_LEFT_OUT, NULL, NULL)});
    for (uint32_t i = own; i < stacker->path->len; i++) {
        const char *object = profile_symbol(profile, frame.symbol)->object;
        frame = path[i]->frame;
        frame.symbol = find_symbol(stacker, path[i], object, entry->command);
        push_frame(stacker, frame);
    }
    const Origin origin = {entry->command, entry->command, STATE_RUNNING, cut};
    return profile_add_stack(profile, origin, &g_array_index(stacker->frames, FrameId, 0),
                             stacker->frames->len);
}

/* In caller order, a row with children has two kinds of branches: those that lead to its self cost,
 * and those that start at it and lead to its callees. This drops the second kind. */
static void drop_callees(Stacker *stacker, const ReportEntry *entry, uint32_t key, double *weights)
{
    g_autofree bool *is_callee = g_new0(bool, entry->tree.count + 1);
    bool any = false;
    for (uint32_t i = 0; i < entry->tree.count; i++) {
        const uint32_t parent = forest_node(stacker->report->forest, entry->tree, i)->parent;
        is_callee[i] =
            parent == NO_ID ? label_at(stacker, entry, i)->key == key : is_callee[parent];
        any |= is_callee[i];
    }
    const bool root_left_out = stacker->report->symbol_first && !any;
    for (uint32_t i = 0; i < entry->tree.count; i++)
        if (is_callee[i] || root_left_out)
            weights[i] = 0;
}

/* For each node, the part of the row's self cost that ends there. */
static double *weigh_self(Stacker *stacker, const ReportEntry *entry, uint32_t key)
{
    double *weights = forest_weigh(stacker->report->forest, entry->tree);
    double scale = 1;
    if (has_callees(entry) && stacker->outer_first) {
        drop_callees(stacker, entry, key, weights);
    } else if (has_callees(entry) && entry->tree.count > 0) {
        /* In callee order the tree has the callers of self and children together. */
        scale = entry->self / entry->children;
        stacker->profile->stacks_estimated = true;
    }
    double sum = 0;
    for (uint32_t i = 0; i < entry->tree.count; i++)
        sum += weights[i];
    if (sum > 0 && sum * scale > entry->self - SAME_SHARE)
        scale = entry->self / sum;
    for (uint32_t i = 0; i < entry->tree.count; i++)
        weights[i] *= scale;
    return weights;
}

/* Whether perf pruned outer callers at this node. */
static bool is_cut(const Stacker *stacker, const ReportEntry *entry, uint32_t node)
{
    if (stacker->outer_first)
        return false;
    return label_at(stacker, entry, node)->left_out ||
           (node + 1 < entry->tree.count &&
            forest_node(stacker->report->forest, entry->tree, node + 1)->parent == node);
}

static uint64_t count_frames(const Forest *forest, Tree tree, const double *weights)
{
    g_autofree uint32_t *depths = g_new(uint32_t, tree.count);
    uint64_t frames = 0;
    for (uint32_t i = 0; i < tree.count; i++) {
        const uint32_t parent = forest_node(forest, tree, i)->parent;
        depths[i] = parent == NO_ID ? 1 : depths[parent] + 1;
        frames += weights[i] > 0 ? depths[i] : 0;
    }
    return frames;
}

static void add_entry(Stacker *stacker, const ReportEntry *entry, double total)
{
    const uint32_t key = key_of(stacker, symbol_of(stacker, entry)->name);
    g_autofree double *weights = weigh_self(stacker, entry, key);
    const Report *report = stacker->report;
    if (!reading_has_room(report->reading, count_frames(report->forest, entry->tree, weights)))
        return;
    double rest = entry->self;
    for (uint32_t i = 0; i < entry->tree.count; i++) {
        if (weights[i] <= 0)
            continue;
        trace_path(stacker, entry, i);
        profile_add_weight(stacker->profile,
                           stack_of_path(stacker, entry, key, is_cut(stacker, entry, i)),
                           weights[i] * total / 100, entry->samples * weights[i] / entry->self);
        rest -= weights[i];
    }
    if (rest < entry->self * 1e-9)
        return;
    g_array_set_size(stacker->path, 0);
    const bool cut = stacker->report->forest->nodes->len > 0;
    profile_add_weight(stacker->profile, stack_of_path(stacker, entry, key, cut),
                       rest * total / 100, entry->samples * rest / entry->self);
}

/* Overloads share a name and may call each other, so their sum can pass the whole. */
static void state_children(const Report *report, double total)
{
    const uint32_t count = profile_symbol_count(report->reading->profile);
    g_autofree double *shares = g_new0(double, count + 1);
    for (guint i = 0; i < report->entries->len; i++) {
        const ReportEntry *entry = &g_array_index(report->entries, ReportEntry, i);
        if (entry->children > 0)
            shares[profile_frame(report->reading->profile, entry->frame)->symbol] +=
                entry->children;
    }
    for (SymbolId id = 0; id < count; id++)
        if (shares[id] > 0)
            profile_state_inclusive(report->reading->profile, id,
                                    MIN(shares[id], 100) * total / 100);
}

void report_add_stacks(const Report *report, double total)
{
    const Interner *texts = report->forest->labels;
    g_autofree Label *labels = g_new0(Label, interner_count(texts) + 1);
    g_autoptr(Interner) keys = interner_new();
    g_autoptr(Interner) lookups = interner_new();
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(SymbolId));
    g_autoptr(GArray) path = g_array_sized_new(FALSE, FALSE, sizeof(const Label *), 1);
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(FrameId));
    Stacker stacker = {report, report->reading->profile, keys, labels, lookups, found, false, path,
                       frames};
    for (uint32_t id = 0; id < interner_count(texts); id++)
        labels[id] = parse_label(&stacker, span_of(interner_get(texts, id, NULL)));
    for (guint i = 0; i < report->entries->len; i++)
        index_entry(&stacker, &g_array_index(report->entries, ReportEntry, i));
    stacker.outer_first = is_outer_first(&stacker);
    for (guint i = 0; i < report->entries->len; i++)
        if (g_array_index(report->entries, ReportEntry, i).self > 0)
            add_entry(&stacker, &g_array_index(report->entries, ReportEntry, i), total);
    state_children(report, total);
}
