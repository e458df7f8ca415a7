/* A profile: a table of stacks by runs, under the names that its source used.
 * The profile owns every string and array reachable from it. Fields are for reading, except where
 * a comment says otherwise. */
#pragma once

#include "analyzers/base/interner.h"
#include "analyzers/base/notes.h"

typedef uint32_t SymbolId;
typedef uint32_t FrameId;
typedef uint32_t StackId;

/* Names of cost that belongs to no function. Every such name is in square brackets, as is the
 * name of stripped code, which is its object's: "[libfoo.so.1]". */
#define SYMBOL_UNKNOWN "[unknown]"
#define SYMBOL_UNSAMPLED_KERNEL "[kernel, not sampled]"
#define SYMBOL_UNSAMPLED "[not sampled]"
#define SYMBOL_UNSAMPLED_WAIT "[wait, not sampled]"
#define SYMBOL_UNREADABLE_WAIT "[wait, stack unreadable]"
#define SYMBOL_REMAINDER "[remainder]" /* what a report or a pruned table leaves out */

#define OBJECT_KERNEL "[kernel]" /* the object of the kernel proper in profiles that we sample */

#define EVENT_WALL "wall" /* CPU time, to be shown together with the waiting stacks */

/* The format of the note on an object whose code has no names. */
#define NOTE_STRIPPED                                                                              \
    "%s is stripped, so only the functions that it exports have names; build it without -s or "    \
    "strip, or install its debug package (-dbgsym or -dbg)"

#define UNIT_NANOSECONDS "nanoseconds"
#define UNIT_SAMPLES "samples"
#define UNIT_COUNT "count"     /* of the profile's event */
#define UNIT_PERCENT "percent" /* only shares are known */

/* A function. Strings are "" where unknown, never NULL. */
typedef struct {
    const char *name;
    const char *object;
    const char *file; /* the source file that defines it */
} Symbol;

/* A place in a function: where it was sampled, or where it calls the next frame. */
typedef struct {
    const char *file; /* "" where unknown */
    SymbolId symbol;
    uint32_t line;    /* 0 where unknown */
    uint32_t site;    /* of a caller: the call's offset in the function; 0 where unknown */
    uint32_t inlined; /* 1 when the function was inlined into the next outer frame */
} Frame;

typedef enum {
    STATE_RUNNING,
    STATE_WAITING,
} ThreadState;

/* Whose stack it is. Strings are "" where unknown. */
typedef struct {
    const char *process;
    const char *thread;
    uint32_t state;     /* a ThreadState */
    uint32_t truncated; /* 1 when the outer frames are known to be missing */
} Origin;

typedef struct {
    const FrameId *frames; /* leaf first; never empty */
    uint32_t depth;
    const Origin *origin;
    double weight;  /* over all runs */
    double samples; /* over all runs */
    uint32_t last_cell;
} Stack;

/* The weight of one stack in one run. */
typedef struct {
    StackId stack;
    uint32_t run;
    double weight;
} Cell;

/* What is known of a run besides its stacks; 0 where it is not. Whoever made the run fills it in.
 */
typedef struct {
    double wall_ns;
    double user_ns;
    double system_ns;
    double queued_ns;    /* the part of wall_ns lost to waiting for a CPU */
    double peak_bytes;   /* resident memory */
    double reference_ns; /* CPU time of fixed arithmetic, done right after the run */
    double shared_ns;    /* the same for work that neighbours slow down */
    double operations;   /* the count that the workload printed */
    double size;         /* the value of {N} */
    double samples;      /* kept by profile_add_weight */
    double lost;         /* samples that the kernel dropped */
    double throttled;    /* times that the kernel paused sampling */
    uint32_t pair;       /* runs of two profiles with the same pair were made back to back */
} Run;

