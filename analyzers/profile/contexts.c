#include "analyzers/profile/contexts.h"

#include <string.h>

#define NOTABLE_SHARE 0.05

enum {
    PROCESS_NAME_BYTES = 15 /* as many as the kernel keeps */
};

static uint32_t count_callers(const char *context)
{
    uint32_t count = 0;
    for (; *context; context++)
        count += *context == '\'';
    return count;
}

/* Code with no name goes by its address, which the next build would change. */
static SymbolId plain_symbol(Profile *profile, const Symbol *context)
{
    const char *object = basename(context->object);
    if (g_str_has_prefix(context->name, "0x")) {
        g_autofree char *name = *object ? g_strconcat("[", object, "]", NULL) : NULL;
        return profile_add_symbol(profile, name ? name : SYMBOL_UNKNOWN, object, NULL);
    }
    g_autofree char *name = g_strndup(context->name, strcspn(context->name, "'"));
    return profile_add_symbol(profile, name, object, context->file);
}

static FrameId *plain_frames(Profile *profile, const Profile *counts, uint32_t callers)
{
    g_autofree SymbolId *symbols = g_new0(SymbolId, profile_symbol_count(counts) + 1);
    for (SymbolId id = 0; id < profile_symbol_count(counts); id++) {
        const Symbol *context = profile_symbol(counts, id);
        symbols[id] = plain_symbol(profile, context);
        profile->stacks_estimated |= count_callers(context->name) >= callers;
    }
    FrameId *frames = g_new0(FrameId, profile_frame_count(counts) + 1);
    for (FrameId id = 0; id < profile_frame_count(counts); id++) {
        Frame frame = *profile_frame(counts, id);
        frame.symbol = symbols[frame.symbol];
        frames[id] = profile_add_frame(profile, frame);
    }
    return frames;
}

static bool is_nameless(const Profile *profile, SymbolId symbol)
{
    return *profile_symbol(profile, symbol)->name == '[';
}

void contexts_merge(Profile *profile, const Profile *counts, uint32_t callers)
{
    g_autofree FrameId *frames = plain_frames(profile, counts, callers);
    g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(FrameId));
    for (StackId id = 0; id < counts->stacks->len; id++) {
        const Stack *stack = profile_stack(counts, id);
        g_array_set_size(path, 0);
        for (uint32_t level = 0; level < stack->depth; level++) {
            const FrameId frame = frames[stack->frames[level]];
            /* Calls within code that has no names say nothing. */
            if (level == 0 || frame != frames[stack->frames[level - 1]] ||
                !is_nameless(profile, profile_frame(profile, frame)->symbol))
                g_array_append_val(path, frame);
        }
        char process[PROCESS_NAME_BYTES + 1];
        g_strlcpy(process, stack->origin->process, sizeof process);
        const Origin origin = {.process = process, .truncated = stack->origin->truncated};
        const StackId plain =
            profile_add_stack(profile, origin, &g_array_index(path, FrameId, 0), path->len);
        profile_add_weight(profile, plain, stack->weight, 0);
    }
}

void contexts_note_stripped(Profile *profile)
{
    g_autofree double *self = g_new0(double, profile_symbol_count(profile) + 1);
    double total = 0;
    for (StackId id = 0; id < profile->stacks->len; id++) {
        const Stack *stack = profile_stack(profile, id);
        self[profile_stack_symbol(profile, stack, 0)] += stack->weight;
        total += stack->weight;
    }
    for (SymbolId id = 0; id < profile_symbol_count(profile); id++) {
        const char *object = profile_symbol(profile, id)->object;
        if (*object && is_nameless(profile, id) && self[id] > NOTABLE_SHARE * total)
            profile_note(profile, NOTE_STRIPPED, object);
    }
}
