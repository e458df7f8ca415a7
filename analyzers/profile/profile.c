#include "analyzers/profile/profile.h"

#include <string.h>

/* These are interned as bytes. */
G_STATIC_ASSERT(sizeof(Frame) == sizeof(char *) + 4 * sizeof(uint32_t));
G_STATIC_ASSERT(sizeof(Origin) == 2 * sizeof(char *) + 2 * sizeof(uint32_t));

const char *profile_text(Profile *profile, const char *text, size_t length)
{
    return interner_get(profile->texts, interner_add(profile->texts, text, length, NULL), NULL);
}

/* The same text tends to come many times in a row, and comparing is cheaper than looking up. */
static const char *own_as(Profile *profile, const char *text, const char **latest)
{
    static const char empty[] = "";
    if (!text || !*text)
        return empty;
    if (text != *latest && (!*latest || strcmp(text, *latest) != 0))
        *latest = profile_text(profile, text, strlen(text));
    return *latest;
}

static const char *own(Profile *profile, const char *text)
{
    const char *none = NULL;
    return own_as(profile, text, &none);
}

Profile *profile_new(const char *event, const char *unit)
{
    Profile *profile = g_new0(Profile, 1);
    profile->runs = g_array_new(FALSE, TRUE, sizeof(Run));
    profile->stacks = g_array_new(FALSE, FALSE, sizeof(Stack));
    profile->cells = g_array_new(FALSE, FALSE, sizeof(Cell));
    profile->stated = g_array_new(FALSE, TRUE, sizeof(double));
    profile->notes = g_ptr_array_new_with_free_func(g_free);
    profile->texts = interner_new();
    profile->symbols = interner_new();
    profile->frames = interner_new();
    profile->origins = interner_new();
    profile->stack_keys = interner_new();
    profile->frame_symbols = g_array_new(FALSE, FALSE, sizeof(SymbolId));
    profile_set_event(profile, event, unit);
    return profile;
}

void profile_free(Profile *profile)
{
    if (!profile)
        return;
    g_array_unref(profile->runs);
    g_array_unref(profile->stacks);
    g_array_unref(profile->cells);
    g_array_unref(profile->stated);
    g_ptr_array_unref(profile->notes);
    interner_free(profile->texts);
    interner_free(profile->symbols);
    interner_free(profile->frames);
    interner_free(profile->origins);
    interner_free(profile->stack_keys);
    g_array_unref(profile->frame_symbols);
    g_free(profile->key);
    g_free(profile);
}

void profile_set_event(Profile *profile, const char *event, const char *unit)
{
    profile->event = own(profile, event);
    profile->unit = own(profile, unit);
}

SymbolId profile_add_symbol(Profile *profile, const char *name, const char *object,
                            const char *file)
{
    const Symbol symbol = {own(profile, name), own_as(profile, object, &profile->latest.object),
                           own_as(profile, file, &profile->latest.file)};
    return interner_add(profile->symbols, &symbol, sizeof symbol, NULL);
}

FrameId profile_add_frame(Profile *profile, Frame frame)
{
    frame.file = own_as(profile, frame.file, &profile->latest.file);
    bool added;
    const FrameId id = interner_add(profile->frames, &frame, sizeof frame, &added);
    if (added)
        g_array_append_val(profile->frame_symbols, frame.symbol);
    return id;
}

FrameId profile_add_named_frame(Profile *profile, const char *name, const char *object)
{
    const SymbolId symbol = profile_add_symbol(profile, name, object, NULL);
    return profile_add_frame(profile, (Frame){.symbol = symbol});
}

void profile_expect(Profile *profile, size_t frames, size_t stacks)
{
    interner_expect(profile->frames, frames);
    interner_expect(profile->stack_keys, stacks);
}

/* Leaves it in `latest`. */
static void add_origin(Profile *profile, const Origin *given)
{
    const char *process = own_as(profile, given->process, &profile->latest.process);
    const char *thread = own_as(profile, given->thread, &profile->latest.thread);
    const Origin *latest = profile->latest.origin;
    if (latest && latest->process == process && latest->thread == thread &&
        latest->state == given->state && latest->truncated == given->truncated)
        return;
    const Origin origin = {process, thread, given->state, given->truncated};
    profile->latest.origin_id = interner_add(profile->origins, &origin, sizeof origin, NULL);
    profile->latest.origin = interner_get(profile->origins, profile->latest.origin_id, NULL);
}

StackId profile_add_stack(Profile *profile, Origin origin, const FrameId *frames, uint32_t depth)
{
    if (depth == 0) {
        const FrameId unknown = profile_add_named_frame(profile, SYMBOL_UNKNOWN, NULL);
        return profile_add_stack(profile, origin, &unknown, 1);
    }
    add_origin(profile, &origin);
    if (depth >= profile->key_room) {
        profile->key_room = 2 * (size_t)depth;
        profile->key = g_renew(uint32_t, profile->key, profile->key_room);
    }
    memcpy(profile->key, frames, depth * sizeof *frames);
    profile->key[depth] = profile->latest.origin_id;
    bool added;
    const StackId id =
        interner_add(profile->stack_keys, profile->key, (depth + 1) * sizeof(uint32_t), &added);
    if (added) {
        const Stack stack = {.frames = interner_get(profile->stack_keys, id, NULL),
                             .depth = depth,
                             .origin = profile->latest.origin,
                             .last_cell = NO_ID};
        g_array_append_val(profile->stacks, stack);
    }
    return id;
}

