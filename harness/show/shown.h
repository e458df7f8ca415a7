/* What `show` has read and picked out, from which each of its formats is written. */
#pragma once

#include "harness/cli/options.h"
#include "harness/show/tally.h"

typedef struct {
    const Options *options;
    const char *title; /* the file's name */
    const Profile *profile;
    CostView view;
    CostVector *costs;
    GArray *symbols;   /* SymbolId: all, or those that --symbol names; costliest first */
    FrameId *hottest;  /* by SymbolId */
    Grouping grouping; /* where options->by is set */
} Shown;

/* Borrows `options` and `profile`. Fails where the options pick out nothing. */
Shown *shown_new(const Options *options, const Profile *profile, GError **error);
void shown_free(Shown *shown);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Shown, shown_free)

/* A cost in percent of the total. */
double shown_share(const Shown *shown, double cost);

/* A symbol's hottest "file:line", else its file, else NULL. Free it with g_free. */
char *shown_location(const Shown *shown, SymbolId symbol);

/* The percentage of the sampled cost whose stacks are not known to be cut short. NaN where the
 * profile has no recorded stacks. */
double shown_whole_stacks(const Shown *shown);

/* `spaces` is as formats_read_any gives it. */
void show_json(GString *out, const Shown *shown, const GPtrArray *spaces);
