#include "analyzers/formats/maps.h"

#include "analyzers/formats/address_space.h"
#include "analyzers/formats/format.h"
#include "analyzers/records/proc_maps.h"

static void read_proc_maps(Reading *reading)
{
    reading->spaces = address_spaces_new();
    AddressSpace *space = NULL;
    while (reading_next_line(reading)) {
        Mapping mapping;
        if (!proc_maps_parse_line(g_strstrip(reading->line.text), &mapping) ||
            mapping.end <= mapping.start)
            continue;
        if (!space)
            space = address_spaces_add(reading->spaces, 0, 0);
        const MappedRegion region = {.extent = {mapping.start, mapping.end, mapping.offset}};
        address_space_map(space, region, span_of(mapping.path));
    }
}

GPtrArray *maps_read(const char *path, GError **error)
{
    g_autoptr(Source) source = source_open(path, error);
    if (!source)
        return NULL;
    size_t size;
    const char *bytes = (const char *)source_peek(source, HEAD_BYTES, &size);
    g_autofree char *text = g_strndup(bytes, size);
    g_autoptr(Profile) unused = profile_new("", UNIT_SAMPLES);
    Reading reading = {.source = source, .profile = unused};
    if (format_task_finder.recognise(&(Head){.text = text}) == MATCH_NONE)
        read_proc_maps(&reading);
    else
        format_task_finder.read(&reading, NULL);
    g_autoptr(GPtrArray) spaces = reading.spaces;
    if (!source_check(source, error))
        return NULL;
    if (spaces->len > 0)
        return g_steal_pointer(&spaces);
    g_set_error(error, HOTGATE_ERROR, ERROR_INPUT,
                "it lists no mappings; --maps takes a copy of /proc/PID/maps or a SystemTap "
                "task-finder log");
    return NULL;
}

typedef struct {
    const Profile *raw;
    Profile *named;
    const GPtrArray *spaces;
    BinaryStore *store;
    GArray *places;     /* CodePlace */
    GArray *frames;     /* FrameId: what the frames of `raw` became, one after another */
    uint32_t *starts;   /* in `frames`, by twice the FrameId of `raw`, plus one as a caller */
    uint32_t *counts;   /* likewise; 0 until needed */
    bool met_addresses; /* there was something to name */
} Naming;

/* An address that comes with its object may be relative to it, and so lie in another by chance. */
static const MappedRegion *find_region(const Naming *naming, uint64_t address, const char *object)
{
    const bool any_object = !*object || strcmp(object, SYMBOL_UNKNOWN) == 0;
    for (guint i = naming->spaces->len; i-- > 0;) {
        const AddressSpace *space = naming->spaces->pdata[i];
        const MappedRegion *region = extents_find(space->regions, address);
        if (region && *region->path &&
            (any_object || strcmp(basename(object), basename(region->path)) == 0))
            return region;
    }
    return NULL;
}

static void append_frame(Naming *naming, Frame frame, Symbol symbol)
{
    frame.symbol = profile_add_symbol(naming->named, symbol.name, symbol.object, symbol.file);
    const FrameId id = profile_add_frame(naming->named, frame);
    g_array_append_val(naming->frames, id);
}

static void append_mapped(Naming *naming, const MappedRegion *region, uint64_t address)
{
    Binary *binary = binary_store_file(naming->store, &(BinaryRef){.path = region->path});
    const char *object = basename(region->path);
    uint64_t in_file;
    if (binary_address_of_offset(binary, extent_offset_of(&region->extent, address), &in_file)) {
        g_array_set_size(naming->places, 0);
        binary_describe(binary, in_file, naming->places);
        for (guint i = 0; i < naming->places->len; i++) {
            const CodePlace *place = &g_array_index(naming->places, CodePlace, i);
            const Frame frame = {
                .file = place->file, .line = place->line, .inlined = place->inlined};
            append_frame(naming, frame, (Symbol){place->name, object, place->defined_in});
        }
        profile_note(naming->named, "Addresses are named by the files now at the mapped paths, "
                                    "which must be the builds that ran.");
    } else {
        g_autofree char *name = g_strdup_printf(*object == '[' ? "%s" : "[%s]", object);
        append_frame(naming, (Frame){0}, (Symbol){name, object, NULL});
    }
    if (binary_problem(binary))
        profile_note(naming->named, "%s", binary_problem(binary));
}

