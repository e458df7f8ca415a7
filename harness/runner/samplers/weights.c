#include "harness/runner/samplers/weights.h"

/* Interned as bytes. */
typedef struct {
    char process[32];
    char thread[32];
} Account;

struct Ledger {
    Interner *accounts;
    GArray *balances; /* double, by account */
};

WeightSplit weights_split(const ClockTotals *totals)
{
    const double all = totals->accounted;
    if (totals->kernel_visible) {
        /* Not "all less what ticked", which would gather the rounding of every period. */
        const double unsampled = MIN(all, MAX(0, all - totals->covered) + totals->unfinished);
        return (WeightSplit){.sampled = all - unsampled, .unsampled = unsampled};
    }
    /* Only the samples that never came tell how long the kernel ran. */
    const double unsampled = MIN(all, totals->unfinished);
    const double sampled = MIN(all - unsampled, totals->ticked);
    return (WeightSplit){sampled, all - unsampled - sampled, unsampled};
}

Ledger *ledger_new(void)
{
    Ledger *ledger = g_new(Ledger, 1);
    *ledger = (Ledger){interner_new(), g_array_new(FALSE, TRUE, sizeof(double))};
    return ledger;
}

void ledger_free(Ledger *ledger)
{
    if (!ledger)
        return;
    interner_free(ledger->accounts);
    g_array_unref(ledger->balances);
    g_free(ledger);
}

void ledger_add(Ledger *ledger, const char *process, const char *thread, double nanoseconds)
{
    Account account = {0};
    g_strlcpy(account.process, process, sizeof account.process);
    g_strlcpy(account.thread, thread, sizeof account.thread);
    const uint32_t id = interner_add(ledger->accounts, &account, sizeof account, NULL);
    g_array_set_size(ledger->balances, interner_count(ledger->accounts));
    g_array_index(ledger->balances, double, id) += nanoseconds;
}

static double credit(const Ledger *ledger, uint32_t account)
{
    return MAX(0, g_array_index(ledger->balances, double, account));
}

static double all_credit(const Ledger *ledger)
{
    double sum = 0;
    for (uint32_t id = 0; id < ledger->balances->len; id++)
        sum += credit(ledger, id);
    return sum;
}

static void add_line(Profile *profile, const char *name, const char *object, const Ledger *ledger,
                     double weight)
{
    if (weight <= 0)
        return;
    const FrameId frame = profile_add_named_frame(profile, name, object);
    const double factor = weight / all_credit(ledger);
    for (uint32_t id = 0; id < ledger->balances->len; id++) {
        const Account *account = interner_get(ledger->accounts, id, NULL);
        const Origin origin = {.process = account->process, .thread = account->thread};
        if (credit(ledger, id) > 0)
            profile_add_weight(profile, profile_add_stack(profile, origin, &frame, 1),
                               factor * credit(ledger, id), 0);
    }
}

static guint first_cell_of_latest_run(const Profile *profile)
{
    guint first = profile->cells->len;
    while (first > 0 &&
           g_array_index(profile->cells, Cell, first - 1).run + 1 == profile->runs->len)
        first--;
    return first;
}

/* Takes the samples out of the ledger. False when there are none. */
static bool scale_samples(Profile *profile, double wanted, Ledger *ledger)
{
    const guint first = first_cell_of_latest_run(profile);
    double sum = 0;
    for (guint index = first; index < profile->cells->len; index++) {
        const Cell cell = g_array_index(profile->cells, Cell, index);
        if (profile_stack(profile, cell.stack)->origin->state == STATE_RUNNING)
            sum += cell.weight;
    }
    for (guint index = first; index < profile->cells->len && sum > 0; index++) {
        const Cell cell = g_array_index(profile->cells, Cell, index);
        const Origin *origin = profile_stack(profile, cell.stack)->origin;
        if (origin->state != STATE_RUNNING)
            continue;
        profile_add_weight(profile, cell.stack, cell.weight * (wanted / sum - 1), 0);
        ledger_add(ledger, origin->process, origin->thread, -cell.weight);
    }
    return sum > 0;
}

void weights_settle(Profile *profile, WeightSplit split, Ledger *ledger, const char *process)
{
    if (!scale_samples(profile, split.sampled, ledger))
        split.unsampled += split.sampled;
    if (all_credit(ledger) <= 0) {
        g_array_set_size(ledger->balances, 0);
        ledger_add(ledger, process, process, 1);
    }
    add_line(profile, SYMBOL_UNSAMPLED_KERNEL, OBJECT_KERNEL, ledger, split.kernel);
    add_line(profile, SYMBOL_UNSAMPLED, NULL, ledger, split.unsampled);
}
