/* The perf sampler's collector: the events of each run, and their settings from round to round. */
#include "harness/runner/samplers/perf.h"

#include "analyzers/base/error.h"
#include "analyzers/records/perf_rings.h"
#include "harness/runner/clock.h"
#include "harness/runner/procfs.h"
#include "harness/runner/samplers/perf_buffers.h"
#include "harness/runner/samplers/perf_observer.h"
#include "harness/runner/samplers/weights.h"

#include <errno.h>
#include <math.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* However few samples come, files must be opened before they go, and threads asked while they last.
 */
#define VISIT_INTERVAL_NS (20 * MILLISECOND)
#define MOST_LEAD_IN_NS (10 * MILLISECOND)
#define PERIOD_SPREAD 0.2 /* more would make the cost of sampling differ between runs */
#define GOLDEN_RATIO 1.6180339887498949
#define WHOLE_STACK_SHARE 0.998
#define HEAVY_LOSS_SHARE 0.02

enum {
    LEAST_STACK_BYTES = 8 << 10,
    MOST_STACK_BYTES = 63 << 10,
    FIRST_SAMPLES_PER_RING = 64,
    LEAST_SAMPLES_PER_RING = 32,
};

/* What the runs of a round showed, for the next round's settings. */
typedef struct {
    uint32_t stack_bytes_needed;
    double samples;
    double lost;
    double count;
    double cpu_ns;
} Experience;

typedef struct {
    const PerfEvent *event;
    const Sampling *sampling;
    PerfBuffers *buffers;
    struct perf_event_attr attributes;
    uint32_t most_stack_bytes;
    double events_per_second;
    uint64_t lead_in_ns;
    Experience experience;

    /* Of the current trial. */
    GArray *descriptors; /* int */
    PerfDecoder *decoder;
    PerfFeed *feed;
    PerfRings *rings;
    Observation observation;
    PerfCounts counts;
    double count; /* of the event, from the exec on */
} Perf;

static uint32_t fit_stack(size_t bytes, uint32_t most)
{
    return (uint32_t)MIN(MAX(bytes, LEAST_STACK_BYTES), most) & ~UINT32_C(1023);
}

static void *perf_open(const Sampling *sampling, const Workload *workload, GError **error)
{
    const PerfEvent *event = perf_event_find(sampling->event, error);
    PerfBuffers *buffers = event ? perf_buffers_new(error) : NULL;
    if (!buffers)
        return NULL;
    Perf *perf = g_new(Perf, 1);
    *perf = (Perf){
        .event = event,
        .sampling = sampling,
        .buffers = buffers,
        .attributes = perf_event_attributes(event, sampling->kernel_visible),
        .most_stack_bytes = fit_stack(buffers->bytes / LEAST_SAMPLES_PER_RING, MOST_STACK_BYTES),
        .events_per_second = event->usual_per_second,
        .descriptors = g_array_new(FALSE, FALSE, sizeof(int)),
    };
    perf->attributes.sample_stack_user =
        fit_stack(MAX(buffers->bytes / FIRST_SAMPLES_PER_RING, 2 * LEAST_STACK_BYTES),
                  perf->most_stack_bytes);
    perf->attributes.inherit = perf->attributes.context_switch = workload->scope == SCOPE_PROCESS;
    perf->attributes.exclude_idle = workload->scope == SCOPE_SYSTEM && event->is_clock;
    return perf;
}

static void perf_close(void *state)
{
    Perf *perf = state;
    ledger_free(perf->observation.ledger);
    perf_buffers_free(perf->buffers);
    g_array_unref(perf->descriptors);
    g_free(perf);
}

/* A record takes the full size of the stack copy, so smaller copies let a ring last longer. */
static void adapt_stack_copies(Perf *perf)
{
    const Experience *past = &perf->experience;
    if (!past->stack_bytes_needed)
        return;
    uint32_t most = perf->most_stack_bytes;
    if (past->lost > HEAVY_LOSS_SHARE * past->samples)
        most = fit_stack(perf->attributes.sample_stack_user * 3 / 4, most);
    /* Each round meets stacks that the ones before did not. */
    perf->attributes.sample_stack_user = fit_stack((size_t)past->stack_bytes_needed * 3 / 2, most);
}

static void perf_begin_round(void *state, uint32_t round)
{
    Perf *perf = state;
    adapt_stack_copies(perf);
    if (!perf->event->is_clock && perf->experience.cpu_ns > 0)
        perf->events_per_second = perf->experience.count / perf->experience.cpu_ns * 1e9;
    perf->experience = (Experience){0};

    /* Multiples of the golden ratio cover the range evenly after any number of rounds. */
    const double variation = PERIOD_SPREAD * (fmod(0.5 + round * GOLDEN_RATIO, 1) - 0.5);
    const double period = perf->events_per_second / perf->sampling->rate_hz * (1 + variation);
    perf->attributes.sample_period = (uint64_t)MAX(period, 1);
    /* A clock that starts a random part of a period early gives each moment the same chance. */
    perf->lead_in_ns = (uint64_t)g_random_double_range(0, MIN(period, (double)MOST_LEAD_IN_NS));
}