Run *profile_add_run(Profile *profile)
{
    const uint32_t index = profile->runs->len;
    g_array_set_size(profile->runs, index + 1);
    Run *run = profile_run(profile, index);
    run->pair = index;
    return run;
}

void profile_add_weight(Profile *profile, StackId stack, double weight, double samples)
{
    if (profile->runs->len == 0)
        profile_add_run(profile);
    const uint32_t run = profile->runs->len - 1;
    Stack *row = &g_array_index(profile->stacks, Stack, stack);
    if (row->last_cell == NO_ID || g_array_index(profile->cells, Cell, row->last_cell).run != run) {
        const Cell cell = {.stack = stack, .run = run};
        row->last_cell = profile->cells->len;
        g_array_append_val(profile->cells, cell);
    }
    g_array_index(profile->cells, Cell, row->last_cell).weight += weight;
    row->weight += weight;
    row->samples += samples;
    profile_run(profile, run)->samples += samples;
}

void profile_state_inclusive(Profile *profile, SymbolId symbol, double weight)
{
    if (symbol >= profile->stated->len)
        g_array_set_size(profile->stated, symbol + 1);
    g_array_index(profile->stated, double, symbol) += weight;
}

static SymbolId copy_symbol(Profile *profile, const Profile *other, SymbolId id)
{
    const Symbol *symbol = profile_symbol(other, id);
    return profile_add_symbol(profile, symbol->name, symbol->object, symbol->file);
}

/* The id in `profile` of each stack of `other`. */
static StackId *copy_stacks(Profile *profile, const Profile *other)
{
    g_autofree FrameId *frame_ids = g_new(FrameId, profile_frame_count(other));
    for (FrameId id = 0; id < profile_frame_count(other); id++) {
        Frame frame = *profile_frame(other, id);
        frame.symbol = copy_symbol(profile, other, frame.symbol);
        frame_ids[id] = profile_add_frame(profile, frame);
    }
    StackId *stack_ids = g_new(StackId, other->stacks->len);
    for (StackId id = 0; id < other->stacks->len; id++) {
        const Stack *stack = profile_stack(other, id);
        g_autofree FrameId *frames = g_new(FrameId, stack->depth);
        for (uint32_t level = 0; level < stack->depth; level++)
            frames[level] = frame_ids[stack->frames[level]];
        stack_ids[id] = profile_add_stack(profile, *stack->origin, frames, stack->depth);
        g_array_index(profile->stacks, Stack, stack_ids[id]).samples += stack->samples;
    }
    return stack_ids;
}

static void copy_traits(Profile *profile, const Profile *other)
{
    for (guint i = 0; i < other->notes->len; i++)
        profile_note(profile, "%s", (const char *)other->notes->pdata[i]);
    profile->stacks_estimated |= other->stacks_estimated;
    profile->thread_dump |= other->thread_dump;
    profile->damaged |= other->damaged;
    profile->exact |= other->exact;
}

Profile *profile_new_like(const Profile *other)
{
    Profile *profile = profile_new(other->event, other->unit);
    copy_traits(profile, other);
    profile_add_run(profile);
    return profile;
}

double run_divisor(const Run *run)
{
    return run->operations > 0 ? run->operations : 1;
}

void profile_append(Profile *profile, const Profile *other)
{
    g_autofree StackId *stack_ids = copy_stacks(profile, other);
    uint32_t next = 0;
    for (uint32_t index = 0; index < other->runs->len; index++) {
        Run *run = profile_add_run(profile);
        *run = *profile_run(other, index);
        run->pair = profile->runs->len - 1;
        for (; next < other->cells->len; next++) {
            const Cell *cell = &g_array_index(other->cells, Cell, next);
            if (cell->run != index)
                break;
            profile_add_weight(profile, stack_ids[cell->stack], cell->weight, 0);
        }
    }
    for (SymbolId id = 0; id < other->stated->len; id++)
        profile_state_inclusive(profile, copy_symbol(profile, other, id),
                                g_array_index(other->stated, double, id));
    copy_traits(profile, other);
}

uint32_t profile_symbol_count(const Profile *profile)
{
    return interner_count(profile->symbols);
}

uint32_t profile_frame_count(const Profile *profile)
{
    return interner_count(profile->frames);
}

const Symbol *profile_symbol(const Profile *profile, SymbolId id)
{
    return interner_get(profile->symbols, id, NULL);
}

const Frame *profile_frame(const Profile *profile, FrameId id)
{
    return interner_get(profile->frames, id, NULL);
}

Run *profile_run(const Profile *profile, uint32_t index)
{
    return &g_array_index(profile->runs, Run, index);
}
