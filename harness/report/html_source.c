#include "harness/report/html_data.h"
#include "harness/suite/source_path.h"
#include "harness/text/line.h"

#include <sys/stat.h>

enum {
    CONTEXT_LINES = 4,
    COSTLY_LINES = 3, /* shown besides the place's own */
    LONGEST_LINE = 240,
    LARGEST_FILE = 64 * 1024 * 1024,
};

/* A line that costs less of its function than this gets no excerpt of its own. */
static const double NOTABLE_SHARE = 0.1;

typedef struct {
    double self;
    double inclusive;
} FrameCost;

struct HtmlSources {
    const char *root;
    const Profile *table;
    FrameCost *frames; /* by FrameId */
};

typedef struct {
    uint32_t line;
    double cost;
} LineCost;

HtmlSources *html_sources_new(const HtmlView *view, const char *root)
{
    const Profile *table = view->pairing->costs[SIDE_NEW]->table;
    const double scale = html_view_scale(view, SIDE_NEW);
    HtmlSources *sources = g_new(HtmlSources, 1);
    *sources = (HtmlSources){root, table, g_new0(FrameCost, profile_frame_count(table) + 1)};
    g_autofree StackId *counted_in = g_new0(StackId, profile_frame_count(table) + 1);
    for (StackId id = 0; root && id < table->stacks->len; id++) {
        const Stack *stack = profile_stack(table, id);
        sources->frames[stack->frames[0]].self += scale * stack->weight;
        for (uint32_t level = 0; level < stack->depth; level++) {
            const FrameId frame = stack->frames[level];
            if (counted_in[frame] != id + 1)
                sources->frames[frame].inclusive += scale * stack->weight;
            counted_in[frame] = id + 1;
        }
    }
    return sources;
}

void html_sources_free(HtmlSources *sources)
{
    if (!sources)
        return;
    g_free(sources->frames);
    g_free(sources);
}

static LineCost *find_line(const GArray *lines, uint32_t line)
{
    for (guint i = 0; i < lines->len; i++)
        if (g_array_index(lines, LineCost, i).line == line)
            return &g_array_index(lines, LineCost, i);
    return NULL;
}

static int compare_costs(const void *left, const void *right)
{
    const double a = ((const LineCost *)left)->cost;
    const double b = ((const LineCost *)right)->cost;
    return (a < b) - (a > b);
}

/* Costliest first. */
static GArray *line_costs(const HtmlSources *sources, const Place *place, bool inclusive)
{
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(LineCost));
    g_autofree char *file = source_path_shorten(sources->root, place->file);
    for (FrameId id = 0; id < profile_frame_count(sources->table); id++) {
        const Frame *frame = profile_frame(sources->table, id);
        if (frame->line == 0 ||
            strcmp(profile_symbol(sources->table, frame->symbol)->name, place->name) != 0)
            continue;
        g_autofree char *frame_file = source_path_shorten(sources->root, frame->file);
        if (strcmp(frame_file, file) != 0)
            continue;
        const LineCost cost = {frame->line, inclusive ? sources->frames[id].inclusive
                                                      : sources->frames[id].self};
        LineCost *known = find_line(lines, frame->line);
        if (known)
            known->cost += cost.cost;
        else
            g_array_append_val(lines, cost);
    }
    g_array_sort(lines, compare_costs);
    return lines;
}

static bool is_near(uint32_t line, uint32_t other)
{
    return other > 0 && MAX(line, other) - MIN(line, other) <= CONTEXT_LINES;
}

static bool is_shown(uint32_t line, const Place *place, const GArray *costs)
{
    for (guint i = 0; i < MIN(costs->len, (guint)COSTLY_LINES); i++) {
        const LineCost *costly = &g_array_index(costs, LineCost, i);
        if (costly->cost > NOTABLE_SHARE * g_array_index(costs, LineCost, 0).cost &&
            is_near(line, costly->line))
            return true;
    }
    return is_near(line, place->line);
}

static char *read_source(const char *root, const char *relative)
{
    g_autofree char *path = g_build_filename(root, relative, NULL);
    struct stat status;
    char *text = NULL;
    if (stat(path, &status) == 0 && status.st_size <= LARGEST_FILE)
        g_file_get_contents(path, &text, NULL, NULL);
    return text;
}

json_t *html_sources_excerpt(const HtmlSources *sources, const Place *place, bool inclusive)
{
    g_autofree char *relative = source_path_find(sources->root, place->file, sources->root);
    g_autofree char *text = relative && place->name ? read_source(sources->root, relative) : NULL;
    if (!text)
        return json_null();
    g_autoptr(GArray) costs = line_costs(sources, place, inclusive);
    g_autoptr(json_t) lines = json_array();
    uint32_t number = 1;
    for (const char *start = text; *start; number++) {
        const size_t length = strcspn(start, "\n");
        if (is_shown(number, place, costs)) {
            g_autofree char *line = g_strndup(start, MIN(length, (size_t)LONGEST_LINE));
            g_autofree char *safe = text_safe(g_strchomp(line));
            const LineCost *cost = find_line(costs, number);
            json_array_append_new(lines, json_pack("[Ioo]", (json_int_t)number, json_text(safe),
                                                   json_figure(cost ? cost->cost : 0)));
        }
        start += length + (start[length] == '\n');
    }
    if (json_array_size(lines) == 0)
        return json_null();
    g_autofree char *shown = text_safe(relative);
    return json_pack("{so sO}", "file", json_text(shown), "lines", lines);
}
