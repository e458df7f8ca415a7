#include "harness/runner/samplers/perf_events.h"

#include "analyzers/base/error.h"
#include "analyzers/unwind/architecture.h"
#include "harness/runner/clock.h"
#include "harness/runner/procfs.h"
#include "harness/runner/samplers/perf.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PMU_FOLDER "/sys/bus/event_source/devices"
#define FORMAT_LOST (1U << 4) /* PERF_FORMAT_LOST, which headers before Linux 6.0 lack */
#define PROBE_NS (2 * MILLISECOND)

enum {
    PMU_TYPE_SHIFT = 32,
    MOST_RATE_HZ = 50000, /* a timer cannot fire more often than every 10 µs */
};

static const PerfEvent events[] = {
    {"cpu-clock", PERF_TYPE_SOFTWARE, true, PERF_COUNT_SW_CPU_CLOCK, 1e9},
    {EVENT_WALL, PERF_TYPE_SOFTWARE, true, PERF_COUNT_SW_CPU_CLOCK, 1e9},
    {"cycles", PERF_TYPE_HARDWARE, false, PERF_COUNT_HW_CPU_CYCLES, 3e9},
    {"instructions", PERF_TYPE_HARDWARE, false, PERF_COUNT_HW_INSTRUCTIONS, 5e9},
    {"cache-misses", PERF_TYPE_HARDWARE, false, PERF_COUNT_HW_CACHE_MISSES, 1e7},
    {"branch-misses", PERF_TYPE_HARDWARE, false, PERF_COUNT_HW_BRANCH_MISSES, 2e7},
    {"page-faults", PERF_TYPE_SOFTWARE, false, PERF_COUNT_SW_PAGE_FAULTS, 5e4},
};

const PerfEvent *perf_event_find(const char *name, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(events); i++) {
        if (g_str_equal(events[i].name, name))
            return &events[i];
        g_string_append_printf(names, "%s%s", i ? ", " : "", events[i].name);
    }
    (void)FAIL(error, ERROR_INPUT, "there is no event \"%s\"; choose from %s", name, names->str);
    return NULL;
}

struct perf_event_attr perf_event_attributes(const PerfEvent *event, bool kernel_visible)
{
    const Architecture *architecture = architecture_host();
    const uint64_t user_state = architecture ? PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER : 0;
    return (struct perf_event_attr){
        .size = sizeof(struct perf_event_attr),
        .type = event->type,
        .config = event->config,
        .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN |
                       user_state,
        .sample_regs_user = architecture ? architecture->perf_register_mask : 0,
        .read_format = FORMAT_LOST,
        .exclude_kernel = !kernel_visible,
        .exclude_callchain_kernel = !kernel_visible, /* newer kernels refuse the event otherwise */
        .exclude_hv = 1,
        .exclude_callchain_user = architecture != NULL,
        .sample_id_all = 1,
        .mmap = 1,
        .mmap2 = 1,
        .build_id = 1,
        .comm = 1,
        .comm_exec = 1,
        .task = 1,
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC,
    };
}

/* From a list such as "0-3,8". */
static GArray *parse_cpu_list(const char *text)
{
    GArray *cpus = g_array_new(FALSE, FALSE, sizeof(int32_t));
    while (g_ascii_isdigit(*text)) {
        char *end;
        int32_t cpu = (int32_t)strtol(text, &end, 10);
        const int32_t last = *end == '-' ? (int32_t)strtol(end + 1, &end, 10) : cpu;
        for (; cpu <= last; cpu++)
            g_array_append_val(cpus, cpu);
        text = end + (*end == ',');
    }
    return cpus;
}

GArray *perf_online_cpus(void)
{
    char text[4096];
    if (!procfs_read(text, sizeof text, "/sys/devices/system/cpu/online"))
        g_snprintf(text, sizeof text, "0-%ld", sysconf(_SC_NPROCESSORS_ONLN) - 1);
    return parse_cpu_list(text);
}

/* Each kind of core in a hybrid processor has counters of its own. 0 for other processors. */
static uint64_t hybrid_pmu_of(int32_t cpu)
{
    static const char *const kinds[] = {"cpu_core", "cpu_atom", "cpu_lowpower"};
    char text[4096];
    for (size_t kind = 0; kind < G_N_ELEMENTS(kinds); kind++) {
        if (!procfs_read(text, sizeof text, PMU_FOLDER "/%s/cpus", kinds[kind]))
            break;
        g_autoptr(GArray) cpus = parse_cpu_list(text);
        for (guint i = 0; i < cpus->len; i++)
            if (g_array_index(cpus, int32_t, i) == cpu &&
                procfs_read(text, sizeof text, PMU_FOLDER "/%s/type", kinds[kind]))
                return strtoull(text, NULL, 10);
    }
    return 0;
}

