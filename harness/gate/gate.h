/* What the commands that judge share: the walk over a suite, and the delivery of the result. */
#pragma once

#include "harness/gate/examination.h"
#include "harness/suite/git.h"

typedef struct {
    const Options *options;
    Runner *runner;
    Result *result;
    const char *root;
    double alpha;    /* for each workload */
    int64_t started; /* g_get_real_time before the first build */
    void *context;
} Gate;

/* Fills in the result. An error makes this one workload's verdict. */
typedef bool Judge(const Gate *gate, const Workload *workload, WorkloadResult *result,
                   GError **error);

/* An empty result for the project that holds the current folder. */
Result *gate_open(const Options *options, GError **error);

/* Judges the named workloads, or all, within the shard, and delivers the result. */
Verdict gate_judge_suite(Gate *gate, const char *const *names, Judge *judge, GError **error);

/* Chooses the sampling and runs the workload's `build`. */
bool gate_get_ready(const Gate *gate, const Workload *workload, const Sampling *wish,
                    Sampling *sampling, GError **error);

/* An examination of the work tree, to which a base may be added. */
Examination gate_examination(const Gate *gate, const Workload *workload, const Sampling *sampling);

bool gate_check_reports(const Options *options, GError **error);
Verdict gate_deliver(const Result *result, const Options *options, GError **error);

/* Makes a failure the workload's verdict. An interruption ends the command, and is passed on. */
bool record_failure(WorkloadResult *result, const GError *failure, GError **error);
