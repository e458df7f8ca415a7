#include "harness/show/shown.h"

#include "analyzers/base/error.h"
#include "analyzers/profile/folding.h"

#include <math.h>
#include <string.h>

enum {
    MOST_SUGGESTIONS = 5
};

void shown_free(Shown *shown)
{
    if (!shown)
        return;
    costs_free(shown->costs);
    g_array_unref(shown->symbols);
    g_free(shown->hottest);
    g_free(shown);
}

static bool choose_grouping(Shown *shown, GError **error)
{
    const char *by = shown->options->by;
    if (!by || g_str_equal(by, "object"))
        shown->grouping = GROUP_OBJECT;
    else if (g_str_equal(by, "command") || g_str_equal(by, "process"))
        shown->grouping = GROUP_COMMAND;
    else if (g_str_equal(by, "thread"))
        shown->grouping = GROUP_THREAD;
    else
        return FAIL(error, ERROR_INPUT, "--by takes object, command or thread, not '%s'", by);
    if (by && shown->options->symbol)
        return FAIL(error, ERROR_INPUT,
                    "--by and --symbol are different views; to group one function's cost, "
                    "use --focus with --by");
    return true;
}

static bool check_view(const Shown *shown, GError **error)
{
    const CostView *view = &shown->view;
    if (shown->costs->table->stacks->len > 0)
        return true;
    if (view->focus || view->processes || view->threads)
        return FAIL(error, ERROR_INPUT,
                    "no stack in %s passes the filters; to see the names that it has, show it "
                    "without them, --by command or --by thread",
                    shown->title);
    if (view->state == STATE_WAITING)
        return FAIL(error, ERROR_INPUT, "%s records no waiting; leave out --waiting", shown->title);
    return true;
}

static const char *name_of(const Shown *shown, SymbolId id)
{
    return profile_symbol(shown->costs->table, id)->name;
}

static bool fail_with_suggestions(const Shown *shown, const SymbolId *ranking, GError **error)
{
    const char *wanted = shown->options->symbol;
    g_autoptr(GString) similar = g_string_new(NULL);
    uint32_t found = 0;
    for (uint32_t i = 0; i < shown->costs->symbol_count && found < MOST_SUGGESTIONS; i++)
        if (strcasestr(name_of(shown, ranking[i]), wanted))
            g_string_append_printf(similar, "%s%.80s", found++ ? ", " : "",
                                   name_of(shown, ranking[i]));
    return FAIL(error, ERROR_INPUT, "%s has no symbol '%s'; %s%s", shown->title, wanted,
                found ? "similar names: " : "a pattern may use * and ?", similar->str);
}

static bool choose_symbols(Shown *shown, GError **error)
{
    const char *wanted = shown->options->symbol;
    g_autofree SymbolId *ranking = costs_ranking(shown->costs, shown->options->inclusive);
    for (uint32_t i = 0; i < shown->costs->symbol_count; i++)
        if (!wanted || name_matches(wanted, name_of(shown, ranking[i])))
            g_array_append_val(shown->symbols, ranking[i]);
    return !wanted || shown->symbols->len > 0 || fail_with_suggestions(shown, ranking, error);
}

Shown *shown_new(const Options *options, const Profile *profile, GError **error)
{
    g_autoptr(Shown) shown = g_new0(Shown, 1);
    shown->options = options;
    shown->title =
        g_str_equal(options->arguments[0], "-") ? "standard input" : options->arguments[0];
    shown->profile = profile;
    shown->symbols = g_array_new(FALSE, FALSE, sizeof(SymbolId));
    shown->view =
        (CostView){.state = options->waiting ? STATE_WAITING : STATE_RUNNING,
                   .both_states = !options->waiting && g_str_equal(profile->event, EVENT_WALL),
                   .exact_names = options->exact_names,
                   .focus = (const char *const *)options->focus,
                   .processes = (const char *const *)options->processes,
                   .threads = (const char *const *)options->threads};
    shown->costs = costs_from_profile(profile, &shown->view);
    shown->hottest = tally_hottest_frames(shown->costs);
    if (!choose_grouping(shown, error) || !check_view(shown, error) ||
        !choose_symbols(shown, error))
        return NULL;
    return g_steal_pointer(&shown);
}

double shown_share(const Shown *shown, double cost)
{
    return shown->costs->total != 0 ? 100 * cost / shown->costs->total : 0;
}

char *shown_location(const Shown *shown, SymbolId symbol)
{
    const Profile *table = shown->costs->table;
    const char *file = profile_symbol(table, symbol)->file;
    if (shown->hottest[symbol] == NO_ID)
        return *file ? g_strdup(file) : NULL;
    const Frame *frame = profile_frame(table, shown->hottest[symbol]);
    file = *frame->file ? frame->file : file;
    return *file ? g_strdup_printf("%s:%u", file, frame->line) : NULL;
}

double shown_whole_stacks(const Shown *shown)
{
    const Profile *table = shown->costs->table;
    double whole = 0;
    double all = 0;
    bool has_stacks = false;
    for (StackId id = 0; id < table->stacks->len; id++) {
        const Stack *stack = profile_stack(table, id);
        if (stack->samples == 0 && shown->costs->samples > 0)
            continue;
        has_stacks |= stack->depth > 1;
        all += stack->weight;
        whole += stack->origin->truncated ? 0 : stack->weight;
    }
    return has_stacks && !table->stacks_estimated ? 100 * whole / all : NAN;
}
