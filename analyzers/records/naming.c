#include "analyzers/records/naming.h"

#define NOTABLE_SHARE 0.05

typedef struct {
    uint32_t first;  /* in `frames`, where the site's are as a caller's */
    uint32_t count;  /* 0 until it is named */
    FrameId as_leaf; /* stands for the first of them where the site was sampled */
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
    GArray *places; /* scratch: CodePlace */
    GArray *stack;  /* scratch: FrameId */
};

Naming *naming_new(const Sites *sites, Profile *profile)
{
    Naming *naming = g_new(Naming, 1);
    *naming = (Naming){.sites = sites,
                       .profile = profile,
                       .named = g_array_new(FALSE, TRUE, sizeof(NamedSite)),
                       .frames = g_array_new(FALSE, FALSE, sizeof(FrameId)),
                       .nameless = g_array_new(FALSE, TRUE, sizeof(Nameless)),
                       .places = g_array_new(FALSE, FALSE, sizeof(CodePlace)),
                       .stack = g_array_new(FALSE, FALSE, sizeof(FrameId))};
    return naming;
}

void naming_free(Naming *naming)
{
    g_array_unref(naming->named);
    g_array_unref(naming->frames);
    g_array_unref(naming->nameless);
    g_array_unref(naming->places);
    g_array_unref(naming->stack);
    g_free(naming);
}

static bool is_nameless(const char *name)
{
    return name[0] == '[' && g_str_has_suffix(name, "]");
}

/* Fills `places`, and returns the object's name. */
static const char *describe(const Site *site, GArray *places)
{
    const Module *module = site->module;
    /* No segment holds an offset that has no address, so no function can be found there. */
    const uint64_t address = site->addressed ? site->code.address : UINT64_MAX;
    g_array_set_size(places, 0);
    if (module->binary)
        binary_describe(module->binary, address, places);
    if (!module->object)
        return binary_object(module->binary, address);

    if (places->len == 0 || is_nameless(g_array_index(places, CodePlace, 0).name)) {
        g_array_set_size(places, 1);
        g_array_index(places, CodePlace, 0) = (CodePlace){.name = module->object};
    }
    return module->object;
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

static void name_site(Naming *naming, const Site *site, NamedSite *named)
{
    const char *object = describe(site, naming->places);
    named->first = naming->frames->len;
    named->count = naming->places->len;
    for (guint i = 0; i < naming->places->len; i++) {
        const CodePlace *place = &g_array_index(naming->places, CodePlace, i);
        Frame frame = {
            .symbol = profile_add_symbol(naming->profile, place->name, object, place->defined_in),
            .file = place->file,
            .line = place->line,
            .inlined = place->inlined};
        if (i == 0) {
            named->as_leaf = profile_add_frame(naming->profile, frame);
            named->nameless = is_nameless(place->name);
        }
        if (!named->nameless)
            frame.site = place->offset;
        const FrameId id = profile_add_frame(naming->profile, frame);
        g_array_append_val(naming->frames, id);
        named->starts_thread = starts_thread(place->name);
        named->replaces_stack |= site->module->in_kernel && replaces_user_stack(place->name);
    }
}

StackId naming_stack(Naming *naming, Origin origin, const SiteId *stack, uint32_t depth)
{
    g_array_set_size(naming->named, naming->sites->all->len);
    g_array_set_size(naming->stack, 0);
    bool user_stack_gone = false;
    for (uint32_t level = 0; level < depth; level++) {
        const Site *site = sites_get(naming->sites, stack[level]);
        /* Inside exit and exec the registers outlive the program that they belong to. */
        if (user_stack_gone && origin.truncated && !site->module->in_kernel)
            break;
        NamedSite *named = &g_array_index(naming->named, NamedSite, site->id);
        if (named->count == 0)
            name_site(naming, site, named);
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
