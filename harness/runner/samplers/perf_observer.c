#include "harness/runner/samplers/perf_observer.h"

#include "analyzers/profile/folding.h"

static bool is_exec(const PerfRecord *record)
{
    return record->type == PERF_RECORD_COMM && record->misc & PERF_RECORD_MISC_COMM_EXEC;
}

static void follow_held_process(Observation *observation, const PerfRecord *record)
{
    if (record->type == PERF_RECORD_SWITCH && !(record->misc & PERF_RECORD_MISC_SWITCH_OUT))
        observation->held_running_since = record->time;
    else if (record->type == PERF_RECORD_SWITCH || is_exec(record))
        observation->held_running_ns +=
            record->time - MIN(record->time, observation->held_running_since);
    if (is_exec(record)) {
        observation->started = true;
        g_strlcpy(observation->program, record->name, sizeof observation->program);
    }
}

static Phase phase_after_switch(const PerfRecord *record)
{
    if (!(record->misc & PERF_RECORD_MISC_SWITCH_OUT))
        return PHASE_RUNNING;
    return record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? PHASE_QUEUED : PHASE_BLOCKED;
}

static void follow_threads(const Observation *observation, const PerfRecord *record)
{
    Phase phase;
    if (record->type == PERF_RECORD_SWITCH)
        phase = phase_after_switch(record);
    else if (record->type == PERF_RECORD_FORK)
        phase = PHASE_QUEUED;
    else if (record->type == PERF_RECORD_EXIT)
        phase = PHASE_GONE;
    else if (is_exec(record))
        phase = PHASE_RUNNING;
    else
        return;
    const Trial *trial = observation->trial;
    const uint64_t turn_ns =
        activity_change(trial->activity, record->pid, record->tid, phase, record->time);
    if (turn_ns)
        ledger_add(observation->ledger, recorder_process_name(trial->recorder, record->pid),
                   recorder_thread_name(trial->recorder, record->tid), (double)turn_ns);
}

static bool matches(char **patterns, const char *name)
{
    for (char **pattern = patterns; pattern && *pattern; pattern++)
        if (name_matches(*pattern, name))
            return true;
    return !patterns;
}

static bool is_wanted_bystander(const Trial *trial, const PerfRecord *record)
{
    for (const int32_t *own = trial->own_pids; *own; own++)
        if (*own == record->pid)
            return false;
    return matches(trial->workload->threads, recorder_thread_name(trial->recorder, record->tid)) &&
           matches(trial->workload->processes, recorder_process_name(trial->recorder, record->pid));
}

static bool admit_sample(Observation *observation, const PerfRecord *record)
{
    const Trial *trial = observation->trial;
    /* The idle task has the id 0, as has any process outside our PID namespace. */
    if (record->pid <= 0 || (!observation->started && record->pid == trial->pid))
        return false;
    if (observation->census) {
        census_name(observation->census, record->pid, record->tid);
        if (trial->workload->scope == SCOPE_SYSTEM && !is_wanted_bystander(trial, record))
            return false;
        census_map(observation->census, record->pid);
    }
    observation->user_samples +=
        (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER;
    return true;
}

static void keep_census(Observation *observation, PerfRecord *record)
{
    if (is_exec(record)) {
        census_saw_exec(observation->census, record->pid);
    } else if (record->type == PERF_RECORD_COMM) {
        g_autofree char *folded = census_fold_name(record->name);
        g_strlcpy(observation->folded_name, folded, sizeof observation->folded_name);
        record->name = observation->folded_name;
    } else if (record->type == PERF_RECORD_FORK) {
        census_name(observation->census, record->other.pid, record->other.tid);
    }
}

bool perf_observe(void *context, PerfRecord *record)
{
    Observation *observation = context;
    const Trial *trial = observation->trial;
    if (record->type == PERF_RECORD_SAMPLE) {
        const bool admitted = admit_sample(observation, record);
        observation->refused_samples += !admitted;
        return admitted;
    }
    if (!observation->started && record->pid == trial->pid)
        follow_held_process(observation, record);
    if (observation->started && trial->workload->scope == SCOPE_PROCESS)
        follow_threads(observation, record);
    if (observation->census)
        keep_census(observation, record);
    return true;
}
