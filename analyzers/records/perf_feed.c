#include "analyzers/records/perf_feed.h"

/* More calls than any processor's branch record holds. */
#define BRANCH_LIMIT 128

struct PerfFeed {
    const PerfDecoder *decoder;
    Recorder *recorder;
    PerfObserver observer;
    void *context;
    GArray *selected; /* bool, by event; may be shorter */
    PerfCounts counts;
    uint64_t lost_samples;
    Interner *counter_keys;
    GArray *counter_values; /* uint64_t: what each counter read last */
    Registers registers;
    uint64_t calls[BRANCH_LIMIT];
};

PerfFeed *perf_feed_new(const PerfDecoder *decoder, Recorder *recorder)
{
    PerfFeed *feed = g_new0(PerfFeed, 1);
    feed->decoder = decoder;
    feed->recorder = recorder;
    feed->selected = g_array_new(FALSE, TRUE, sizeof(bool));
    feed->counter_keys = interner_new();
    feed->counter_values = g_array_new(FALSE, TRUE, sizeof(uint64_t));
    return feed;
}

void perf_feed_free(PerfFeed *feed)
{
    if (!feed)
        return;
    g_array_unref(feed->selected);
    interner_free(feed->counter_keys);
    g_array_unref(feed->counter_values);
    g_free(feed);
}

void perf_feed_observe(PerfFeed *feed, PerfObserver observer, void *context)
{
    feed->observer = observer;
    feed->context = context;
}

void perf_feed_select(PerfFeed *feed, uint32_t event)
{
    g_array_set_size(feed->selected, MAX(feed->selected->len, event + 1));
    g_array_index(feed->selected, bool, event) = true;
}

static bool is_selected(const PerfFeed *feed, uint32_t event)
{
    return event < feed->selected->len && g_array_index(feed->selected, bool, event);
}

const PerfDecoder *perf_feed_decoder(const PerfFeed *feed)
{
    return feed->decoder;
}

PerfCounts perf_feed_take_counts(PerfFeed *feed)
{
    PerfCounts counts = feed->counts;
    /* perf ends a recording by restating, as lost samples, what the rings reported as lost. */
    counts.lost = MAX(counts.lost, feed->lost_samples);
    feed->lost_samples = 0;
    feed->counts = (PerfCounts){0};
    return counts;
}

/* How far the selected event's counter moved since the sample before that read it. */
static uint64_t counter_growth(PerfFeed *feed, const PerfRecord *record,
                               const struct perf_event_attr *attributes)
{
    Cursor counters = record->sample.counters;
    PerfCounter counter;
    uint32_t event;
    while (perf_next_counter(&counters, attributes->read_format, &counter)) {
        if (!perf_decoder_find_id(feed->decoder, counter.id, &event) || !is_selected(feed, event))
            continue;
        /* An inherited counter is read for each thread apart. */
        const uint64_t key[] = {counter.id, attributes->inherit ? (uint32_t)record->tid : 0};
        const uint32_t index = interner_add(feed->counter_keys, key, sizeof key, NULL);
        g_array_set_size(feed->counter_values, interner_count(feed->counter_keys));
        uint64_t *last = &g_array_index(feed->counter_values, uint64_t, index);
        const uint64_t growth = counter.value >= *last ? counter.value - *last : counter.value;
        *last = counter.value;
        return growth;
    }
    return 0;
}

/* False for a sample that says nothing of the selected event. */
static bool weigh(PerfFeed *feed, const PerfRecord *record,
                  const struct perf_event_attr *attributes, double *weight)
{
    *weight = (double)record->sample.period;
    if (feed->selected->len == 0)
        return true;
    if (record->sample.counters.left == 0 || !(attributes->read_format & PERF_FORMAT_ID))
        return is_selected(feed, record->event);
    *weight = (double)counter_growth(feed, record, attributes);
    return *weight > 0;
}

/* A marker says whose the addresses after it are. Those of guests and hypervisors are left out. */
static void split_chain(Cursor chain, Chain *part, Sample *sample)
{
    while (chain.left > 0) {
        Cursor rest = chain;
        uint64_t word = 0;
        uint32_t depth = 0;
        while (rest.left > 0 && (word = cursor_u64(&rest)) < (uint64_t)PERF_CONTEXT_MAX)
            depth++;
        if (part && part->depth == 0)
            *part = (Chain){chain.next, depth};
        part = word == (uint64_t)PERF_CONTEXT_KERNEL ? &sample->kernel
               : word == (uint64_t)PERF_CONTEXT_USER ? &sample->user
                                                     : NULL;
        chain = rest;
    }
}

/* The processor's record of the calls that have not returned. */
static Chain chain_of_branches(PerfFeed *feed, Cursor branches)
{
    uint32_t depth = 0;
    for (; branches.left > 0 && depth + 1 < BRANCH_LIMIT; depth++) {
        Cursor branch = cursor_part(&branches, sizeof(struct perf_branch_entry));
        feed->calls[depth + 1] = cursor_u64(&branch) + 1; /* as a return address, past the call */
        if (depth == 0)
            feed->calls[0] = cursor_u64(&branch);
    }
    return (Chain){feed->calls, depth + 1};
}

