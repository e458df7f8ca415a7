#include "harness/doctor/checkup.h"

#include "analyzers/base/error.h"
#include "harness/runner/clock.h"
#include "harness/runner/procfs.h"
#include "harness/runner/reference.h"
#include "harness/runner/runner_state.h"
#include "harness/runner/samplers/perf_buffers.h"
#include "harness/runner/samplers/sampler.h"
#include "harness/text/figure.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <sys/resource.h>
#include <unistd.h>

#define NOISE_NS SECOND
#define QUIET_NOISE 0.05
#define QUIET_CONTENTION 0.1
#define QUARTILES_PER_DEVIATION 1.349 /* how far apart they are in a normal distribution */
#define GOVERNOR "/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor"

enum {
    LEAST_NOISE_RUNS = 9,
    AMPLE_RING_BYTES = 2 << 20, /* holds 32 samples of the deepest stacks */
    TRIAL_TIMEOUT_SECONDS = 20,
};

static const char *const BUSY_COMMAND[] = {
    "sh", "-c", "i=0; while [ $i -lt 5000 ]; do i=$((i + 1)); done", NULL};
static const char *const BRIEF_COMMAND[] = {"true", NULL};

static void diagnosis_free(void *data)
{
    Diagnosis *diagnosis = data;
    g_free(diagnosis->name);
    g_free(diagnosis->detail);
    g_free(diagnosis->remedy);
    g_free(diagnosis);
}

void checkup_free(Checkup *checkup)
{
    if (!checkup)
        return;
    g_ptr_array_unref(checkup->diagnoses);
    g_free(checkup->sampler);
    g_free(checkup);
}

static void add(Checkup *checkup, const char *name, bool ok, const char *detail, const char *remedy)
{
    Diagnosis *diagnosis = g_new(Diagnosis, 1);
    *diagnosis = (Diagnosis){g_strdup(name), ok, g_strdup(detail), ok ? NULL : g_strdup(remedy)};
    g_ptr_array_add(checkup->diagnoses, diagnosis);
}

/* A sampler's refusal reads "CAUSE; to allow them, run: COMMAND" where a command would help. */
static void add_refusal(Checkup *checkup, const char *name, const GError *refusal)
{
    g_auto(GStrv) parts =
        g_regex_split_simple("; [^;]*\\b(?:run|use): ", refusal->message, G_REGEX_RAW, 0);
    add(checkup, name, false, parts[0], parts[1]);
}

static bool stop(void *context G_GNUC_UNUSED, const Progress *progress G_GNUC_UNUSED)
{
    return false;
}

/* A sampler may open and still deliver nothing, so it has to profile a real command. */
static bool try_sampling(Runner *runner, const Sampler *sampler, const char *event,
                         Sampling *chosen, GError **error)
{
    g_autoptr(Workload) workload =
        workload_new("doctor", sampler->exact ? BRIEF_COMMAND : BUSY_COMMAND);
    workload->timeout_seconds = TRIAL_TIMEOUT_SECONDS;
    const Sampling wish = {.sampler = (char *)sampler->name, .event = (char *)event};
    if (!runner_choose_sampling(runner, workload, &wish, chosen, error))
        return false;
    Subject subject = {.workload = workload, .root = "/"};
    const Plan plan = {.label = sampler->name,
                       .subjects = &subject,
                       .subject_count = 1,
                       .sampling = chosen,
                       .wants_more = stop};
    const bool measured = runner_measure(runner, &plan, error);
    g_autoptr(Profile) profile = subject.profile;
    g_clear_pointer(&subject.executed, g_ptr_array_unref);
    return measured && (profile->exact || profile_run(profile, 0)->samples > 0 ||
                        FAIL(error, ERROR_UNAVAILABLE, "it starts, but no sample arrives"));
}

/* Leaves in `best` the settings that "auto" comes to. */
static void examine_samplers(Checkup *checkup, Runner *runner, Sampling *best)
{
    for (const Sampler *sampler = sampler_table(); sampler->name; sampler++) {
        g_autofree char *name = g_strconcat(sampler->name, " sampler", NULL);
        g_auto(Sampling) chosen = {0};
        g_autoptr(GError) refusal = NULL;
        if (!try_sampling(runner, sampler, NULL, &chosen, &refusal)) {
            add_refusal(checkup, name, refusal);
            continue;
        }
        g_autofree char *detail =
            sampler->exact ? g_strdup_printf("counts %s", chosen.event)
                           : g_strdup_printf("samples %s at %u Hz", chosen.event, chosen.rate_hz);
        add(checkup, name, true, detail, NULL);
        if (sampler->automatic && !best->sampler) {
            *best = chosen;
            chosen = (Sampling){0};
        }
    }
    checkup->sampler = g_strdup(best->sampler);
}

static void examine_kernel(Checkup *checkup, Runner *runner, bool visible)
{
    if (!visible) {
        /* Where the setting allows it, something else refuses, such as a container's filter. */
        const bool paranoid = procfs_kernel_setting("perf_event_paranoid", 2) > 1 && geteuid() != 0;
        add(checkup, "kernel", false, "hidden: its time counts, but as one line",
            paranoid ? "sudo sysctl kernel.perf_event_paranoid=1"
                     : "docker run --cap-add SYS_ADMIN --cap-add SYSLOG");
        return;
    }
    const bool named = !binary_problem(binary_store_kernel(runner->binaries, (BuildId){0}));
    add(checkup, "kernel", named,
        named ? "visible, with names" : "visible, but its addresses are hidden, so it has no names",
        "sudo sysctl kernel.kptr_restrict=0 kernel.perf_event_paranoid=1");
}

