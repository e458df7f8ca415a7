#include "analyzers/profile/stated.h"

/* The weight of the stacks that hold a symbol. */
typedef struct {
    double all;
    double outermost; /* with no other member of its group further out */
    uint32_t seen_in; /* the latest such stack, counting from 1 */
    bool in_company;  /* its group has other members; else the weights stay 0 */
} Reach;

typedef struct {
    uint32_t members;
    uint32_t seen_in;
    double sum;
    double largest;
    bool stated;
} Group;

/* Returns the weight of all stacks. */
static double find_reaches(const Profile *profile, const uint32_t *group_of, Group *groups,
                           Reach *reaches)
{
    double total = 0;
    for (StackId id = 0; id < profile->stacks->len; id++) {
        const Stack *stack = profile_stack(profile, id);
        total += stack->weight;
        for (uint32_t level = stack->depth; level-- > 0;) {
            const SymbolId symbol = profile_stack_symbol(profile, stack, level);
            if (!reaches[symbol].in_company || reaches[symbol].seen_in == id + 1)
                continue;
            Group *group = &groups[group_of[symbol]];
            reaches[symbol].all += stack->weight;
            reaches[symbol].outermost += group->seen_in == id + 1 ? 0 : stack->weight;
            reaches[symbol].seen_in = group->seen_in = id + 1;
        }
    }
    return total;
}

static void add_member(Group *group, double stated, const Reach *reach)
{
    if (stated <= 0) {
        group->sum += reach->outermost;
        return;
    }
    const double part = reach->all > 0 ? reach->outermost / reach->all : 1;
    group->stated = true;
    group->sum += part * stated;
    /* What is stated for the inner levels of a recursion may count each turn again. */
    if (part > 0)
        group->largest = MAX(group->largest, stated);
}

double *stated_by_group(const Profile *profile, const uint32_t *group_of, uint32_t group_count)
{
    const uint32_t symbols = profile_symbol_count(profile);
    g_autofree Group *groups = g_new0(Group, group_count + 1);
    g_autofree Reach *reaches = g_new0(Reach, symbols + 1);
    for (SymbolId id = 0; id < symbols; id++)
        groups[group_of[id]].members++;
    for (SymbolId id = 0; id < symbols; id++)
        reaches[id].in_company = groups[group_of[id]].members > 1;
    const double total = find_reaches(profile, group_of, groups, reaches);
    for (SymbolId id = 0; id < symbols; id++)
        add_member(&groups[group_of[id]],
                   id < profile->stated->len ? g_array_index(profile->stated, double, id) : 0,
                   &reaches[id]);

    double *costs = g_new0(double, group_count + 1);
    for (uint32_t id = 0; id < group_count; id++)
        if (groups[id].stated)
            costs[id] = MAX(MIN(groups[id].sum, total), groups[id].largest);
    return costs;
}
