#include "analyzers/records/recorder.h"

#include "analyzers/records/kernel_map.h"
#include "analyzers/records/lone_samples.h"
#include "analyzers/records/naming.h"
#include "analyzers/records/site_places.h"
#include "analyzers/records/tasks.h"

enum {
    KERNEL_PID = -1,
    KIB = 1024,
    STACK_SIZE_CLASSES = 129,
    LOOK_AHEAD_AFTER = 1 << 15, /* samples */
};

/* Interned as bytes. */
typedef struct {
    NameId process;
    NameId thread;
    uint16_t state;
    uint16_t truncated;
    SiteId sites[];
} TraceKey;

typedef struct {
    double weight; /* since the last flush */
    double samples;
    StackId stack; /* NO_ID until it is named */
    SiteId leaf;
    bool pending;
} Trace;

struct Recorder {
    Profile *profile;
    Tasks *tasks;
    Sites *sites;
    Naming *naming;
    CodeMap kernel;
    BuildId kernel_id;

    Interner *keys;
    GArray *traces;                           /* Trace, by TraceId */
    GArray *pending;                          /* TraceId: those counted since the last flush */
    uint64_t stack_needs[STACK_SIZE_CLASSES]; /* samples by the KiB that they needed */

    LoneSamples lone;
    uint64_t plain_samples; /* that needed no unwinding */
    SitePlaces *look_ahead; /* while it is at work, binaries cannot be read */

    /* Of the sample in hand. */
    CodeMap *user;
    TraceKey *key;
    uint32_t depth;
    bool met_unmapped;
    Unwound *unwound;
};

Recorder *recorder_new(BinaryStore *store, Profile *profile)
{
    Recorder *recorder = g_new0(Recorder, 1);
    recorder->profile = profile;
    recorder->tasks = tasks_new();
    recorder->sites = sites_new(store);
    recorder->naming = naming_new(recorder->sites, profile);
    code_map_init(&recorder->kernel, KERNEL_PID);
    recorder->keys = interner_new();
    recorder->traces = g_array_new(FALSE, FALSE, sizeof(Trace));
    recorder->pending = g_array_new(FALSE, FALSE, sizeof(TraceId));
    lone_samples_init(&recorder->lone);
    recorder->key = g_malloc(sizeof(TraceKey) + sizeof(SiteId) * 2 * STACK_DEPTH_LIMIT);
    recorder->unwound = g_new(Unwound, 1);
    return recorder;
}

void recorder_free(Recorder *recorder)
{
    if (!recorder)
        return;
    site_places_free(recorder->look_ahead);
    tasks_free(recorder->tasks);
    naming_free(recorder->naming);
    sites_free(recorder->sites);
    code_map_clear(&recorder->kernel);
    interner_free(recorder->keys);
    g_array_unref(recorder->traces);
    g_array_unref(recorder->pending);
    lone_samples_clear(&recorder->lone);
    g_free(recorder->key);
    g_free(recorder->unwound);
    g_free(recorder);
}

void recorder_set_machine(Recorder *recorder, const Architecture *architecture, BuildId kernel)
{
    recorder->sites->architecture = architecture;
    recorder->sites->live = false;
    recorder->kernel_id = kernel;
}

const Architecture *recorder_architecture(const Recorder *recorder)
{
    return recorder->sites->architecture;
}

static void end_look_ahead(Recorder *recorder)
{
    g_clear_pointer(&recorder->look_ahead, site_places_free);
}

/* The first samples of a long recording meet most of the debug info that the rest will need. */
static void note_plain_samples(Recorder *recorder, uint32_t count)
{
    const bool early = recorder->plain_samples < LOOK_AHEAD_AFTER;
    recorder->plain_samples += count;
    if (early && recorder->plain_samples >= LOOK_AHEAD_AFTER && !recorder->sites->live)
        recorder->look_ahead = site_places_rehearse(recorder->sites);
}

