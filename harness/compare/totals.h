/* Tests of the figures of whole runs. */
#pragma once

#include "harness/compare/standing.h"

/* With fewer runs on a side, their spread is not known. */
enum {
    FEWEST_RUNS = 3
};

typedef enum {
    FIGURE_COST,
    FIGURE_WALL,         /* without the time lost to waiting for a CPU */
    FIGURE_WALL_IN_VIEW, /* the running and waiting time of the stacks in view */
    FIGURE_SYSTEM,
    FIGURE_MEMORY,
    FIGURE_REFERENCE,
    FIGURE_SHARED, /* the reference work that neighbours slow down */
} Figure;

/* The two sides of a comparison. `waiting` may be NULL. */
typedef struct {
    const CostVector *running[SIDE_COUNT];
    const CostVector *waiting[SIDE_COUNT];
    Method method;
    bool untrimmed; /* the slowest runs count in full */
} Sides;

/* The means of both sides and their change; unknown where a side lacks the figure. */
Change totals_change(const Sides *sides, Figure figure);

/* The logarithm of new over base. Only for a figure whose change is known. */
Estimate totals_log_ratio(const Sides *sides, Figure figure);
