/* The versions of one baseline, and how each cost went through them. It does no I/O. */
#pragma once

#include "harness/compare/policy.h"
#include "harness/compare/statistics.h"
#include "harness/suite/measurement.h"

typedef struct {
    char *commit;
    char *date;
    char *subject;
    double reference_ns; /* of the reference work; 0 where it does not apply */
    double hidden;       /* what a symbol that the version lacks may have cost */
} Version;

/* One cost in every version. */
typedef struct {
    char *name;    /* NULL for the total */
    guint since;   /* the first version that has the symbol */
    GArray *costs; /* Estimate, from then to the last version that has it */
} Trend;

/* Versions of the same work on the same machine, oldest first. */
typedef struct {
    char *machine;
    char *work_hash;
    char *event;
    char *unit;
    bool exact;
    bool per_operation;
    bool inclusive;
    const char *cause; /* why it does not continue the machine's previous series; or NULL */
    GArray *versions;  /* Version */
    GPtrArray *trends; /* Trend *: the total, then the symbols */
    GHashTable *by_name;
} Series;

/* An empty series for versions like this one. */
Series *series_new(const char *machine, const Measurement *like, bool inclusive);
void series_free(Series *series);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Series, series_free)

/* NULL, or a constant phrase that says why a measurement cannot continue the series. */
const char *series_break(const Series *series, const Measurement *measurement);

void series_add(Series *series, const Measurement *measurement, const char *commit,
                const char *date, const char *subject);

static inline const Version *series_version(const Series *series, guint version)
{
    return &g_array_index(series->versions, Version, version);
}

/* 0 where the version lacks the symbol. */
Estimate trend_cost(const Trend *trend, guint version);

/* A change of one cost between two versions. */
typedef struct {
    const Trend *trend;
    guint from;
    guint to;
} Shift;

/* Appends a Shift to `steps` for each update that surely changed the cost beyond its tolerance, and
 * to `creep` for each stretch between steps over which it grew far beyond that. */
void series_find_shifts(const Series *series, const Trend *trend, const Policy *policy,
                        GArray *steps, GArray *creep);

/* As a fraction; NaN where the cost was 0. */
double shift_change(const Shift *shift);
