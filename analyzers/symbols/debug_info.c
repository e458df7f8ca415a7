#include "analyzers/symbols/debug_info.h"

#include "analyzers/symbols/ranges.h"
#include "analyzers/symbols/signature.h"
#include "analyzers/symbols/source_paths.h"
#include "analyzers/symbols/unit_index.h"

#include <string.h>

#define NO_SCOPE UINT32_MAX

enum {
    DEEPEST = 1024,
};

/* What the copies of a function have in common. */
typedef struct {
    const char *name;
    const char *defined_in;
    bool transparent;
} Origin;

/* A function's own code, or one inlined copy of a function. */
typedef struct {
    Dwarf_Die die;
    uint32_t caller; /* the scope that it was inlined into */
    GArray *inlined; /* of a function: the Ranges of the scopes within it; NULL until it is hit */
    Origin *origin;  /* NULL until it and the next three are read */
    const char *call_file;
    uint32_t call_line;
    bool in_go;
} Scope;

typedef struct {
    Dwarf_Die content; /* the unit's entry, or its counterpart in a .dwo file */
    GArray *functions; /* Ranges of scopes */
    bool searched_bodies;
    GHashTable *symbols; /* a declaration's address in memory, to a function's symbol; or NULL */
} Unit;

struct DebugInfo {
    DebugSections *sections;
    DebugSections *shared;
    GStringChunk *texts;
    Dies dies;
    SourcePaths *paths;
    const Image *image;
    bool incomplete;     /* it refers to a file of dwz that is missing */
    UnitIndex *index;    /* NULL until an address is described */
    GHashTable *units;   /* by their entry's address in memory */
    GHashTable *origins; /* likewise */
    GArray *scopes;
};

static void unit_free(void *data)
{
    Unit *unit = data;
    g_array_unref(unit->functions);
    g_clear_pointer(&unit->symbols, g_hash_table_unref);
    g_free(unit);
}

static void scope_clear(void *data)
{
    g_clear_pointer(&((Scope *)data)->inlined, g_array_unref);
}

DebugInfo *debug_info_open(Image *image, Image *shared, GStringChunk *texts)
{
    DebugSections *sections = debug_sections_open(image);
    if (!sections)
        return NULL;
    DebugInfo *info = g_new0(DebugInfo, 1);
    info->sections = sections;
    info->shared = shared ? debug_sections_open(shared) : NULL;
    if (info->shared)
        dwarf_setalt(debug_sections_dwarf(sections), debug_sections_dwarf(info->shared));
    /* libdw would look for a missing file of dwz by itself, and take one that does not match. */
    info->incomplete = !info->shared && image_section(image, ".gnu_debugaltlink", NULL);
    info->image = image;
    info->texts = texts;
    dies_init(&info->dies, sections);
    info->paths = source_paths_new(sections, texts);
    info->units = g_hash_table_new_full(NULL, NULL, NULL, unit_free);
    info->origins = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    info->scopes = g_array_new(FALSE, FALSE, sizeof(Scope));
    g_array_set_clear_func(info->scopes, scope_clear);
    return info;
}

void debug_info_free(DebugInfo *info)
{
    if (!info)
        return;
    g_array_unref(info->scopes);
    g_hash_table_unref(info->origins);
    g_hash_table_unref(info->units);
    unit_index_free(info->index);
    source_paths_free(info->paths);
    dies_clear(&info->dies);
    debug_sections_free(info->sections);
    debug_sections_free(info->shared);
    g_free(info);
}

Dwarf_CFI *debug_info_frames(DebugInfo *info)
{
    debug_sections_need(info->sections, "frame");
    return dwarf_getcfi(debug_sections_dwarf(info->sections));
}

static Scope *scope_at(const DebugInfo *info, uint32_t index)
{
    return &g_array_index(info->scopes, Scope, index);
}

static bool add_scope(DebugInfo *info, Dwarf_Die *die, uint32_t caller, GArray *ranges)
{
    const Scope scope = {.die = *die, .caller = caller};
    if (!dies_add_ranges(die, ranges, info->scopes->len))
        return false;
    g_array_append_val(info->scopes, scope);
    return true;
}

/* Bodies and types are most of a unit and seldom hold functions, so at first they are passed over.
 */
static void list_functions(DebugInfo *info, Unit *unit, Dwarf_Die *parent, int depth)
{
    FOR_EACH_CHILD(child, parent)
    {
        const int tag = dwarf_tag(&child);
        if (tag == DW_TAG_subprogram)
            add_scope(info, &child, NO_SCOPE, unit->functions);
        const bool may_hold = tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block ||
                              tag == DW_TAG_structure_type || tag == DW_TAG_class_type ||
                              tag == DW_TAG_union_type || tag == DW_TAG_enumeration_type;
        if (depth < DEEPEST && (tag == DW_TAG_namespace || tag == DW_TAG_module ||
                                (may_hold && unit->searched_bodies)))
            list_functions(info, unit, &child, depth + 1);
    }
}

