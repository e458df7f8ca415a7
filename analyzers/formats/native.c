/* The file is gzipped. Inside are the line "hotgate profile VERSION" and then tables, in the order
 * of Table: each is a 64-bit size in bytes and its rows. Numbers are little-endian. Rows refer to
 * the rows of earlier tables by index. */
#include "analyzers/formats/native.h"

#include "analyzers/formats/format.h"
#include "analyzers/formats/text.h"

#include <math.h>
#define ZLIB_CONST
#include <zlib.h>

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

#define SIGNATURE "hotgate profile "
#define VERSION 1

typedef enum {
    TABLE_TEXTS,   /* each followed by a NUL */
    TABLE_TRAITS,  /* uint32_t: event, unit, flags, then the notes */
    TABLE_SYMBOLS, /* SymbolRow */
    TABLE_FRAMES,  /* FrameRow */
    TABLE_LEVELS,  /* FrameId: the frames of each stack in turn */
    TABLE_STACKS,  /* StackRow */
    TABLE_RUNS,    /* RunRow */
    TABLE_CELLS,   /* CellRow, in order of run */
    TABLE_STATED,  /* double by symbol */
    TABLE_COUNT,
} Table;

enum {
    FLAG_EXACT = 1,
    FLAG_STACKS_ESTIMATED = 2,
    FLAG_THREAD_DUMP = 4,
    FLAG_DAMAGED = 8,
    FIXED_TRAITS = 3,
};

typedef struct {
    uint32_t name, object, file;
} SymbolRow;

typedef struct {
    uint32_t file, symbol, line, site, inlined;
} FrameRow;

typedef struct {
    double samples;
    uint32_t depth, process, thread;
    uint16_t state, truncated;
} StackRow;

static const size_t run_figures[] = {
    offsetof(Run, wall_ns),    offsetof(Run, user_ns),    offsetof(Run, system_ns),
    offsetof(Run, queued_ns),  offsetof(Run, peak_bytes), offsetof(Run, reference_ns),
    offsetof(Run, operations), offsetof(Run, size),       offsetof(Run, samples),
    offsetof(Run, lost),       offsetof(Run, throttled),  offsetof(Run, shared_ns),
};

typedef struct {
    double figures[G_N_ELEMENTS(run_figures)];
    uint64_t pair;
} RunRow;

/* A figure added to Run needs a place here, and a new VERSION. */
G_STATIC_ASSERT(sizeof(RunRow) == sizeof(Run));

typedef struct {
    uint32_t stack, run;
    double weight;
} CellRow;

static const guint row_sizes[TABLE_COUNT] = {
    1,
    sizeof(uint32_t),
    sizeof(SymbolRow),
    sizeof(FrameRow),
    sizeof(FrameId),
    sizeof(StackRow),
    sizeof(RunRow),
    sizeof(CellRow),
    sizeof(double),
};

typedef struct {
    GArray *rows[TABLE_COUNT];
    Interner *text_ids; /* when writing */
    GPtrArray *texts;   /* when reading */
    bool invalid;
} Tables;

static void tables_init(Tables *tables)
{
    *tables = (Tables){.text_ids = interner_new(), .texts = g_ptr_array_new()};
    for (Table table = 0; table < TABLE_COUNT; table++)
        tables->rows[table] = g_array_new(TRUE, FALSE, row_sizes[table]);
}

static void tables_clear(Tables *tables)
{
    for (Table table = 0; table < TABLE_COUNT; table++)
        g_array_unref(tables->rows[table]);
    interner_free(tables->text_ids);
    g_ptr_array_unref(tables->texts);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tables, tables_clear)

static uint32_t put_text(Tables *tables, const char *text)
{
    bool added;
    const uint32_t id = interner_add(tables->text_ids, text, strlen(text), &added);
    if (added)
        g_array_append_vals(tables->rows[TABLE_TEXTS], text, (guint)strlen(text) + 1);
    return id;
}

static void put_traits(Tables *tables, const Profile *profile)
{
    uint32_t traits[FIXED_TRAITS];
    traits[0] = put_text(tables, profile->event);
    traits[1] = put_text(tables, profile->unit);
    traits[2] = (profile->exact ? FLAG_EXACT : 0) | (profile->damaged ? FLAG_DAMAGED : 0) |
                (profile->stacks_estimated ? FLAG_STACKS_ESTIMATED : 0) |
                (profile->thread_dump ? FLAG_THREAD_DUMP : 0);
    g_array_append_vals(tables->rows[TABLE_TRAITS], traits, FIXED_TRAITS);
    for (guint i = 0; i < profile->notes->len; i++) {
        const uint32_t note = put_text(tables, profile->notes->pdata[i]);
        g_array_append_val(tables->rows[TABLE_TRAITS], note);
    }
}