/* Opens the event on every CPU. Returns 0 or an errno. */
static int open_events(Perf *perf, int32_t tid)
{
    for (uint32_t i = 0; i < perf->buffers->count; i++) {
        const PerfBuffer *buffer = &perf->buffers->each[i];
        const int descriptor = perf_event_open_on(&perf->attributes, tid, buffer->cpu);
        if (descriptor < 0)
            return errno;
        g_array_append_val(perf->descriptors, descriptor);
        if (ioctl(descriptor, PERF_EVENT_IOC_SET_OUTPUT, buffer->descriptor) != 0)
            return errno;
    }
    return 0;
}

static bool open_for_running_process(Perf *perf, Trial *trial, GError **error)
{
    g_autoptr(GArray) tids = procfs_ids("/proc/%d/task", trial->pid);
    for (guint i = 0; i < tids->len; i++) {
        const int32_t tid = g_array_index(tids, int32_t, i);
        census_name(perf->observation.census, trial->pid, tid);
        activity_change(trial->activity, trial->pid, tid,
                        procfs_state(tid) == 'R' ? PHASE_RUNNING : PHASE_BLOCKED, clock_now());
        activity_set_queued(trial->activity, tid, procfs_queued_ns(tid));
    }
    g_strlcpy(perf->observation.program, recorder_process_name(trial->recorder, trial->pid),
              sizeof perf->observation.program);
    for (guint i = 0; i < tids->len; i++) {
        const int refusal = open_events(perf, g_array_index(tids, int32_t, i));
        if (refusal == EACCES || refusal == EPERM)
            return FAIL(error, ERROR_SYSTEM,
                        "not allowed to sample process %d; run as its owner or as root",
                        trial->pid);
        if (refusal && refusal != ESRCH)
            return perf_event_refused(perf->event, refusal, error);
    }
    census_map(perf->observation.census, trial->pid);
    return perf->descriptors->len > 0 ||
           FAIL(error, ERROR_INPUT, "there is no running process %d; check the id", trial->pid);
}

static bool open_for_held_process(Perf *perf, Trial *trial, GError **error)
{
    const bool whole_system = trial->workload->scope == SCOPE_SYSTEM;
    if (!whole_system && perf->event->is_clock)
        trial->lead_in_ns = perf->lead_in_ns;
    else if (!whole_system)
        perf->attributes.disabled = perf->attributes.enable_on_exec = 1;
    const int refusal = open_events(perf, whole_system ? -1 : trial->pid);
    perf->observation.held_running_since = clock_now();
    return !refusal || perf_event_refused(perf->event, refusal, error);
}

static void drain(void *state)
{
    perf_rings_drain(((Perf *)state)->rings);
}

static void visit(void *state)
{
    Perf *perf = state;
    drain(perf);
    activity_poll(perf->observation.trial->activity);
}

static bool perf_attach(void *state, Trial *trial, GError **error)
{
    Perf *perf = state;
    ledger_free(perf->observation.ledger);
    perf->observation =
        (Observation){.trial = trial, .ledger = ledger_new(), .started = trial->attached};
    if (trial->attached || trial->workload->scope == SCOPE_SYSTEM)
        perf->observation.census = census_new(trial->recorder);

    trial->maps_announced = true;
    perf->decoder = perf_decoder_new();
    perf_decoder_add_event(perf->decoder, &perf->attributes);
    perf->feed = perf_feed_new(perf->decoder, trial->recorder);
    perf_feed_observe(perf->feed, perf_observe, &perf->observation);
    perf->rings = perf_rings_new(perf->feed);
    for (uint32_t i = 0; i < perf->buffers->count; i++) {
        perf_rings_add(perf->rings, perf->buffers->each[i].mapping);
        loop_watch(trial->loop, perf->buffers->each[i].descriptor, drain, perf);
    }
    loop_every(trial->loop, VISIT_INTERVAL_NS, visit, perf);
    return trial->attached ? open_for_running_process(perf, trial, error)
                           : open_for_held_process(perf, trial, error);
}

static void perf_catch_up(void *state, Trial *trial G_GNUC_UNUSED)
{
    drain(state);
}

static PerfReading close_events(Perf *perf)
{
    PerfReading sum = {0};
    for (guint i = 0; i < perf->descriptors->len; i++) {
        const int descriptor = g_array_index(perf->descriptors, int, i);
        const PerfReading reading = perf_event_read(descriptor);
        sum.count += reading.count;
        sum.lost += reading.lost;
        close(descriptor);
    }
    g_array_set_size(perf->descriptors, 0);
    return sum;
}

