/* Measures a workload until the comparator has its answer. */
#pragma once

#include "harness/cli/options.h"
#include "harness/compare/compare.h"
#include "harness/runner/runner.h"

typedef struct {
    Runner *runner;
    const Options *options;
    const Sampling *sampling;
    double alpha;
    bool reference; /* so that the new side can serve as, or be held against, a baseline */
    /* The new side's workload sets the policy. With no base workload, the base is the measurement
     * that the result already holds; with none there, only `max_exponent` is judged. */
    const Workload *workloads[SIDE_COUNT];
    const char *roots[SIDE_COUNT];
    /* Unless NULL, this decides at each look whether to go on; `usual` is what a check would do. */
    bool (*goes_on)(void *context, const Question *question, bool usual);
    void *context;
    GPtrArray **executed; /* NULL, or an array for each side that gets its Subject.executed */

    bool base_failed; /* a result: the error is the base side's */
} Examination;

/* Fills in the result's sides, comparison, verdict, seconds and notes. */
bool examine(Examination *examination, WorkloadResult *result, GError **error);

/* Measures the new side alone, for long enough to make a baseline. */
bool examine_for_baseline(const Examination *examination, WorkloadResult *result, GError **error);

/* Runs the new side only to see that it works. */
bool examine_once(const Examination *examination, WorkloadResult *result, GError **error);

/* The question of whether the result's new side is worse than its base. */
Question question_about(const WorkloadResult *result, const Workload *workload,
                        const Options *options, double alpha);

/* Answers it in the result, with the notes of both sides. */
void answer(const Question *question, WorkloadResult *result);

/* Makes the workload inconclusive, and drops any comparison. */
void give_up(WorkloadResult *result, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Reads a profile, or a folder of them, as one side. */
Measurement *import_measurement(const char *path, const Workload *workload, const Options *options,
                                GError **error);

/* A workload that no file defines, narrowed as the command line says. */
Workload *workload_from_options(const char *name, const char *const *command,
                                const Options *options);
