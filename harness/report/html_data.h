/* The data that the page's script draws. */
#pragma once

#include "analyzers/base/json.h"
#include "harness/report/result.h"

/* One kind of cost, running or waiting, of one side or two. */
typedef struct {
    const Pairing *pairing;       /* of a vector with itself, where there is one side */
    const Comparison *comparison; /* NULL where there is one side */
    ThreadState state;
    uint32_t budget; /* of symbols, and of frames in the flame graph */
} HtmlView;

/* The symbols, the call tree and the runs. */
json_t *html_view_json(const HtmlView *view);

/* The factor that brings one side's costs to the view's unit. */
double html_view_scale(const HtmlView *view, Side side);

/* Excerpts of the source files under `root`, with the new side's cost on each line. */
typedef struct HtmlSources HtmlSources;

/* Borrows both. */
HtmlSources *html_sources_new(const HtmlView *view, const char *root);
void html_sources_free(HtmlSources *sources);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HtmlSources, html_sources_free)

/* The lines around a place and around its function's costliest lines; null without a source. */
json_t *html_sources_excerpt(const HtmlSources *sources, const Place *place, bool inclusive);

/* The plots of cost against N; null for a workload without sizes. */
json_t *html_growth_json(const WorkloadResult *workload);
