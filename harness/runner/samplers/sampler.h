/* The interface of samplers. A sampler is a way to measure; it is made of collectors, which watch
 * the same runs side by side. To add either, write its file and list it in table.c. */
#pragma once

#include "analyzers/records/recorder.h"
#include "harness/runner/activity.h"
#include "harness/runner/loop.h"
#include "harness/runner/sampling.h"
#include "harness/runner/supervisor.h"
#include "harness/suite/workload.h"

enum {
    DEFAULT_RATE_HZ = 10000,
    MOST_COLLECTORS = 4,
};

typedef struct Trial Trial;

/* One run, as its collectors see it. It lives from `rewrite` to `account`. */
struct Trial {
    const Workload *workload;
    const char *root;
    Profile *profile;
    Recorder *recorder;      /* fills `profile`; it knows no process when the trial starts */
    const int32_t *own_pids; /* of hotgate and its supervisors, up to a 0 */
    Supervisor *supervisor;  /* of the command */
    uint32_t cpu_count;      /* that the command may use */
    Loop *loop;              /* runs until the command and its descendants are gone */
    Activity *activity;      /* the sampler keeps it up to date: see `catch_up` */
    bool maps_announced;     /* set by a sampler that tells the recorder of every new mapping */

    char **command; /* owned; `rewrite` may replace it */
    int32_t pid;    /* held before its exec during `attach` */
    /* `pid` was running before and is not ours to end. There is then no `command`, and `outcome`
     * has only the two times of day. */
    bool attached;
    uint64_t lead_in_ns; /* `attach` may have the held process spin for this long first */
    Outcome outcome;     /* from `detach` on */

    /* For collectors to call from the loop. */
    void (*catch_up)(Trial *trial); /* brings `recorder` and `activity` up to the present */
    void (*abort)(Trial *trial, GError *error); /* ends the run; takes the error */
};

/* The hooks in the order of their calls. Any but `open` and `close` may be NULL. */
typedef struct {
    /* Once for a measurement, all subjects together. Returns the state, or NULL: with an error to
     * fail, without one to stay out of this measurement. `sampling` outlives the state. */
    void *(*open)(const Sampling *sampling, const Workload *workload, GError **error);
    /* Settings may change only here, so that they are alike within a pair of runs. */
    void (*begin_round)(void *state, uint32_t round);

    bool (*rewrite)(void *state, Trial *trial, GError **error);
    /* Adds what it waits for to the trial's loop. */
    bool (*attach)(void *state, Trial *trial, GError **error);
    /* Passes on what it has collected but not yet told the recorder and the activity. */
    void (*catch_up)(void *state, Trial *trial);
    /* Ends every trial that began, however far it got. Counts all that remains in the recorder. */
    void (*detach)(void *state, Trial *trial);
    /* For a command that failed, with the report of that: what the collector may have had to do
     * with it, or NULL. The caller frees it. */
    char *(*explain)(void *state, const char *report);
    /* Only for a run that succeeded and is kept. `run` is the profile's latest, and holds the
     * outcome's figures and the recorder's weights; both may be amended. */
    bool (*account)(void *state, Trial *trial, Run *run, GError **error);

    void (*close)(void *state);
} Collector;

typedef struct {
    const char *name;
    bool automatic; /* "auto" tries it, in the order of the table */
    bool exact;     /* it counts, so a run needs no warm-up and no reference work */
    /* Fills in all of `chosen` but the sampler's name, or says why it cannot work here. */
    bool (*choose)(const Workload *workload, const Sampling *wish, Sampling *chosen,
                   GError **error);
    const Collector *collectors[MOST_COLLECTORS];
} Sampler;

/* The table, up to an entry with no name. */
const Sampler *sampler_table(void);
const Sampler *sampler_find(const char *name, GError **error);

/* Where "auto" passes over the best sampler, `refusal` is set to the reason; free it. */
bool sampler_choose(const Workload *workload, const Sampling *wish, Sampling *chosen,
                    char **refusal, GError **error);

/* UNIT_NANOSECONDS for a clock, else UNIT_COUNT. */
const char *sampler_unit(const char *event);
