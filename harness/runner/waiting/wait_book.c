#include "harness/runner/waiting/wait_book.h"

#include "harness/runner/clock.h"

/* Waits are classed by length: up to this, up to twice this, and so on. */
#define BRIEF_NS (64 * MICROSECOND)
/* The say of a witness that could not have been missed, for when there is no other. */
#define CERTAIN_SAY 0.01

/* In place of a TraceId. */
#define TRACE_UNSEEN NO_ID
#define TRACE_UNREADABLE (NO_ID - 1)

enum {
    FARTHEST_CLASS = 2 /* from which witnesses stand in */
};

/* Keys are interned as bytes. */
typedef struct {
    const char *process;
    const char *thread;
    uint32_t is_first; /* a process's first thread seldom does what its namesakes do */
    int32_t length_class;
} Group;

typedef struct {
    uint32_t group;
    TraceId trace;
} Witness;

typedef struct {
    double length_ns;
    double timed_ns; /* the part of it in sleeps */
} Sum;

/* A Sum for each distinct key. */
typedef struct {
    Interner *keys;
    GArray *sums;
} Table;

struct WaitBook {
    Recorder *recorder;
    Profile *profile;
    Table groups;    /* the length that their witnesses stand for */
    Table witnesses; /* the length of the unseen waits that each stands for */
    Table entries;   /* the waits of this run, by Witness */
    double unseen_ns;
};

static Table table_new(void)
{
    return (Table){interner_new(), g_array_new(FALSE, TRUE, sizeof(Sum))};
}

static void table_free(Table table)
{
    interner_free(table.keys);
    g_array_unref(table.sums);
}

static uint32_t table_add(Table table, const void *key, size_t size)
{
    const uint32_t id = interner_add(table.keys, key, size, NULL);
    g_array_set_size(table.sums, interner_count(table.keys));
    return id;
}

static Sum *table_sum(Table table, uint32_t id)
{
    return &g_array_index(table.sums, Sum, id);
}

WaitBook *wait_book_new(Recorder *recorder, Profile *profile)
{
    WaitBook *book = g_new(WaitBook, 1);
    *book = (WaitBook){recorder, profile, table_new(), table_new(), table_new(), 0};
    return book;
}

void wait_book_free(WaitBook *book)
{
    if (!book)
        return;
    table_free(book->groups);
    table_free(book->witnesses);
    table_free(book->entries);
    g_free(book);
}

void wait_book_begin_run(WaitBook *book)
{
    table_free(book->entries);
    book->entries = table_new();
    book->unseen_ns = 0;
}

static void add_witness(WaitBook *book, const Witness *witness, bool timed, double length_ns,
                        double spacing_ns)
{
    /* Its chance to be seen was length / spacing, so with its like it makes up one spacing. */
    const double say = MAX(spacing_ns - length_ns, CERTAIN_SAY * MIN(length_ns, spacing_ns));
    table_sum(book->witnesses, table_add(book->witnesses, witness, sizeof *witness))->length_ns +=
        say;
    Sum *group = table_sum(book->groups, witness->group);
    group->length_ns += say;
    group->timed_ns += timed ? say : 0;
}

WaitKind wait_book_enter(WaitBook *book, const ActiveThread *thread, uint64_t length_ns,
                         const Glimpse *glimpse, double spacing_ns)
{
    const Group group = {recorder_process_name(book->recorder, thread->pid),
                         recorder_thread_name(book->recorder, thread->tid),
                         thread->pid == thread->tid,
                         length_ns < BRIEF_NS ? 0 : (int32_t)g_bit_storage(length_ns / BRIEF_NS)};
    Witness witness = {table_add(book->groups, &group, sizeof group), TRACE_UNSEEN};
    WaitKind kind = {0};
    if (glimpse) {
        witness.trace = glimpse->result == GLIMPSE_SEEN ? glimpse->trace : TRACE_UNREADABLE;
        add_witness(book, &witness, glimpse->timed, (double)length_ns, spacing_ns);
        kind.timed = glimpse->timed;
        kind.asked_ns = glimpse->asked_ns;
    } else {
        const Sum *like = table_sum(book->groups, witness.group);
        book->unseen_ns += (double)length_ns;
        kind.timed = like->timed_ns > like->length_ns / 2;
    }
    kind.account = table_add(book->entries, &witness, sizeof witness);
    table_sum(book->entries, kind.account)->length_ns += (double)length_ns;
    return kind;
}

double wait_book_unseen_ns(const WaitBook *book)
{
    return book->unseen_ns;
}

static void charge(WaitBook *book, const Witness *witness, double weight)
{
    if (weight < 1)
        return;
    if (witness->trace < TRACE_UNREADABLE) {
        recorder_count(book->recorder, witness->trace, weight, 0);
        return;
    }
    const Group *group = interner_get(book->groups.keys, witness->group, NULL);
    const FrameId frame = profile_add_named_frame(
        book->profile,
        witness->trace == TRACE_UNSEEN ? SYMBOL_UNSAMPLED_WAIT : SYMBOL_UNREADABLE_WAIT, NULL);
    const Origin origin = {group->process, group->thread, STATE_WAITING, false};
    profile_add_weight(book->profile, profile_add_stack(book->profile, origin, &frame, 1), weight,
                       0);
}

/* The group nearest in length that has witnesses, or NO_ID. */
static uint32_t find_stand_in(WaitBook *book, uint32_t id)
{
    const Group *own = interner_get(book->groups.keys, id, NULL);
    for (int32_t step = 0; step <= 2 * FARTHEST_CLASS; step++) {
        Group near = *own;
        near.length_class += step % 2 ? (step + 1) / 2 : -step / 2;
        const uint32_t found = table_add(book->groups, &near, sizeof near);
        if (table_sum(book->groups, found)->length_ns > 0)
            return found;
    }
    return NO_ID;
}

void wait_book_settle(WaitBook *book, Activity *activity)
{
    g_autofree double *unseen = g_new0(double, book->groups.sums->len + 1);
    for (uint32_t id = 0; id < book->entries.sums->len; id++) {
        const Witness *entry = interner_get(book->entries.keys, id, NULL);
        const double weight =
            table_sum(book->entries, id)->length_ns - activity_delay_ns(activity, id);
        const uint32_t stand_in =
            entry->trace == TRACE_UNSEEN ? find_stand_in(book, entry->group) : NO_ID;
        if (stand_in == NO_ID)
            charge(book, entry, weight);
        else
            unseen[stand_in] += weight;
    }
    for (uint32_t id = 0; id < book->witnesses.sums->len; id++) {
        const Witness *witness = interner_get(book->witnesses.keys, id, NULL);
        charge(book, witness,
               unseen[witness->group] * table_sum(book->witnesses, id)->length_ns /
                   table_sum(book->groups, witness->group)->length_ns);
    }
    recorder_flush(book->recorder);
}