static void index_functions(DebugInfo *info, Unit *unit, bool bodies_too)
{
    unit->searched_bodies = bodies_too;
    g_array_set_size(unit->functions, 0);
    list_functions(info, unit, &unit->content, 0);
    ranges_sort(unit->functions);
}

static Unit *unit_of(DebugInfo *info, Dwarf_Die *die)
{
    Unit *unit = g_hash_table_lookup(info->units, die->addr);
    if (unit)
        return unit;
    unit = g_new(Unit, 1);
    *unit = (Unit){.content = *die, .functions = ranges_new()};
    g_hash_table_insert(info->units, die->addr, unit);
    uint8_t type = 0;
    Dwarf_Die split;
    if (dwarf_cu_info(die->cu, NULL, &type, NULL, &split, NULL, NULL, NULL) == 0 &&
        type == DW_UT_skeleton && split.addr)
        unit->content = split;
    index_functions(info, unit, false);
    return unit;
}

static void list_inlined(DebugInfo *info, Dwarf_Die *parent, uint32_t caller, GArray *ranges,
                         int depth)
{
    if (depth == DEEPEST)
        return;
    FOR_EACH_CHILD(child, parent)
    {
        const int tag = dwarf_tag(&child);
        if (tag == DW_TAG_inlined_subroutine && add_scope(info, &child, caller, ranges))
            list_inlined(info, &child, info->scopes->len - 1, ranges, depth + 1);
        else if (tag == DW_TAG_lexical_block || tag == DW_TAG_try_block ||
                 tag == DW_TAG_catch_block)
            list_inlined(info, &child, caller, ranges, depth + 1);
    }
}

static uint32_t innermost_scope(DebugInfo *info, Unit *unit, uint64_t address)
{
    if (!unit->searched_bodies && !ranges_find(unit->functions, address))
        index_functions(info, unit, true);
    const Range *range = ranges_find(unit->functions, address);
    if (!range)
        return NO_SCOPE;
    const uint32_t function = range->value;
    if (!scope_at(info, function)->inlined) {
        GArray *inlined = ranges_new();
        Dwarf_Die die = scope_at(info, function)->die;
        list_inlined(info, &die, function, inlined, 0);
        ranges_sort(inlined);
        scope_at(info, function)->inlined = inlined;
    }
    range = ranges_find(scope_at(info, function)->inlined, address);
    return range ? range->value : function;
}

/* The mangled name of a function's out-of-line copy in the unit, or NULL. */
static const char *symbol_of(DebugInfo *info, Unit *unit, const FunctionTable *functions,
                             Dwarf_Die *die)
{
    if (!unit->symbols) {
        if (!unit->searched_bodies)
            index_functions(info, unit, true);
        unit->symbols = g_hash_table_new(NULL, NULL);
        for (unsigned i = 0; i < unit->functions->len; i++) {
            const Range *range = &g_array_index(unit->functions, Range, i);
            const Function *function = function_table_find(functions, range->low);
            if (function && g_str_has_prefix(function->name, "_Z"))
                g_hash_table_insert(
                    unit->symbols,
                    dies_declaration(&info->dies, &scope_at(info, range->value)->die).addr,
                    (char *)function->name);
        }
    }
    return g_hash_table_lookup(unit->symbols, dies_declaration(&info->dies, die).addr);
}

static const char *name_of(DebugInfo *info, Unit *unit, const FunctionTable *functions,
                           Dwarf_Die *die)
{
    Dies *dies = &info->dies;
    const char *name = dies_text(dies, die, DW_AT_linkage_name);
    name = name ? name : dies_text(dies, die, DW_AT_MIPS_linkage_name);
    if (name)
        return function_table_chosen_name(functions, name);
    name = dies_text(dies, die, DW_AT_name);
    const bool cplusplus = dies_is_cplusplus(dies, die);
    if (!name || (!cplusplus && dies_language(dies, die) != DW_LANG_Rust))
        return name ? function_table_chosen_name(functions, name) : NULL;

    const char *symbol = cplusplus ? symbol_of(info, unit, functions, die) : NULL;
    if (symbol)
        return g_string_chunk_insert_len(info->texts, symbol, (gssize)strcspn(symbol, "."));
    /* With line tables only, there is a bare name and nothing to build on. */
    Dwarf_Attribute attribute;
    if (cplusplus && !dies_attribute(dies, die, DW_AT_decl_file, &attribute) &&
        !dies_attribute(dies, die, DW_AT_artificial, &attribute))
        return name;
    g_autofree char *signature = signature_of_function(dies, die);
    return g_string_chunk_insert(info->texts, signature);
}

