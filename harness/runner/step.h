/* Runs one of a workload's commands to its end, and explains a failure. */
#pragma once

#include "harness/runner/loop.h"
#include "harness/runner/runner_state.h"

typedef enum {
    STEP_REQUIRES,
    STEP_BUILD,
    STEP_SETUP,
    STEP_PREPARE,
    STEP_COMMAND,
    STEP_TEARDOWN,
} StepKind;

typedef struct {
    Runner *runner;
    StepKind kind;
    const Workload *workload;
    const char *root;
    const char *const *command;

    Loop *loop;
    int32_t pid;
    bool timed_out;
    Outcome outcome;
} Step;

/* The absolute path of the folder in which it runs, newly allocated. */
char *step_directory(StepKind kind, const Workload *workload, const char *root);

/* Does nothing where the workload has no such command. */
bool step_run(Runner *runner, StepKind kind, const Workload *workload, const char *root,
              GError **error);

/* The same in parts, for a step whose first six fields are set. After step_hold, its process
 * waits before its exec; step_finish lets it go, and step_cancel kills it. Both run the loop until
 * it has ended. */
bool step_hold(Step *step, GError **error);
bool step_finish(Step *step, uint64_t lead_in_ns, GError **error);
void step_cancel(Step *step);

/* Kills it early; for callbacks of the loop. */
void step_abort(Step *step);

/* Fails with ERROR_WORKLOAD: the command, then `what` happened to it, then its last output. */
bool step_fail(const Step *step, const char *what, GError **error);