static void add_user_stack(PerfFeed *feed, const PerfSample *source,
                           const struct perf_event_attr *attributes, Sample *sample)
{
    const Architecture *architecture = recorder_architecture(feed->recorder);
    if (!architecture || source->register_abi != PERF_SAMPLE_REGS_ABI_64) {
        sample->truncated = sample->user.depth == 0;
        return;
    }
    registers_from_perf(&feed->registers, architecture, attributes->sample_regs_user,
                        source->registers);
    sample->registers = &feed->registers;
    sample->memory = (StackMemory){
        .copy = source->stack.next, .size = source->stack.left, .full = source->stack_full};
}

G_GNUC_NO_INLINE static void feed_stack(PerfFeed *feed, const PerfRecord *record, double weight)
{
    const struct perf_event_attr *attributes = record->attributes;
    const PerfSample *source = &record->sample;
    /* Field by field: clearing the whole would take longer than the rest. */
    Sample sample;
    sample.weight = weight;
    sample.pid = record->pid;
    sample.tid = record->tid;
    sample.state = STATE_RUNNING;
    sample.kernel = sample.user = (Chain){0};
    sample.registers = NULL;
    sample.leaf = source->ip;
    sample.truncated = false;

    const unsigned mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
    Chain *own = mode == PERF_RECORD_MISC_KERNEL ? &sample.kernel : &sample.user;
    split_chain(source->chain, own, &sample);
    if (mode != PERF_RECORD_MISC_KERNEL)
        sample.kernel.depth = 0;
    if (source->branches.left > 0 && attributes->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK)
        sample.user = chain_of_branches(feed, source->branches);
    if (source->register_abi != PERF_SAMPLE_REGS_ABI_NONE &&
        attributes->sample_type & PERF_SAMPLE_STACK_USER)
        add_user_stack(feed, source, attributes, &sample);
    if (own->depth == 0)
        *own = (Chain){&source->ip, 1};
    if (mode > PERF_RECORD_MISC_USER) { /* no mapping of ours holds a guest's code */
        sample.user.depth = 0;
        sample.registers = NULL;
    }
    recorder_sample(feed->recorder, &sample);
}

static void feed_sample(PerfFeed *feed, const PerfRecord *record)
{
    const uint64_t stack_fields =
        PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_STACK_USER;
    const unsigned mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
    double weight;
    if (!weigh(feed, record, record->attributes, &weight))
        return;
    if (record->attributes->sample_type & stack_fields || mode > PERF_RECORD_MISC_USER)
        feed_stack(feed, record, weight);
    else
        recorder_sample_address(feed->recorder, record->pid, record->tid,
                                mode == PERF_RECORD_MISC_KERNEL, record->sample.ip, weight);
    feed->counts.samples++;
}

static void feed_mapping(PerfFeed *feed, const PerfRecord *record)
{
    const unsigned mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
    if (mode <= PERF_RECORD_MISC_USER)
        recorder_map(feed->recorder, mode == PERF_RECORD_MISC_KERNEL ? -1 : record->pid,
                     &record->mapping);
}

static void dispatch(PerfFeed *feed, const PerfRecord *record)
{
    Recorder *recorder = feed->recorder;
    switch (record->type) {
    case PERF_RECORD_SAMPLE:
        feed_sample(feed, record);
        break;
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
        feed_mapping(feed, record);
        break;
    case PERF_RECORD_COMM:
        if (record->misc & PERF_RECORD_MISC_COMM_EXEC)
            recorder_exec(recorder, record->pid, record->name);
        else
            recorder_rename(recorder, record->pid, record->tid, record->name);
        break;
    case PERF_RECORD_FORK:
        /* perf makes up such a record for what ran already, and then lists its mappings. */
        if (!(record->misc & PERF_RECORD_MISC_FORK_EXEC))
            recorder_fork(recorder, record->other.pid, record->other.tid, record->pid, record->tid);
        break;
    case PERF_RECORD_EXIT:
        recorder_exit(recorder, record->pid, record->tid);
        break;
    case PERF_RECORD_LOST:
        feed->counts.lost += record->lost;
        break;
    case PERF_RECORD_LOST_SAMPLES:
        feed->lost_samples += record->lost;
        break;
    case PERF_RECORD_THROTTLE:
        feed->counts.throttled++;
        break;
    default:
        break;
    }
}

static inline void take_decoded(PerfFeed *feed, PerfRecord *record, bool sound)
{
    if (!sound)
        feed->counts.malformed++;
    else if (!feed->observer || feed->observer(feed->context, record))
        dispatch(feed, record);
}

void perf_feed_record(PerfFeed *feed, Cursor bytes)
{
    PerfRecord record;
    take_decoded(feed, &record, perf_decode(feed->decoder, bytes, &record));
}

__attribute__((flatten)) uint64_t perf_feed_until(PerfFeed *feed, Cursor *records, uint64_t limit)
{
    PerfRecord record;
    Cursor rest = *records;
    while (rest.left > 0) {
        const size_t size = perf_record_header(rest).size;
        const bool sound = perf_decode(feed->decoder, cursor_over(rest.next, size), &record);
        if (record.time > limit)
            break;
        take_decoded(feed, &record, sound);
        cursor_bytes(&rest, size);
    }
    *records = rest;
    return rest.left > 0 ? record.time : UINT64_MAX;
}