static void count_queue(Recorder *recorder)
{
    LoneSamples *lone = &recorder->lone;
    lone_samples_resolve(lone, recorder);
    for (uint32_t i = 0; i < lone->queued; i++)
        __builtin_prefetch(&g_array_index(recorder->traces, Trace, lone->queue[i].trace));
    for (uint32_t i = 0; i < lone->queued; i++)
        recorder_count(recorder, lone->queue[i].trace, lone->queue[i].weight, 1);
    note_plain_samples(recorder, lone->queued);
    lone->queued = 0;
}

static void expect_change(Recorder *recorder)
{
    count_queue(recorder);
    recorder->lone.era++;
}

static Tasks *changing_tasks(Recorder *recorder)
{
    expect_change(recorder);
    return recorder->tasks;
}

static CodeMap *process_map(Recorder *recorder, int32_t pid)
{
    return &tasks_thread(changing_tasks(recorder), pid, pid)->process->map;
}

void recorder_map(Recorder *recorder, int32_t pid, const Mapping *mapping)
{
    if (pid == KERNEL_PID) {
        expect_change(recorder);
        kernel_map_recorded(&recorder->kernel, recorder->sites, recorder->kernel_id, mapping);
    } else if (mapping->executable) {
        Module *module = sites_mapped_module(recorder->sites, pid, mapping);
        code_map_add(process_map(recorder, pid),
                     (Region){{mapping->start, mapping->end, mapping->offset}, module});
    } else {
        code_map_remove(process_map(recorder, pid), mapping->start, mapping->end);
    }
}

void recorder_set_maps(Recorder *recorder, int32_t pid, const char *text)
{
    code_map_assign(process_map(recorder, pid), NULL);
    g_auto(GStrv) lines = g_strsplit_set(text, "\n", -1);
    Mapping mapping;
    for (char **line = lines; *line; line++)
        if (proc_maps_parse_line(*line, &mapping) && mapping.executable)
            recorder_map(recorder, pid, &mapping);
}

void recorder_fork(Recorder *recorder, int32_t parent_pid, int32_t parent_tid, int32_t pid,
                   int32_t tid)
{
    tasks_fork(changing_tasks(recorder), parent_pid, parent_tid, pid, tid);
}

void recorder_exec(Recorder *recorder, int32_t pid, const char *name)
{
    tasks_exec(changing_tasks(recorder), pid, name);
}

void recorder_rename(Recorder *recorder, int32_t pid, int32_t tid, const char *name)
{
    tasks_rename(changing_tasks(recorder), pid, tid, name);
}

void recorder_exit(Recorder *recorder, int32_t pid, int32_t tid)
{
    tasks_exit(changing_tasks(recorder), pid, tid);
}

void recorder_forget_processes(Recorder *recorder)
{
    tasks_forget(changing_tasks(recorder));
}

const char *recorder_thread_name(Recorder *recorder, int32_t tid)
{
    return tasks_name(recorder->tasks, tasks_thread_name(recorder->tasks, tid));
}

const char *recorder_process_name(Recorder *recorder, int32_t pid)
{
    return tasks_name(recorder->tasks, tasks_process_name(recorder->tasks, pid));
}

static void add_chain(Recorder *recorder, CodeMap *map, Chain chain, uint64_t leaf)
{
    SiteId *sites = recorder->key->sites;
    uint32_t depth = recorder->depth;
    Cursor addresses = cursor_over(chain.addresses, chain.depth * sizeof(uint64_t));
    for (uint32_t level = 0; level < MIN(chain.depth, STACK_DEPTH_LIMIT); level++) {
        const uint64_t listed = cursor_u64(&addresses);
        const uint64_t address = depth == 0 && leaf ? leaf : listed - (level > 0);
        const SiteId site = chain.depth > 1 ? sites_find(recorder->sites, map, address)
                                            : sites_locate(recorder->sites, map, address);
        if (site != SITE_UNKNOWN || depth == 0 || sites[depth - 1] != SITE_UNKNOWN)
            sites[depth++] = site;
    }
    recorder->key->truncated |= chain.depth > STACK_DEPTH_LIMIT;
    recorder->depth = depth;
}

