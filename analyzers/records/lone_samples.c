#include "analyzers/records/lone_samples.h"

void lone_samples_init(LoneSamples *lone)
{
    lone->era = 1;
    lone->settings = interner_new();
    address_memo_init(&lone->traces);
}

void lone_samples_clear(LoneSamples *lone)
{
    interner_free(lone->settings);
    address_memo_clear(&lone->traces);
}

void lone_samples_seat(LoneSamples *lone, const Thread *thread, bool in_kernel,
                       uint32_t map_version)
{
    const uint32_t setting[] = {thread->process->name, thread->name, map_version};
    *lone_samples_place(lone, thread->tid, in_kernel) =
        (LoneThread){.pid = thread->process->map.pid,
                     .tid = thread->tid,
                     .in_kernel = in_kernel,
                     .setting = 1 + interner_add(lone->settings, setting, sizeof setting, NULL),
                     .era = lone->era};
}

static TraceId capture(Recorder *recorder, const LoneSample *lone)
{
    Sample sample = {.pid = lone->thread->pid, .tid = lone->thread->tid};
    *(lone->thread->in_kernel ? &sample.kernel : &sample.user) = (Chain){&lone->address, 1};
    return recorder_capture(recorder, &sample);
}

void lone_samples_resolve(LoneSamples *lone, Recorder *recorder)
{
    for (LoneSample *sample = lone->queue; sample < lone->queue + lone->queued; sample++) {
        const uint32_t setting = sample->thread->setting;
        sample->trace = address_memo_find(&lone->traces, sample->address, setting);
        if (G_UNLIKELY(sample->trace == NO_ID)) {
            sample->trace = capture(recorder, sample);
            address_memo_add(&lone->traces, sample->address, setting, sample->trace);
        }
    }
}