int perf_event_open_on(struct perf_event_attr *attributes, int32_t pid, int32_t cpu)
{
    for (;;) {
        struct perf_event_attr for_cpu = *attributes;
        if (for_cpu.type == PERF_TYPE_HARDWARE)
            for_cpu.config |= hybrid_pmu_of(cpu) << PMU_TYPE_SHIFT;
        const long descriptor =
            syscall(SYS_perf_event_open, &for_cpu, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
        if (descriptor >= 0 || errno != EINVAL)
            return (int)descriptor;
        if (attributes->read_format)
            attributes->read_format = 0; /* Linux 6.0 */
        else if (attributes->build_id)
            attributes->build_id = 0; /* Linux 5.12 */
        else
            return -1;
    }
}

PerfReading perf_event_read(int descriptor)
{
    PerfReading reading = {0};
    return read(descriptor, &reading, sizeof reading) > 0 ? reading : (PerfReading){0};
}

static bool is_denial(int number)
{
    return number == EACCES || number == EPERM;
}

bool perf_event_refused(const PerfEvent *event, int number, GError **error)
{
    const int64_t paranoia = procfs_kernel_setting("perf_event_paranoid", 2);
    if (number == EMFILE || number == ENFILE)
        return FAIL(error, ERROR_SYSTEM,
                    "sampling needs more open files than are allowed; raise `ulimit -n`");
    if (number == EACCES && paranoia > 2)
        return FAIL(error, ERROR_UNAVAILABLE,
                    "perf events are not allowed here; to allow them, run: "
                    "sudo sysctl kernel.perf_event_paranoid=2");
    if (is_denial(number) || number == ENOSYS)
        return FAIL(error, ERROR_UNAVAILABLE,
                    "perf events are refused here (%s); to allow them in a container, use: "
                    "docker run --cap-add %s",
                    g_strerror(number), paranoia > 2 ? "SYS_ADMIN" : "PERFMON");
    if (event->type == PERF_TYPE_HARDWARE)
        return FAIL(
            error, ERROR_UNAVAILABLE,
            "this machine cannot sample %s: it has no such hardware counter, as is usual in "
            "a virtual machine; use the default event, cpu-clock",
            event->name);
    return FAIL(error, ERROR_UNAVAILABLE, "this kernel cannot sample %s: %s; try another --sampler",
                event->name, g_strerror(number));
}

/* Some virtual machines open counters that never count. */
static bool is_counting(int descriptor)
{
    for (const uint64_t end = clock_now() + PROBE_NS; clock_now() < end;)
        if (perf_event_read(descriptor).count > 0)
            return true;
    return false;
}

/* Returns 0 where the event works, else an errno. */
static int probe(const PerfEvent *event, bool kernel_visible, Scope scope)
{
    struct perf_event_attr attributes = perf_event_attributes(event, kernel_visible);
    attributes.sample_period = SECOND;
    attributes.sample_stack_user = sizeof(uint64_t);
    const int descriptor =
        perf_event_open_on(&attributes, scope == SCOPE_SYSTEM ? -1 : 0, sched_getcpu());
    if (descriptor < 0)
        return errno;
    const bool dead = event->config == PERF_COUNT_HW_CPU_CYCLES &&
                      event->type == PERF_TYPE_HARDWARE && !is_counting(descriptor);
    close(descriptor);
    return dead ? ENOENT : 0;
}

bool perf_choose(const Workload *workload, const Sampling *wish, Sampling *chosen, GError **error)
{
    const PerfEvent *event = perf_event_find(wish->event ? wish->event : events[0].name, error);
    if (!event)
        return false;
    if (g_str_equal(event->name, EVENT_WALL) && workload->scope == SCOPE_SYSTEM)
        return FAIL(error, ERROR_INPUT,
                    "the event wall follows a command's own threads, not the whole system; "
                    "use the default event, cpu-clock");
    int refusal = probe(event, true, workload->scope);
    chosen->kernel_visible = refusal == 0;
    /* The setting gives EACCES. EPERM is a container's filter, which holds for root too. */
    if (refusal == EACCES && workload->scope == SCOPE_SYSTEM)
        return FAIL(error, ERROR_UNAVAILABLE,
                    "sampling the whole system is not allowed here; run as root, or run: "
                    "sudo sysctl kernel.perf_event_paranoid=0");
    if (is_denial(refusal))
        refusal = probe(event, false, workload->scope);
    if (refusal)
        return perf_event_refused(event, refusal, error);

    /* The period varies, and the kernel throttles as soon as one tick has too many samples. */
    const int64_t allowed = procfs_kernel_setting("perf_event_max_sample_rate", INT32_MAX) * 3 / 4;
    const uint32_t most = (uint32_t)CLAMP(allowed, 1, MOST_RATE_HZ);
    chosen->rate_hz = MIN(wish->rate_hz ? wish->rate_hz : DEFAULT_RATE_HZ, most);
    chosen->event = g_strdup(event->name);
    return true;
}