static void examine_system_scope(Checkup *checkup, Runner *runner)
{
    g_autoptr(Workload) workload = workload_new("doctor", BRIEF_COMMAND);
    workload->scope = SCOPE_SYSTEM;
    g_auto(Sampling) chosen = {0};
    g_autoptr(GError) refusal = NULL;
    const Sampling wish = {.sampler = (char *)"perf"};
    if (runner_choose_sampling(runner, workload, &wish, &chosen, &refusal))
        add(checkup, "whole system", true, "every CPU can be sampled", NULL);
    else
        add_refusal(checkup, "whole system", refusal);
}

static void examine_counters(Checkup *checkup, Runner *runner)
{
    g_auto(Sampling) chosen = {0};
    g_autoptr(GError) refusal = NULL;
    if (try_sampling(runner, sampler_find("perf", NULL), "cycles", &chosen, &refusal))
        add(checkup, "hardware counters", true, "cycles can be sampled", NULL);
    else
        add_refusal(checkup, "hardware counters", refusal);
}

static void examine_locked_memory(Checkup *checkup)
{
    g_autoptr(PerfBuffers) buffers = perf_buffers_new(NULL);
    struct rlimit limit = {0};
    getrlimit(RLIMIT_MEMLOCK, &limit);
    g_autoptr(GString) detail = g_string_new(NULL);
    g_string_printf(detail, "the limit is %s",
                    limit.rlim_cur == RLIM_INFINITY
                        ? "infinite"
                        : figure_cost((double)limit.rlim_cur, UNIT_BYTES).text);
    if (buffers)
        g_string_append_printf(detail, "; each CPU gets a ring of %s",
                               figure_cost((double)buffers->bytes, UNIT_BYTES).text);
    /* With very many CPUs, it is not the limit that keeps rings small. */
    const rlim_t ample = (rlim_t)AMPLE_RING_BYTES * (rlim_t)sysconf(_SC_NPROCESSORS_ONLN);
    const bool ok = limit.rlim_cur >= ample || (buffers && buffers->bytes >= AMPLE_RING_BYTES);
    if (!ok)
        g_string_append(detail, ", so perf may drop samples and cut deep stacks");
    add(checkup, "locked memory", ok, detail->str,
        limit.rlim_max >= ample ? "ulimit -l hard" : "sudo prlimit --pid $$ --memlock=unlimited");
}

static void examine_libc(Checkup *checkup)
{
    Dl_info libc = {0};
    if (!dladdr(gnu_get_libc_version(), &libc))
        return;
    g_autoptr(BinaryStore) store = binary_store_new(true, NULL);
    const bool named =
        !binary_problem(binary_store_file(store, &(BinaryRef){.path = libc.dli_fname}));
    add(checkup, "libc debug info", named,
        named ? "installed" : "missing: memcpy and the insides of malloc have no names",
        g_file_test("/usr/bin/dnf", G_FILE_TEST_EXISTS) ? "sudo dnf debuginfo-install glibc"
                                                        : "sudo apt-get install libc6-dbg");
}

static int by_value(const void *left, const void *right)
{
    const double one = *(const double *)left;
    const double other = *(const double *)right;
    return (one > other) - (one < other);
}

static void measure_noise(Checkup *checkup)
{
    g_autoptr(Reference) reference = reference_new();
    g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(double));
    const uint64_t start = clock_now();
    const uint64_t cpu_start = clock_read(CLOCK_THREAD_CPUTIME_ID);
    while (times->len < LEAST_NOISE_RUNS || clock_now() - start < NOISE_NS) {
        const ReferenceTimes parts = reference_measure(reference);
        const double time = parts.speed_ns + parts.shared_ns;
        g_array_append_val(times, time);
    }
    const double cpu_ns = (double)(clock_read(CLOCK_THREAD_CPUTIME_ID) - cpu_start);
    checkup->contention = MAX(0, 1 - cpu_ns / (double)(clock_now() - start));
    g_array_sort(times, by_value);
    const double *sorted = &g_array_index(times, double, 0);
    checkup->noise = (sorted[times->len * 3 / 4] - sorted[times->len / 4]) /
                     QUARTILES_PER_DEVIATION / sorted[times->len / 2];
}

static void examine_noise(Checkup *checkup)
{
    measure_noise(checkup);
    g_autofree char *detail = g_strdup_printf(
        "the CPU time of fixed work varies by %s; it lost %s of its time to other processes",
        figure_share(checkup->noise).text, figure_share(checkup->contention).text);
    char governor[64];
    const bool scales = procfs_read(governor, sizeof governor, GOVERNOR) &&
                        !g_str_has_prefix(governor, "performance");
    add(checkup, "noise", checkup->noise <= QUIET_NOISE && checkup->contention <= QUIET_CONTENTION,
        detail,
        scales && checkup->contention <= QUIET_CONTENTION
            ? "sudo cpupower frequency-set --governor performance"
            : "hotgate check --against REF --time 30");
}

Checkup *checkup_make(Runner *runner, GError **error)
{
    g_autoptr(Checkup) checkup = g_new0(Checkup, 1);
    checkup->diagnoses = g_ptr_array_new_with_free_func(diagnosis_free);
    g_auto(Sampling) best = {0};
    examine_samplers(checkup, runner, &best);
    if (g_strcmp0(best.sampler, "perf") == 0) {
        examine_kernel(checkup, runner, best.kernel_visible);
        examine_system_scope(checkup, runner);
        examine_counters(checkup, runner);
    } else {
        /* Their own remedies would not help while perf is refused. */
        static const char *const names[] = {"kernel", "whole system", "hardware counters"};
        for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
            add(checkup, names[i], false, "needs the perf sampler", NULL);
    }
    examine_locked_memory(checkup);
    examine_libc(checkup);
    if (!runner_may_continue(runner, error))
        return NULL;
    examine_noise(checkup);
    return g_steal_pointer(&checkup);
}
