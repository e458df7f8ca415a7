#include "analyzers/records/naming.h"

#include "analyzers/records/site_places.h"

#define NOTABLE_SHARE 0.05

typedef struct {
    uint32_t first; /* in `frames`, where the site's are as a caller's */
    uint32_t count;
    FrameId as_leaf; /* stands for the first of them where the site was sampled */
    bool expected;
    bool nameless;
    bool starts_thread;  /* where a new thread begins, which no rule describes */
    bool replaces_stack; /* kernel code that does away with the thread's user stack */
} NamedSite;

typedef struct {
    Binary *binary;
    double weight;
    double samples;
} Nameless;

struct Naming {
    const Sites *sites;
    Profile *profile;
    GArray *named;    /* NamedSite, by SiteId */
    GArray *frames;   /* FrameId */
    GArray *nameless; /* Nameless, by module */
    double weight;
    GArray *expected; /* SiteId: announced and not yet looked up */

    GArray *stack; /* scratch: FrameId */
};

Naming *naming_new(const Sites *sites, Profile *profile)
{
    Naming *naming = g_new(Naming, 1);
    *naming = (Naming){.sites = sites,
                       .profile = profile,
                       .named = g_array_new(FALSE, TRUE, sizeof(NamedSite)),
                       .frames = g_array_new(FALSE, FALSE, sizeof(FrameId)),
                       .nameless = g_array_new(FALSE, TRUE, sizeof(Nameless)),
                       .expected = g_array_new(FALSE, FALSE, sizeof(SiteId)),
                       .stack = g_array_new(FALSE, FALSE, sizeof(FrameId))};
    return naming;
}

void naming_free(Naming *naming)
{
    g_array_unref(naming->named);
    g_array_unref(naming->frames);
    g_array_unref(naming->nameless);
    g_array_unref(naming->expected);
    g_array_unref(naming->stack);
    g_free(naming);
}

static bool is_nameless(const char *name)
{
    return name[0] == '[' && g_str_has_suffix(name, "]");
}

static bool replaces_user_stack(const char *name)
{
    static const char *const names[] = {"do_exit", "bprm_execve", "load_elf_binary", NULL};
    return g_strv_contains(names, name);
}

static bool starts_thread(const char *name)
{
    static const char *const names[] = {
        "clone", "__clone", "clone3", "__clone3", "runtime.clone", "runtime.clone.abi0", NULL};
    return g_strv_contains(names, name);
}

/* A function as binaries spell it. Interned as bytes, which is sooner done than with its texts. */
typedef struct {
    const char *name;
    const char *object;
    const char *defined_in;
} Spelling;

typedef struct {
    SymbolId symbol;
    bool nameless;
    bool starts_thread;
    bool replaces_stack;
} NamedFunction;

typedef struct {
    Interner *spellings;
    GArray *named; /* NamedFunction, by spelling */
} Functions;

static NamedFunction name_function(Profile *profile, Functions *functions, Spelling spelling)
{
    bool added;
    const uint32_t id = interner_add(functions->spellings, &spelling, sizeof spelling, &added);
    if (added) {
        const char *name = spelling.name;
        const NamedFunction function = {
            profile_add_symbol(profile, name, spelling.object, spelling.defined_in),
            is_nameless(name), starts_thread(name), replaces_user_stack(name)};
        g_array_append_val(functions->named, function);
    }
    return g_array_index(functions->named, NamedFunction, id);
}

static void name_site(Naming *naming, Functions *functions, const Site *site,
                      const CodePlace *places, uint32_t count)
{
    const Module *module = site->module;
    const char *object = module->object ?: binary_object(module->binary, site_address(site));
    const CodePlace whole_object = code_place_named(object, 0);
    if (module->object && (count == 0 || is_nameless(places->name))) {
        places = &whole_object;
        count = 1;
    }
    NamedSite *named = &g_array_index(naming->named, NamedSite, site->id);
    named->first = naming->frames->len;
    named->count = count;
    for (const CodePlace *place = places; place < places + count; place++) {
        const NamedFunction function = name_function(
            naming->profile, functions, (Spelling){place->name, object, place->defined_in});
        Frame frame = {.symbol = function.symbol,
                       .file = place->file,
                       .line = place->line,
                       .inlined = place->inlined};
        if (place == places) {
            named->as_leaf = profile_add_frame(naming->profile, frame);
            named->nameless = function.nameless;
        }
        if (!named->nameless)
            frame.site = place->offset;
        const FrameId id = profile_add_frame(naming->profile, frame);
        g_array_append_val(naming->frames, id);
        named->starts_thread = function.starts_thread;
        named->replaces_stack |= module->in_kernel && function.replaces_stack;
    }
}

