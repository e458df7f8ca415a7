/* The comparator: two measurements in, a verdict with its findings out. It does no I/O. */
#pragma once

#include "harness/compare/standing.h"
#include "harness/suite/measurement.h"

/* The chance of a false alarm in one invocation, over all workloads, symbols and looks. */
#define FALSE_ALARM_RATE 0.01

typedef struct {
    const Measurement *base; /* NULL to judge only the rules that need none */
    const Measurement *new_side;
    Policy policy;
    double alpha; /* the part of FALSE_ALARM_RATE that this comparison may spend */
    bool paired;  /* run i of one side was made beside run i of the other */
    /* Only some functions, or only some processes or threads, count. The process's wall time and
     * peak memory then hold more than what is judged. */
    bool focused;
    bool narrowed;
    bool whole_system;
    double unspent; /* how many times as long again the check would have gone on, given cause */
    bool interim;   /* only the verdict and the regressions are wanted */
} Question;

/* What more runs could still change. */
typedef struct {
    Standing standing;
    bool more_to_name;     /* there is growth that no finding about a symbol explains yet */
    bool may_be_a_blow_up; /* a regression may prove to be a rise of an exponent */
} Outlook;

/* `outlook` may be NULL. */
Comparison *compare(const Question *question, Outlook *outlook);
