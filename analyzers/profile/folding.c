#include "analyzers/profile/folding.h"

#include "analyzers/profile/identity.h"
#include "analyzers/profile/stated.h"

#include <string.h>

typedef struct {
    const Profile *source;
    const CostView *view;
    Profile *table;
    Profile *names;      /* each source symbol's folded spelling, whether in view or not */
    SymbolId *spellings; /* in `names`, by source symbol */
    bool *focused;       /* by source symbol */
    FrameId *frames;     /* in `table`, by source frame; NO_ID until needed */
    SymbolId *symbols;   /* in `table`, by spelling; NO_ID until needed */
    const char *raw_object;
    const char *object; /* its folded name */
} Folding;

/* GLib's patterns take text to be UTF-8. */
static bool matches_whole(const char *pattern, const char *name, gssize length)
{
    g_autofree char *valid_pattern = g_utf8_make_valid(pattern, -1);
    g_autofree char *valid_name = g_utf8_make_valid(name, length);
    return g_pattern_match_simple(valid_pattern, valid_name);
}

bool name_matches(const char *pattern, const char *name)
{
    if (matches_whole(pattern, name, -1))
        return true;
    const char *parameters = strrchr(name, '(');
    for (; parameters && parameters > name;
         parameters = memrchr(name, '(', (size_t)(parameters - name))) {
        if (matches_whole(pattern, name, parameters - name))
            return true;
    }
    return false;
}

static bool is_selected(const char *const *patterns, const char *name)
{
    for (const char *const *pattern = patterns; pattern && *pattern; pattern++)
        if (name_matches(*pattern, name))
            return true;
    return !patterns;
}

/* Most symbols share their object with the one before. */
static const char *spell_object(Folding *folding, const char *raw)
{
    if (raw != folding->raw_object) {
        g_autofree char *object = identity_fold_object(raw);
        folding->raw_object = raw;
        folding->object = profile_text(folding->table, object, strlen(object));
    }
    return folding->object;
}

static SymbolId spell(Folding *folding, const Symbol *raw)
{
    if (folding->view->exact_names)
        return profile_add_symbol(folding->names, raw->name, raw->object, raw->file);
    const char *object = spell_object(folding, raw->object);
    if (identity_is_nameless(raw->name)) {
        /* As the recorder names such code, so that the two pair. */
        g_autofree char *name = identity_nameless_in(object);
        return profile_add_symbol(folding->names, name, object, NULL);
    }
    g_autofree char *name = identity_fold_name(raw->name);
    return profile_add_symbol(folding->names, name, object, raw->file);
}

/* A clone or a cold part may lack the source file that the rest of its function has. Where only
 * one file defines the name in that object, the part belongs to it. */
static void adopt_files(Folding *folding)
{
    Profile *names = folding->names;
    const uint32_t count = profile_symbol_count(names);
    g_autofree SymbolId *owner = g_new(SymbolId, count + 1);
    g_autofree uint32_t *files = g_new0(uint32_t, count + 1);
    for (SymbolId id = 0; id < count; id++) {
        const Symbol *symbol = profile_symbol(names, id);
        const SymbolId bare =
            *symbol->file ? profile_add_symbol(names, symbol->name, symbol->object, NULL) : NO_ID;
        if (bare < count) {
            owner[bare] = id;
            files[bare]++;
        }
    }
    for (SymbolId id = 0; id < profile_symbol_count(folding->source); id++)
        if (files[folding->spellings[id]] == 1)
            folding->spellings[id] = owner[folding->spellings[id]];
}

static void spell_all(Folding *folding)
{
    for (SymbolId id = 0; id < profile_symbol_count(folding->source); id++) {
        folding->spellings[id] = spell(folding, profile_symbol(folding->source, id));
        const char *name = profile_symbol(folding->names, folding->spellings[id])->name;
        folding->focused[id] = is_selected(folding->view->focus, name);
    }
    if (!folding->view->exact_names)
        adopt_files(folding);
}