void naming_expect(Naming *naming, const SiteId *stack, uint32_t depth)
{
    if (naming->named->len < naming->sites->all->len)
        g_array_set_size(naming->named, naming->sites->all->len);
    for (uint32_t level = 0; level < depth; level++) {
        NamedSite *named = &g_array_index(naming->named, NamedSite, stack[level]);
        if (!named->expected)
            g_array_append_vals(naming->expected, &stack[level], 1);
        named->expected = true;
    }
}

void naming_look_up(Naming *naming)
{
    const SiteId *ids = (const SiteId *)(void *)naming->expected->data;
    g_autoptr(SitePlaces) found = site_places_new(naming->sites, ids, naming->expected->len);
    g_autoptr(Interner) spellings = interner_new();
    g_autoptr(GArray) named = g_array_new(FALSE, FALSE, sizeof(NamedFunction));
    for (guint i = 0; i < naming->expected->len; i++) {
        uint32_t count;
        const CodePlace *places = site_places_get(found, i, &count);
        name_site(naming, &(Functions){spellings, named}, sites_get(naming->sites, ids[i]), places,
                  count);
    }
    g_array_set_size(naming->expected, 0);
}

StackId naming_stack(Naming *naming, Origin origin, const SiteId *stack, uint32_t depth)
{
    g_array_set_size(naming->stack, 0);
    bool user_stack_gone = false;
    for (uint32_t level = 0; level < depth; level++) {
        const Site *site = sites_get(naming->sites, stack[level]);
        /* Inside exit and exec the registers outlive the program that they belong to. */
        if (user_stack_gone && origin.truncated && !site->module->in_kernel)
            break;
        const NamedSite *named = &g_array_index(naming->named, NamedSite, site->id);
        user_stack_gone |= named->replaces_stack;
        /* Calls within code that has no names say nothing. */
        const FrameId *frames = &g_array_index(naming->frames, FrameId, named->first);
        if (level > 0 && named->nameless &&
            g_array_index(naming->stack, FrameId, naming->stack->len - 1) == frames[0])
            continue;
        g_array_append_vals(naming->stack, frames, named->count);
        if (level == 0)
            g_array_index(naming->stack, FrameId, 0) = named->as_leaf;
    }
    if (user_stack_gone || g_array_index(naming->named, NamedSite, stack[depth - 1]).starts_thread)
        origin.truncated = false;
    return profile_add_stack(naming->profile, origin, &g_array_index(naming->stack, FrameId, 0),
                             naming->stack->len);
}

void naming_tally(Naming *naming, SiteId leaf, double weight, double samples)
{
    naming->weight += weight;
    if (!g_array_index(naming->named, NamedSite, leaf).nameless)
        return;
    const Module *module = sites_get(naming->sites, leaf)->module;
    if (module->index >= naming->nameless->len)
        g_array_set_size(naming->nameless, module->index + 1);
    Nameless *nameless = &g_array_index(naming->nameless, Nameless, module->index);
    nameless->binary = module->binary;
    nameless->weight += weight;
    nameless->samples += samples;
}

void naming_note_problems(Naming *naming)
{
    for (guint i = 0; i < naming->nameless->len; i++) {
        const Nameless *nameless = &g_array_index(naming->nameless, Nameless, i);
        if (!nameless->binary || nameless->weight <= NOTABLE_SHARE * naming->weight)
            continue;
        /* A note stays, so while more runs may follow, a few chance samples must not cause one:
         * it takes 40 for the least share, and 2 where nothing has a name. */
        const double share = nameless->weight / naming->weight;
        if (naming->sites->live && nameless->samples * share < 2)
            continue;
        const char *problem = binary_problem(nameless->binary);
        if (problem)
            profile_note(naming->profile, "%s", problem);
    }
}
