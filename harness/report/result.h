/* The outcome of a command that compares, from which every report is made. It owns everything. */
#pragma once

#include "harness/compare/comparison.h"
#include "harness/suite/measurement.h"

typedef enum {
    STATUS_JUDGED,
    STATUS_NEW,     /* new on the branch, so there is nothing to compare with; does not block */
    STATUS_SKIPPED, /* its requirements are not met here; does not block while others are judged */
} WorkloadStatus;

/* What `update` did with the baseline; `message` then says what was stored or kept. */
typedef enum {
    ACTION_NONE,
    ACTION_STORED,
    ACTION_KEPT,
} WorkloadAction;

/* Pointers may be NULL, except `name` and `notes`. */
typedef struct {
    char *name;
    Verdict verdict;
    WorkloadStatus status;
    WorkloadAction action;
    char *message;      /* why it was not judged; lines after the first are a workload's output */
    char *against;      /* what the base is: "main at 1a2b3c4", "the stored baseline" */
    char *next_reason;  /* "Intended?", before `next_command` */
    char *next_command; /* quoted for a shell */
    GPtrArray *notes;   /* char *, besides those of the comparison */
    double seconds;     /* spent measuring; 0 when nothing was run */
    Comparison *comparison;
    Measurement *sides[SIDE_COUNT]; /* the new side may be there without a comparison */
} WorkloadResult;

typedef struct {
    GPtrArray *workloads; /* WorkloadResult * */
    GPtrArray *notes;     /* char * */
    char *root;           /* the project's, for finding source files; never written; may be NULL */
    uint32_t shard;       /* from 1; 0 when the whole suite ran */
    uint32_t shard_count;
    /* Of `bisect`, else NULL: the commits that may be the first bad one, NULL-terminated, and that
     * commit where it was confirmed. */
    char **candidates;
    char *commit;
} Result;

Result *result_new(void);
void result_free(Result *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Result, result_free)

/* Appends an inconclusive workload for the caller to fill in. */
WorkloadResult *result_add_workload(Result *result, const char *name);

/* Adds a sentence to the notes, unless it is there already. */
#define result_note(result, ...) notes_add((result)->notes, __VA_ARGS__)

/* One side's costs of running or of waiting; NULL where it has none. */
const CostVector *workload_result_costs(const WorkloadResult *workload, Side side,
                                        ThreadState state);

/* The pairing that the comparison's PairIds refer to; NULL unless both sides have such costs. */
Pairing *workload_result_pairing(const WorkloadResult *workload, ThreadState state);

/* Which of the two pairings a finding's PairId refers to. */
static inline ThreadState finding_state(const Finding *finding)
{
    return finding->metric == METRIC_WAIT ? STATE_WAITING : STATE_RUNNING;
}

/* What a workload counts as: a new one passes, and a skipped one is inconclusive. */
Verdict workload_result_verdict(const WorkloadResult *workload);

/* A regression wins over an error, and an error over an inconclusive workload. Skipped workloads
 * do not count, and a result with no other is inconclusive, unless it is one shard of several:
 * then the merged result decides. */
Verdict result_verdict(const Result *result);
