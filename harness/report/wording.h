/* The phrases that all formats share. Every string is newly allocated, and safe as text_safe
 * defines it; a format adds only its own escaping. */
#pragma once

#include "harness/report/outcome.h"
#include "harness/text/figure.h"
#include "harness/text/line.h"

/* The parts of a workload's report. A part that does not apply is "". */
typedef struct {
    Outcome outcome;
    char *name;
    char *total;        /* "41 ms → 163 ms (+298%)" */
    char *effort;       /* "24 runs, 4.1 s" */
    char *against;      /* "against main at 1a2b3c4" */
    char *message;      /* why it was not judged, or what was stored */
    GPtrArray *output;  /* char *: the last lines that a failed workload printed */
    GPtrArray *remarks; /* char *: sentences */
    char *next_reason;  /* "Intended? Run:" */
    char *next_command;
} WorkloadWords;

WorkloadWords wording_workload(const WorkloadResult *workload);
void workload_words_clear(WorkloadWords *words);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WorkloadWords, workload_words_clear)

/* The parts of a finding. A part that does not apply is "". */
typedef struct {
    const char *kind; /* "regression", "improved" or "moved" */
    char *subject;    /* the symbol, or "total", "wall time" or "peak memory" */
    Figure base;
    Figure new_value;
    Figure change;  /* "+6270%" or "new" */
    char *interval; /* "+5400% to +7300%" */
    char *context;  /* "with callees; 74% of the run, was 5%" */
    char *via_lead; /* "98% of the growth comes through" */
} FindingWords;

FindingWords wording_finding(const Comparison *comparison, const Finding *finding);
void finding_words_clear(FindingWords *words);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FindingWords, finding_words_clear)

#define WORDING_INCLUSIVE "with its callees"
#define WORDING_TOUCHED "changed in this diff"

/* "rbtree.c:88", or "" where the file is not known. */
char *wording_location(const Place *place);

/* The findings, borrowed, of one kind. Empty without a comparison. */
GPtrArray *wording_findings(const WorkloadResult *workload, FindingKind kind);

/* The callers to show, as const Place *: the nearest few and those that the diff touched. NULL
 * stands for callers that are left out. */
GPtrArray *wording_via(const Finding *finding);
