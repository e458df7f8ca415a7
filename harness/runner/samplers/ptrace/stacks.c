#include "harness/runner/samplers/ptrace/stacks.h"

#include "harness/runner/clock.h"
#include "harness/runner/procfs.h"

#define MOST_REST_NS (100 * MILLISECOND)

enum {
    REST_PER_READ = 40 /* times as long as the read took */
};

typedef struct {
    uint64_t due_at;
    bool read_in_vain; /* the latest read did not explain an unknown address */
} Maps;

struct Stacks {
    Recorder *recorder;
    GHashTable *maps; /* by pid */
};

Stacks *stacks_new(Recorder *recorder)
{
    Stacks *stacks = g_new(Stacks, 1);
    *stacks = (Stacks){recorder, g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    return stacks;
}

void stacks_free(Stacks *stacks)
{
    g_hash_table_unref(stacks->maps);
    g_free(stacks);
}

static Maps *maps_of(Stacks *stacks, int32_t pid)
{
    Maps *maps = g_hash_table_lookup(stacks->maps, GINT_TO_POINTER(pid));
    if (!maps) {
        maps = g_new0(Maps, 1);
        g_hash_table_insert(stacks->maps, GINT_TO_POINTER(pid), maps);
    }
    return maps;
}

static void read_maps(Stacks *stacks, Maps *maps, int32_t pid, int32_t tid)
{
    const uint64_t cpu_before = clock_read(CLOCK_THREAD_CPUTIME_ID);
    g_autofree char *text = procfs_maps(tid);
    if (text)
        recorder_set_maps(stacks->recorder, pid, text);
    const uint64_t cost_ns = clock_read(CLOCK_THREAD_CPUTIME_ID) - cpu_before;
    *maps = (Maps){.due_at = clock_now() + MIN(REST_PER_READ * cost_ns, MOST_REST_NS)};
}

void stacks_forget(Stacks *stacks, int32_t pid)
{
    g_hash_table_remove(stacks->maps, GINT_TO_POINTER(pid));
}

static size_t read_stack(void *tid, uint64_t address, void *bytes, size_t size)
{
    return procfs_read_memory(*(const int32_t *)tid, address, bytes, size);
}

TraceId stacks_capture(Stacks *stacks, int32_t pid, int32_t tid, const CpuState *state)
{
    Registers registers;
    registers_from_ptrace(&registers, architecture_host(), state, sizeof *state);
    const Sample sample = {.pid = pid,
                           .tid = tid,
                           .registers = &registers,
                           .memory = {.read = read_stack, .context = &tid}};
    /* Known addresses are no proof: a library may have taken the place of another. */
    Maps *maps = maps_of(stacks, pid);
    const bool is_fresh = clock_now() >= maps->due_at;
    if (is_fresh)
        read_maps(stacks, maps, pid, tid);
    TraceId trace = recorder_capture(stacks->recorder, &sample);
    if (recorder_met_unmapped_code(stacks->recorder) && !is_fresh && !maps->read_in_vain) {
        read_maps(stacks, maps, pid, tid);
        trace = recorder_capture(stacks->recorder, &sample);
    }
    maps->read_in_vain |= recorder_met_unmapped_code(stacks->recorder);
    return trace;
}