static void put_stacks(Tables *tables, const Profile *profile)
{
    for (SymbolId id = 0; id < profile_symbol_count(profile); id++) {
        const Symbol *symbol = profile_symbol(profile, id);
        SymbolRow row = {.name = put_text(tables, symbol->name)};
        row.object = put_text(tables, symbol->object);
        row.file = put_text(tables, symbol->file);
        g_array_append_val(tables->rows[TABLE_SYMBOLS], row);
    }
    for (FrameId id = 0; id < profile_frame_count(profile); id++) {
        const Frame *frame = profile_frame(profile, id);
        const FrameRow row = {put_text(tables, frame->file), frame->symbol, frame->line,
                              frame->site, frame->inlined};
        g_array_append_val(tables->rows[TABLE_FRAMES], row);
    }
    for (StackId id = 0; id < profile->stacks->len; id++) {
        const Stack *stack = profile_stack(profile, id);
        StackRow row = {.samples = stack->samples,
                        .depth = stack->depth,
                        .process = put_text(tables, stack->origin->process),
                        .state = (uint16_t)stack->origin->state,
                        .truncated = (uint16_t)stack->origin->truncated};
        row.thread = put_text(tables, stack->origin->thread);
        g_array_append_val(tables->rows[TABLE_STACKS], row);
        g_array_append_vals(tables->rows[TABLE_LEVELS], stack->frames, stack->depth);
    }
}

static void put_runs(Tables *tables, const Profile *profile)
{
    for (uint32_t index = 0; index < profile->runs->len; index++) {
        const Run *run = profile_run(profile, index);
        RunRow row = {.pair = run->pair};
        for (size_t i = 0; i < G_N_ELEMENTS(run_figures); i++)
            row.figures[i] = G_STRUCT_MEMBER(double, run, run_figures[i]);
        g_array_append_val(tables->rows[TABLE_RUNS], row);
    }
    for (guint i = 0; i < profile->cells->len; i++) {
        const Cell *cell = &g_array_index(profile->cells, Cell, i);
        const CellRow row = {cell->stack, cell->run, cell->weight};
        g_array_append_val(tables->rows[TABLE_CELLS], row);
    }
    g_array_append_vals(tables->rows[TABLE_STATED], profile->stated->data, profile->stated->len);
}

static GBytes *gzip(const GString *plain)
{
    enum {
        GZIP_WRAPPER = 16,
        MEMORY_LEVEL = 8
    };
    z_stream stream = {.next_in = (const Bytef *)plain->str, .avail_in = (uInt)plain->len};
    if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + GZIP_WRAPPER, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        g_error("out of memory");
    stream.avail_out = (uInt)deflateBound(&stream, plain->len);
    Bytef *packed = stream.next_out = g_malloc(stream.avail_out);
    deflate(&stream, Z_FINISH);
    deflateEnd(&stream);
    return g_bytes_new_take(packed, stream.total_out);
}

GBytes *native_encode(const Profile *profile)
{
    g_auto(Tables) tables;
    tables_init(&tables);
    put_traits(&tables, profile);
    put_stacks(&tables, profile);
    put_runs(&tables, profile);
    g_autoptr(GString) plain = g_string_new(SIGNATURE G_STRINGIFY(VERSION) "\n");
    for (Table table = 0; table < TABLE_COUNT; table++) {
        const uint64_t size = (uint64_t)tables.rows[table]->len * row_sizes[table];
        g_string_append_len(plain, (const char *)&size, sizeof size);
        g_string_append_len(plain, tables.rows[table]->data, (gssize)size);
    }
    return gzip(plain);
}

bool native_write(const Profile *profile, const char *path, GError **error)
{
    g_autoptr(GBytes) content = native_encode(profile);
    gsize size;
    const char *bytes = g_bytes_get_data(content, &size);
    return g_file_set_contents(path, bytes, (gssize)size, error);
}

static bool take_tables(Tables *tables, Source *source)
{
    for (Table table = 0; table < TABLE_COUNT; table++) {
        size_t got;
        uint64_t size;
        const uint8_t *bytes = source_take(source, sizeof size, &got);
        if (got < sizeof size)
            return false;
        memcpy(&size, bytes, sizeof size);
        if (size > LIMIT_WHOLE_BYTES || size % row_sizes[table] != 0)
            return false;
        bytes = source_take(source, size, &got);
        if (got < size)
            return false;
        g_array_append_vals(tables->rows[table], bytes, (guint)(size / row_sizes[table]));
    }
    const GArray *texts = tables->rows[TABLE_TEXTS];
    for (size_t at = 0; at < texts->len; at += strlen(texts->data + at) + 1)
        g_ptr_array_add(tables->texts, texts->data + at);
    size_t more;
    source_peek(source, 1, &more);
    return more == 0 && tables->rows[TABLE_TRAITS]->len >= FIXED_TRAITS;
}

static const char *get_text(Tables *tables, uint32_t id)
{
    tables->invalid |= id >= tables->texts->len;
    return tables->invalid ? "" : tables->texts->pdata[id];
}

static double get_figure(Tables *tables, double value)
{
    tables->invalid |= !(fabs(value) <= LIMIT_COST);
    return value;
}