static void perf_detach(void *state, Trial *trial)
{
    Perf *perf = state;
    if (!perf->rings)
        return;
    const PerfReading reading = close_events(perf);
    drain(perf);
    perf->counts = perf_feed_take_counts(perf->feed);
    /* A ring reports a loss only with its next record, which may be in the next run. */
    if (perf->attributes.read_format)
        perf->counts.lost = reading.lost;
    /* Of the whole system's lost samples, only the usual part would have been kept. */
    const uint64_t refused = perf->observation.refused_samples;
    if (refused > 0)
        perf->counts.lost -= perf->counts.lost * refused / (refused + perf->counts.samples);
    perf->count = (double)reading.count;
    if (perf->event->is_clock)
        perf->count = MAX(0, perf->count - (double)perf->observation.held_running_ns);

    Experience *past = &perf->experience;
    const uint32_t needed = recorder_stack_bytes_needed(trial->recorder, WHOLE_STACK_SHARE);
    past->stack_bytes_needed = MAX(past->stack_bytes_needed, needed);
    past->samples += (double)perf->counts.samples;
    past->lost += (double)perf->counts.lost;
    past->count += perf->count;
    past->cpu_ns += (double)(trial->outcome.user_ns + trial->outcome.system_ns);

    g_clear_pointer(&perf->rings, perf_rings_free);
    g_clear_pointer(&perf->feed, perf_feed_free);
    g_clear_pointer(&perf->decoder, perf_decoder_free);
    g_clear_pointer(&perf->observation.census, census_free);
}

/* The kernel adds a child's time to its parent's only if the parent waits for it, and we cannot
 * wait for an attached process. The clock then stands in, though it includes stolen time. */
static void complete_cpu_time(const Perf *perf, const Trial *trial, Run *run)
{
    const double period = (double)perf->attributes.sample_period;
    const double ticked = (double)perf->counts.samples * period;
    const double accounted = run->user_ns + run->system_ns;
    if (!trial->attached && ticked < 1.25 * accounted + 10 * period)
        return;
    const double all = MAX(perf->count, accounted);
    run->user_ns = MIN(all, (double)perf->observation.user_samples * period);
    run->system_ns = all - run->user_ns;
}

static WeightSplit split_cpu_time(const Perf *perf, const Trial *trial, const Run *run)
{
    const double period = (double)perf->attributes.sample_period;
    return weights_split(&(ClockTotals){
        .accounted = run->user_ns + run->system_ns,
        .covered = perf->count,
        .ticked = (double)(perf->counts.samples + perf->counts.lost) * period,
        .unfinished = activity_unfinished_ns(trial->activity, period),
        .kernel_visible = perf->sampling->kernel_visible,
    });
}

static void note_gaps(Profile *profile, const Run *run)
{
    /* A few are only counted: they are no reason to change anything. */
    if (run->lost > run->samples / 10)
        profile_note(profile, "The kernel dropped samples before they could be read; a lower "
                              "--rate or a higher `ulimit -l` avoids that.");
    if (run->throttled > run->samples / 100)
        profile_note(profile, "The kernel throttled sampling; a lower --rate avoids that.");
}

static bool perf_account(void *state, Trial *trial, Run *run, GError **error G_GNUC_UNUSED)
{
    const Perf *perf = state;
    run->lost = (double)perf->counts.lost;
    run->throttled = (double)perf->counts.throttled;
    note_gaps(trial->profile, run);
    /* No total covers just the threads that were picked from the whole system. */
    if (trial->workload->scope == SCOPE_SYSTEM)
        return true;

    WeightSplit split = {.sampled = perf->count};
    if (perf->event->is_clock) {
        complete_cpu_time(perf, trial, run);
        split = split_cpu_time(perf, trial, run);
        if (trial->workload->focus && !perf->sampling->kernel_visible)
            profile_note(trial->profile,
                         "The kernel is hidden, so the focus leaves out all system time; to count "
                         "it, use --sampler ptrace, or run: sudo sysctl "
                         "kernel.perf_event_paranoid=1");
    }
    weights_settle(trial->profile, split, perf->observation.ledger, perf->observation.program);
    if (!trial->attached) {
        const double late = MIN((double)trial->outcome.noticed_late_ns, run->wall_ns);
        activity_set_queued(trial->activity, trial->pid, trial->outcome.queued_ns);
        run->queued_ns = late + activity_lost_ns(trial->activity, run->wall_ns - late,
                                                 run->user_ns + run->system_ns);
    }
    return true;
}

const Collector perf_collector = {
    .open = perf_open,
    .begin_round = perf_begin_round,
    .attach = perf_attach,
    .catch_up = perf_catch_up,
    .detach = perf_detach,
    .account = perf_account,
    .close = perf_close,
};