static void add_user_chain(Recorder *recorder, const Sample *sample)
{
    add_chain(recorder, recorder->user, sample->user, sample->leaf);
    /* A chain of frame pointers through code that keeps none ends in what is no address. */
    recorder->met_unmapped = recorder->key->sites[recorder->depth - 1] == SITE_UNKNOWN;
    recorder->key->truncated |= recorder->met_unmapped;
    recorder->depth -= recorder->met_unmapped && recorder->depth > 1;
}

static Code *find_code(void *context, uint64_t address)
{
    Recorder *recorder = context;
    return sites_find_code(recorder->sites, recorder->user, address);
}

static void count_stack_need(Recorder *recorder, const StackMemory *memory)
{
    const Unwound *unwound = recorder->unwound;
    const uint64_t bytes = unwound->end == UNWIND_RAN_OUT && memory->full
                               ? 2 * memory->size
                               : MIN(unwound->stack_bytes, memory->size);
    recorder->stack_needs[MIN(bytes / KIB, STACK_SIZE_CLASSES - 1)]++;
}

static void add_unwound(Recorder *recorder, const Sample *sample)
{
    end_look_ahead(recorder);
    const Unwound *unwound = recorder->unwound;
    unwind(recorder->sites->architecture, sample->registers, &sample->memory,
           (CodeFinder){find_code, recorder}, recorder->unwound);
    SiteId *sites = recorder->key->sites;
    const bool is_leaf = recorder->depth == 0;
    for (uint32_t level = 0; level < unwound->depth; level++)
        sites[recorder->depth++] = ((const Site *)unwound->frames[level])->id;
    if (is_leaf && sample->leaf) {
        sites[0] = sites_find(recorder->sites, recorder->user, sample->leaf);
        recorder->depth = MAX(recorder->depth, 1);
    }
    recorder->key->truncated |= unwound->end != UNWIND_WHOLE;
    recorder->met_unmapped = unwound->end == UNWIND_UNMAPPED;
    if (sample->memory.size > 0 && sample->state == STATE_RUNNING)
        count_stack_need(recorder, &sample->memory);
}

TraceId recorder_capture(Recorder *recorder, const Sample *sample)
{
    const Thread *thread = tasks_thread(recorder->tasks, sample->pid, sample->tid);
    TraceKey *key = recorder->key;
    *key = (TraceKey){.process = thread->process->name,
                      .thread = thread->name,
                      .state = (uint16_t)sample->state,
                      .truncated = sample->truncated};
    recorder->user = &thread->process->map;
    recorder->depth = 0;
    recorder->met_unmapped = false;

    if (sample->kernel.depth > 0) {
        if (recorder->kernel.regions->len == 0 && recorder->sites->live)
            kernel_map_running(&recorder->kernel, recorder->sites);
        add_chain(recorder, &recorder->kernel, sample->kernel, sample->leaf);
    }
    if (sample->registers && recorder->sites->architecture)
        add_unwound(recorder, sample);
    else if (sample->user.depth > 0)
        add_user_chain(recorder, sample);
    if (recorder->depth == 0)
        key->sites[recorder->depth++] = SITE_UNKNOWN;

    bool added;
    const TraceId id =
        interner_add(recorder->keys, key, sizeof *key + recorder->depth * sizeof(SiteId), &added);
    if (added) {
        const Trace trace = {.stack = NO_ID, .leaf = key->sites[0]};
        g_array_append_val(recorder->traces, trace);
    }
    return id;
}

inline void recorder_count(Recorder *recorder, TraceId trace, double weight, double samples)
{
    Trace *counts = &g_array_index(recorder->traces, Trace, trace);
    if (G_UNLIKELY(!counts->pending)) {
        g_array_append_vals(recorder->pending, &(TraceId){trace}, 1);
        counts->pending = true;
    }
    counts->weight += weight;
    counts->samples += samples;
}

void recorder_sample(Recorder *recorder, const Sample *sample)
{
    recorder_count(recorder, recorder_capture(recorder, sample), sample->weight, 1);
    note_plain_samples(recorder, !sample->registers);
}