typedef struct {
    const char *event; /* "cpu-clock", "cycles", ...; "" where the source does not say */
    const char *unit;  /* a UNIT_ name, or the source's own, such as "bytes" */

    /* Set by whoever fills the profile. */
    bool exact;            /* counted, not sampled: a rerun gives the same weights */
    bool stacks_estimated; /* rebuilt from call edges: only self and stated costs are exact */
    bool thread_dump;      /* each sample is a thread of a stopped process */
    bool damaged;          /* cut off, or with lines skipped: must never yield a pass */

    GArray *runs;     /* Run */
    GArray *stacks;   /* Stack, by StackId */
    GArray *cells;    /* Cell, in order of run */
    GArray *stated;   /* double by SymbolId, possibly shorter: see profile_state_inclusive */
    GPtrArray *notes; /* char *: what the user should know about this profile */

    Interner *texts;
    Interner *symbols;
    Interner *frames;
    Interner *origins;
    Interner *stack_keys;
    GArray *frame_symbols; /* SymbolId by FrameId, for walks over every stack */
    uint32_t *key;
    size_t key_room;
    struct {
        const char *object;
        const char *file;
        const char *process;
        const char *thread;
        const Origin *origin;
        uint32_t origin_id;
    } latest; /* the profile's own copies */
} Profile;

/* Starts with no run. */
Profile *profile_new(const char *event, const char *unit);
void profile_free(Profile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profile, profile_free)

void profile_set_event(Profile *profile, const char *event, const char *unit);

/* Adds a sentence to the notes, unless it is there already. */
#define profile_note(profile, ...) notes_add((profile)->notes, __VA_ARGS__)

/* The profile's own copy of a text. */
const char *profile_text(Profile *profile, const char *text, size_t length);

/* These return the same id for the same content. They copy strings, and take NULL for "". */
SymbolId profile_add_symbol(Profile *profile, const char *name, const char *object,
                            const char *file);
FrameId profile_add_frame(Profile *profile, Frame frame);
/* `frames` is leaf first. An empty stack becomes SYMBOL_UNKNOWN. */
StackId profile_add_stack(Profile *profile, Origin origin, const FrameId *frames, uint32_t depth);

/* Says roughly how many frames and stacks there will be in all, so that they are added sooner. */
void profile_expect(Profile *profile, size_t frames, size_t stacks);

/* The frame of a function of which only the name, and perhaps the object, is known. */
FrameId profile_add_named_frame(Profile *profile, const char *name, const char *object);

/* Starts the next run. The pointer is valid until the run after it starts. */
Run *profile_add_run(Profile *profile);

/* Adds to the latest run, starting the first if need be. `samples` is 0 where not known. */
void profile_add_weight(Profile *profile, StackId stack, double weight, double samples);

/* Adds to a symbol's inclusive cost as the source states it, over all runs. It replaces what
 * the stacks would give, for sources whose stacks are partial or absent. */
void profile_state_inclusive(Profile *profile, SymbolId symbol, double weight);

/* One empty run, with the event, unit, notes and flags of `other`. */
Profile *profile_new_like(const Profile *other);

/* What a run's costs are divided by to be compared: its count of operations, if it has one. */
double run_divisor(const Run *run);

/* Appends the runs of `other`, with their stacks, notes and flags. */
void profile_append(Profile *profile, const Profile *other);

uint32_t profile_symbol_count(const Profile *profile);
uint32_t profile_frame_count(const Profile *profile);
const Symbol *profile_symbol(const Profile *profile, SymbolId id);
const Frame *profile_frame(const Profile *profile, FrameId id);
Run *profile_run(const Profile *profile, uint32_t index);

static inline const Stack *profile_stack(const Profile *profile, StackId id)
{
    return &g_array_index(profile->stacks, Stack, id);
}

/* The symbol `level` frames above a stack's leaf. */
static inline SymbolId profile_stack_symbol(const Profile *profile, const Stack *stack,
                                            uint32_t level)
{
    return g_array_index(profile->frame_symbols, SymbolId, stack->frames[level]);
}
