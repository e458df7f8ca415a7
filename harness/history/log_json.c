#include "harness/history/chapter.h"

#include "analyzers/base/json.h"

static json_t *cost_json(const Trend *trend, guint version)
{
    return json_figure(trend_cost(trend, version).value);
}

static json_t *versions_json(const Series *series)
{
    json_t *array = json_array();
    for (guint i = 0; i < series->versions->len; i++) {
        const Version *version = series_version(series, i);
        json_array_append_new(
            array, json_pack("{so so so so}", "commit", json_text(version->commit), "date",
                             json_text(version->date), "subject", json_text(version->subject),
                             "total", cost_json(series->trends->pdata[0], i)));
    }
    return array;
}

static json_t *symbols_json(const Chapter *chapter)
{
    json_t *array = json_array();
    for (guint row = 0; row < chapter->rows->len; row++) {
        const Trend *trend = chapter->rows->pdata[row];
        if (!trend->name)
            continue;
        json_t *costs = json_array();
        for (guint i = 0; i < chapter->series->versions->len; i++)
            json_array_append_new(costs, cost_json(trend, i));
        json_array_append_new(
            array, json_pack("{so so}", "symbol", json_text(trend->name), "costs", costs));
    }
    return array;
}

static json_t *shifts_json(const Series *series, const GArray *shifts)
{
    json_t *array = json_array();
    for (guint i = 0; i < shifts->len; i++) {
        const Shift *shift = &g_array_index(shifts, Shift, i);
        json_array_append_new(
            array,
            json_pack("{so so so si so so so}", "symbol", json_text(shift->trend->name), "from",
                      json_text(series_version(series, shift->from)->commit), "commit",
                      json_text(series_version(series, shift->to)->commit), "updates",
                      (int)(shift->to - shift->from), "base", cost_json(shift->trend, shift->from),
                      "new", cost_json(shift->trend, shift->to), "change",
                      json_figure(100 * shift_change(shift))));
    }
    return array;
}

static json_t *chapter_json(const Chapter *chapter)
{
    const Series *series = chapter->series;
    return json_pack("{so so so sb sb so so so so so}", "machine", json_text(series->machine),
                     "event", json_text(series->event), "unit", json_text(series->unit),
                     "per_operation", series->per_operation, "inclusive", series->inclusive,
                     "break", json_text(series->cause), "versions", versions_json(series),
                     "symbols", symbols_json(chapter), "steps", shifts_json(series, chapter->steps),
                     "creep", shifts_json(series, chapter->creep));
}

void log_write_json(GString *out, const Log *log)
{
    json_t *series = json_array();
    for (guint i = 0; i < log->chapters->len; i++)
        json_array_append_new(series, chapter_json(log->chapters->pdata[i]));
    json_t *notes = json_array();
    for (guint i = 0; i < log->notes->len; i++)
        json_array_append_new(notes, json_text(log->notes->pdata[i]));
    g_autoptr(json_t) json =
        json_pack("{ss si so so so}", "format", "hotgate-log", "version", 1, "name",
                  json_text(log->name), "series", series, "notes", notes);
    json_append_printable(out, json, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
    g_string_append_c(out, '\n');
}