static void get_traits(Tables *tables, Profile *profile)
{
    const GArray *rows = tables->rows[TABLE_TRAITS];
    const uint32_t *traits = &g_array_index(rows, uint32_t, 0);
    profile_set_event(profile, get_text(tables, traits[0]), get_text(tables, traits[1]));
    profile->exact = traits[2] & FLAG_EXACT;
    profile->stacks_estimated = traits[2] & FLAG_STACKS_ESTIMATED;
    profile->thread_dump = traits[2] & FLAG_THREAD_DUMP;
    profile->damaged = traits[2] & FLAG_DAMAGED;
    for (guint i = FIXED_TRAITS; i < rows->len; i++)
        g_ptr_array_add(profile->notes, g_strdup(get_text(tables, traits[i])));
}

/* Rows are distinct, so each must get its own index as its id. */
static bool get_frames(Tables *tables, Profile *profile)
{
    for (SymbolId id = 0; id < tables->rows[TABLE_SYMBOLS]->len; id++) {
        const SymbolRow *row = &g_array_index(tables->rows[TABLE_SYMBOLS], SymbolRow, id);
        if (profile_add_symbol(profile, get_text(tables, row->name), get_text(tables, row->object),
                               get_text(tables, row->file)) != id)
            return false;
    }
    for (FrameId id = 0; id < tables->rows[TABLE_FRAMES]->len; id++) {
        const FrameRow *row = &g_array_index(tables->rows[TABLE_FRAMES], FrameRow, id);
        const Frame frame = {get_text(tables, row->file), row->symbol, row->line, row->site,
                             row->inlined != 0};
        if (row->symbol >= profile_symbol_count(profile) || profile_add_frame(profile, frame) != id)
            return false;
    }
    const GArray *stated = tables->rows[TABLE_STATED];
    for (SymbolId id = 0; id < stated->len; id++)
        profile_state_inclusive(profile, id, get_figure(tables, g_array_index(stated, double, id)));
    return stated->len <= profile_symbol_count(profile);
}

static bool get_stacks(Tables *tables, Profile *profile)
{
    const GArray *levels = tables->rows[TABLE_LEVELS];
    for (guint i = 0; i < levels->len; i++)
        if (g_array_index(levels, FrameId, i) >= profile_frame_count(profile))
            return false;
    uint32_t used = 0;
    for (StackId id = 0; id < tables->rows[TABLE_STACKS]->len; id++) {
        const StackRow *row = &g_array_index(tables->rows[TABLE_STACKS], StackRow, id);
        const Origin origin = {get_text(tables, row->process), get_text(tables, row->thread),
                               row->state, row->truncated != 0};
        if (row->depth == 0 || row->depth > levels->len - used || row->state > STATE_WAITING ||
            profile_add_stack(profile, origin, &g_array_index(levels, FrameId, used), row->depth) !=
                id)
            return false;
        g_array_index(profile->stacks, Stack, id).samples = get_figure(tables, row->samples);
        used += row->depth;
    }
    return true;
}

static bool get_runs(Tables *tables, Profile *profile)
{
    const GArray *cells = tables->rows[TABLE_CELLS];
    guint next = 0;
    for (uint32_t index = 0; index < tables->rows[TABLE_RUNS]->len; index++) {
        const RunRow *row = &g_array_index(tables->rows[TABLE_RUNS], RunRow, index);
        Run *run = profile_add_run(profile);
        run->pair = (uint32_t)row->pair;
        for (size_t i = 0; i < G_N_ELEMENTS(run_figures); i++)
            G_STRUCT_MEMBER(double, run, run_figures[i]) = get_figure(tables, row->figures[i]);
        for (; next < cells->len && g_array_index(cells, CellRow, next).run == index; next++) {
            const CellRow *cell = &g_array_index(cells, CellRow, next);
            if (cell->stack >= profile->stacks->len)
                return false;
            profile_add_weight(profile, cell->stack, get_figure(tables, cell->weight), 0);
        }
    }
    return next == cells->len;
}

static Match recognise_native(const Head *head)
{
    const char *line = head->lines[0];
    const bool has_signature = g_str_has_prefix(line, SIGNATURE) &&
                               span_all_of(span_of(line + strlen(SIGNATURE)), "0123456789");
    return has_signature ? MATCH_CERTAIN : MATCH_NONE;
}

static bool read_native(Reading *reading, GError **error)
{
    if (reading_next_line(reading) &&
        strcmp(reading->line.text, SIGNATURE G_STRINGIFY(VERSION)) != 0)
        return FAIL(error, ERROR_INPUT,
                    "it is a %.40s, from a newer hotgate; this one reads version %d, so upgrade it",
                    reading->line.text, VERSION);
    Profile *profile = reading->profile;
    g_auto(Tables) tables;
    tables_init(&tables);
    const bool whole = take_tables(&tables, reading->source);
    if (whole)
        get_traits(&tables, profile);
    if (!whole || !get_frames(&tables, profile) || !get_stacks(&tables, profile) ||
        !get_runs(&tables, profile) || tables.invalid)
        return FAIL(error, ERROR_INPUT,
                    "this hotgate profile is cut off or corrupt; copy or record it again");
    return reading_choose_event(reading, &profile->event, 1, 0, error) >= 0;
}

const Format format_native = {"hotgate profile", recognise_native, read_native};