void recorder_sample_address(Recorder *recorder, int32_t pid, int32_t tid, bool in_kernel,
                             uint64_t address, double weight)
{
    LoneSamples *lone = &recorder->lone;
    const LoneThread *place = lone_samples_place(lone, tid, in_kernel);
    if (G_UNLIKELY(place->tid != tid || place->pid != pid || place->era != lone->era)) {
        count_queue(recorder);
        Thread *thread = tasks_thread(recorder->tasks, pid, tid);
        CodeMap *map = in_kernel ? &recorder->kernel : &thread->process->map;
        lone_samples_seat(lone, thread, in_kernel, sites_map_version(recorder->sites, map));
    }
    lone_samples_add(lone, place, address, weight);
    if (lone->queued == LONE_QUEUE_LENGTH)
        count_queue(recorder);
}

bool recorder_met_unmapped_code(const Recorder *recorder)
{
    return recorder->met_unmapped;
}

static const TraceKey *trace_key(const Recorder *recorder, TraceId id, uint32_t *depth)
{
    size_t size;
    const TraceKey *key = interner_get(recorder->keys, id, &size);
    *depth = (uint32_t)((size - sizeof *key) / sizeof(SiteId));
    return key;
}

static void look_up_pending(Recorder *recorder)
{
    for (guint i = 0; i < recorder->pending->len; i++) {
        const TraceId id = g_array_index(recorder->pending, TraceId, i);
        if (g_array_index(recorder->traces, Trace, id).stack != NO_ID)
            continue;
        uint32_t depth;
        const TraceKey *key = trace_key(recorder, id, &depth);
        naming_expect(recorder->naming, key->sites, depth);
    }
    naming_look_up(recorder->naming);
}

static StackId name_trace(Recorder *recorder, TraceId id)
{
    uint32_t depth;
    const TraceKey *key = trace_key(recorder, id, &depth);
    const Origin origin = {.process = tasks_name(recorder->tasks, key->process),
                           .thread = tasks_name(recorder->tasks, key->thread),
                           .state = key->state,
                           .truncated = key->truncated};
    return naming_stack(recorder->naming, origin, key->sites, depth);
}

void recorder_discard(Recorder *recorder)
{
    recorder->lone.queued = 0;
    for (guint i = 0; i < recorder->pending->len; i++) {
        const TraceId id = g_array_index(recorder->pending, TraceId, i);
        Trace *trace = &g_array_index(recorder->traces, Trace, id);
        *trace = (Trace){.stack = trace->stack, .leaf = trace->leaf};
    }
    g_array_set_size(recorder->pending, 0);
}

double recorder_flush(Recorder *recorder)
{
    count_queue(recorder);
    end_look_ahead(recorder);
    look_up_pending(recorder);
    double total = 0;
    for (guint i = 0; i < recorder->pending->len; i++) {
        const TraceId id = g_array_index(recorder->pending, TraceId, i);
        Trace *trace = &g_array_index(recorder->traces, Trace, id);
        if (trace->stack == NO_ID)
            trace->stack = name_trace(recorder, id);
        profile_add_weight(recorder->profile, trace->stack, trace->weight, trace->samples);
        if (profile_stack(recorder->profile, trace->stack)->origin->state == STATE_RUNNING)
            naming_tally(recorder->naming, trace->leaf, trace->weight, trace->samples);
        total += trace->weight;
    }
    recorder_discard(recorder);
    naming_note_problems(recorder->naming);
    return total;
}

const GPtrArray *recorder_code_paths(const Recorder *recorder)
{
    return recorder->sites->code_paths;
}

uint32_t recorder_stack_bytes_needed(const Recorder *recorder, double share)
{
    uint64_t total = 0;
    for (uint32_t size = 0; size < STACK_SIZE_CLASSES; size++)
        total += recorder->stack_needs[size];
    uint32_t size = 0;
    for (uint64_t served = 0; served < total && (double)served < share * (double)total; size++)
        served += recorder->stack_needs[size];
    return size * KIB;
}