/* A lambda's operator has no file of its own, but what holds it has. */
static const char *defining_file(DebugInfo *info, Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    Dwarf_Die holder = *die;
    for (int depth = 0; !dies_attribute(&info->dies, &holder, DW_AT_decl_file, &attribute);
         depth++) {
        Dwarf_Die declaration = dies_declaration(&info->dies, &holder);
        if (depth == DEEPEST || !dies_is_cplusplus(&info->dies, die) ||
            !dies_parent(&info->dies, &declaration, &holder))
            return "";
    }
    return source_paths_of_attribute(info->paths, &attribute);
}

/* Wrappers such as those of _FORTIFY_SOURCE and of intrinsics ask to be seen as their caller. */
static bool is_transparent(DebugInfo *info, Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    Dwarf_Die declaration = dies_declaration(&info->dies, die);
    Dwarf_Die parent;
    return dies_attribute(&info->dies, die, DW_AT_artificial, &attribute) &&
           (!dies_is_cplusplus(&info->dies, die) ||
            !dies_parent(&info->dies, &declaration, &parent));
}

static Origin *origin_of(DebugInfo *info, Dwarf_Die *instance)
{
    Dwarf_Die die;
    if (!dies_follow(&info->dies, instance, DW_AT_abstract_origin, &die))
        die = *instance;
    Origin *origin = g_hash_table_lookup(info->origins, die.addr);
    if (!origin) {
        origin = g_new(Origin, 1);
        *origin = (Origin){NULL, defining_file(info, &die), is_transparent(info, &die)};
        g_hash_table_insert(info->origins, die.addr, origin);
    }
    return origin;
}

static Scope *read_scope(DebugInfo *info, uint32_t index)
{
    Scope *scope = scope_at(info, index);
    if (scope->origin)
        return scope;
    scope->origin = origin_of(info, &scope->die);
    scope->in_go = dies_language(&info->dies, &scope->die) == DW_LANG_Go;
    Dwarf_Attribute attribute;
    scope->call_file = source_paths_of_attribute(
        info->paths, dwarf_attr(&scope->die, DW_AT_call_file, &attribute));
    scope->call_line = (uint32_t)dies_number(&scope->die, DW_AT_call_line);
    return scope;
}

/* Fills in a place's file of definition and, if NULL, its name. */
static void identify(DebugInfo *info, Unit *unit, const FunctionTable *functions, Scope *scope,
                     CodePlace *place)
{
    Origin *origin = scope->origin;
    if (!place->name && !origin->name)
        origin->name = name_of(info, unit, functions, &scope->die);
    place->name = place->name ? place->name : origin->name;
    /* Go states the file for no function that it inlines, and its names are unique without. */
    place->defined_in = scope->in_go ? place->file : origin->defined_in;
}

static bool find_unit(DebugInfo *info, uint64_t address, const char *symbol, Dwarf_Die *die)
{
    if (info->incomplete)
        return false;
    if (!info->index && info->shared) {
        debug_sections_need_tables(info->shared);
        debug_sections_need(info->shared, "info");
        debug_sections_need(info->shared, "line");
    }
    if (!info->index)
        info->index = unit_index_new(info->image, info->sections);
    /* Every program has a _start without debug info: that is no reason to read all units. */
    return unit_index_find(info->index, address, !symbol || strcmp(symbol, "_start") != 0, die);
}

void debug_info_describe(DebugInfo *info, const FunctionTable *functions, uint64_t address,
                         CodePlace *outer, GArray *inlined)
{
    Dwarf_Die unit_die;
    if (!find_unit(info, address, outer->name, &unit_die))
        return;
    outer->file = source_paths_of_address(info->paths, &unit_die, address, &outer->line);
    Unit *unit = unit_of(info, &unit_die);
    for (uint32_t index = innermost_scope(info, unit, address); index != NO_SCOPE;) {
        Scope scope = *read_scope(info, index); /* a copy: naming may add scopes */
        index = scope.caller;
        if (index == NO_SCOPE) {
            identify(info, unit, functions, &scope, outer);
            break;
        }
        /* Compilers split a function and inline the part back into it: that is one frame. */
        if (scope.origin == read_scope(info, index)->origin)
            continue;
        CodePlace place = {NULL, "", outer->file, outer->line, outer->offset, true};
        if (!scope.origin->transparent)
            identify(info, unit, functions, &scope, &place);
        if (place.name)
            g_array_append_val(inlined, place);
        outer->file = scope.call_file;
        outer->line = scope.call_line;
    }
}