static SymbolId fold_symbol(Folding *folding, SymbolId id)
{
    const SymbolId spelling = folding->spellings[id];
    if (folding->symbols[spelling] == NO_ID) {
        const Symbol *symbol = profile_symbol(folding->names, spelling);
        folding->symbols[spelling] =
            profile_add_symbol(folding->table, symbol->name, symbol->object, symbol->file);
    }
    return folding->symbols[spelling];
}

static FrameId fold_frame(Folding *folding, FrameId id)
{
    if (folding->frames[id] == NO_ID) {
        Frame frame = *profile_frame(folding->source, id);
        frame.symbol = fold_symbol(folding, frame.symbol);
        folding->frames[id] = profile_add_frame(folding->table, frame);
    }
    return folding->frames[id];
}

bool view_takes(const CostView *view, const Origin *origin)
{
    return (origin->state == view->state || view->both_states) &&
           is_selected(view->processes, origin->process) &&
           is_selected(view->threads, origin->thread);
}

static bool is_in_view(const Folding *folding, const Stack *stack)
{
    if (!view_takes(folding->view, stack->origin))
        return false;
    for (uint32_t level = 0; level < stack->depth; level++)
        if (folding->focused[profile_stack_symbol(folding->source, stack, level)])
            return true;
    return false;
}

static void fold_stated(Folding *folding, double runs)
{
    g_autofree double *stated =
        stated_by_group(folding->source, folding->spellings, profile_symbol_count(folding->names));
    for (SymbolId id = 0; id < profile_symbol_count(folding->source); id++) {
        double *cost = &stated[folding->spellings[id]];
        if (*cost > 0)
            profile_state_inclusive(folding->table, fold_symbol(folding, id), *cost / runs);
        *cost = 0;
    }
}

Profile *folding_apply(const Profile *profile, const CostView *view, StackId *folded)
{
    g_autoptr(Profile) names = profile_new(NULL, NULL);
    g_autofree SymbolId *spellings = g_new0(SymbolId, profile_symbol_count(profile) + 1);
    g_autofree bool *focused = g_new0(bool, profile_symbol_count(profile) + 1);
    g_autofree FrameId *frames = no_ids_new(profile_frame_count(profile));
    Folding folding = {.source = profile,
                       .view = view,
                       .table = profile_new_like(profile),
                       .names = names,
                       .spellings = spellings,
                       .focused = focused,
                       .frames = frames};
    profile_expect(folding.table, profile_frame_count(profile), profile->stacks->len);
    spell_all(&folding);
    g_autofree SymbolId *symbols = no_ids_new(profile_symbol_count(names));
    folding.symbols = symbols;
    if (view->state == STATE_WAITING)
        profile_set_event(folding.table, profile->event, UNIT_NANOSECONDS);

    const double runs = MAX(profile->runs->len, 1U);
    g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(FrameId));
    for (StackId id = 0; id < profile->stacks->len; id++) {
        const Stack *stack = profile_stack(profile, id);
        folded[id] = NO_ID;
        if (stack->last_cell == NO_ID || !is_in_view(&folding, stack))
            continue;
        if (path->len < stack->depth)
            g_array_set_size(path, stack->depth);
        for (uint32_t level = 0; level < stack->depth; level++)
            g_array_index(path, FrameId, level) = fold_frame(&folding, stack->frames[level]);
        folded[id] = profile_add_stack(folding.table, *stack->origin,
                                       &g_array_index(path, FrameId, 0), stack->depth);
        profile_add_weight(folding.table, folded[id], 0, stack->samples);
    }
    for (uint32_t i = 0; i < profile->cells->len; i++) {
        const Cell *cell = &g_array_index(profile->cells, Cell, i);
        if (folded[cell->stack] != NO_ID)
            profile_add_weight(folding.table, folded[cell->stack],
                               cell->weight / run_divisor(profile_run(profile, cell->run)) / runs,
                               0);
    }

    /* Stated costs are of the whole profile, and would be wrong for a part of it. */
    const bool whole =
        view->state == STATE_RUNNING && !view->focus && !view->processes && !view->threads;
    if (whole && profile->stated->len > 0)
        fold_stated(&folding, runs);
    return folding.table;
}