static void append_named(Naming *naming, FrameId id, bool is_caller)
{
    const Frame *frame = profile_frame(naming->raw, id);
    Symbol symbol = *profile_symbol(naming->raw, frame->symbol);
    uint64_t address;
    if (g_str_has_prefix(symbol.name, "0x") && span_to_hex(span_of(symbol.name), &address)) {
        naming->met_addresses = true;
        /* A return address may be the first byte of the next function. */
        const MappedRegion *region = find_region(naming, address - is_caller, symbol.object);
        if (region) {
            append_mapped(naming, region, address - is_caller);
            return;
        }
        profile_note(naming->named, "Some addresses lie in none of the mappings given.");
        symbol.name = SYMBOL_UNKNOWN;
    }
    append_frame(naming, *frame, symbol);
}

/* Appends to `out` the frames that one frame of `raw` becomes. */
static void expand_frame(Naming *naming, FrameId id, bool is_caller, GArray *out)
{
    const size_t slot = 2 * (size_t)id + is_caller;
    if (naming->counts[slot] == 0) {
        naming->starts[slot] = naming->frames->len;
        append_named(naming, id, is_caller);
        naming->counts[slot] = naming->frames->len - naming->starts[slot];
    }
    g_array_append_vals(out, &g_array_index(naming->frames, FrameId, naming->starts[slot]),
                        naming->counts[slot]);
}

static void copy_weights(Naming *naming)
{
    const Profile *raw = naming->raw;
    Profile *named = naming->named;
    g_autofree StackId *ids = g_new(StackId, raw->stacks->len + 1);
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(FrameId));
    for (StackId id = 0; id < raw->stacks->len; id++) {
        const Stack *stack = profile_stack(raw, id);
        g_array_set_size(frames, 0);
        for (uint32_t level = 0; level < stack->depth; level++)
            expand_frame(naming, stack->frames[level], level > 0, frames);
        ids[id] = profile_add_stack(named, *stack->origin, (FrameId *)frames->data, frames->len);
        g_array_index(named->stacks, Stack, ids[id]).samples += stack->samples;
    }
    const Cell *cells = (const Cell *)raw->cells->data;
    for (uint32_t run = 0, next = 0; run < raw->runs->len; run++) {
        *(run == 0 ? profile_run(named, 0) : profile_add_run(named)) = *profile_run(raw, run);
        for (; next < raw->cells->len && cells[next].run == run; next++)
            profile_add_weight(named, ids[cells[next].stack], cells[next].weight, 0);
    }
}

/* What is stated of addresses cannot be added up by function, as one stack may hold several. */
static void copy_stated(const Profile *raw, Profile *named)
{
    for (SymbolId id = 0; id < raw->stated->len; id++) {
        const Symbol *symbol = profile_symbol(raw, id);
        if (!g_str_has_prefix(symbol->name, "0x"))
            profile_state_inclusive(
                named, profile_add_symbol(named, symbol->name, symbol->object, symbol->file),
                g_array_index(raw->stated, double, id));
    }
}

Profile *maps_name_addresses(const Profile *raw, const GPtrArray *spaces, const char *symfs)
{
    /* Mappings hold no build id to check, so the user's word is taken for the files. */
    g_autoptr(BinaryStore) store = binary_store_new(true, symfs);
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(CodePlace));
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(FrameId));
    const size_t slots = 2 * (size_t)profile_frame_count(raw) + 1;
    g_autofree uint32_t *starts = g_new0(uint32_t, slots);
    g_autofree uint32_t *counts = g_new0(uint32_t, slots);
    Profile *named = profile_new_like(raw);
    Naming naming = {raw, named, spaces, store, places, frames, starts, counts, false};
    copy_weights(&naming);
    copy_stated(raw, named);
    if (!naming.met_addresses)
        profile_note(named, "The profile has no raw addresses for --maps to name.");
    return named;
}
