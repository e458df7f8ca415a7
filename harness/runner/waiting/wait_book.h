/* Charges one subject's waits to stacks. The length of every wait is known, but the stack only of
 * those that a look happened to meet. The others are shared among the witnesses: the waits that
 * were seen in threads of the same name and were about as long, in this run or an earlier one. */
#pragma once

#include "harness/runner/activity.h"
#include "harness/runner/waiting/glimpse.h"

typedef struct WaitBook WaitBook;

/* The recorder, which fills the profile, must outlive the book. */
WaitBook *wait_book_new(Recorder *recorder, Profile *profile);
void wait_book_free(WaitBook *book);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WaitBook, wait_book_free)

/* Drops the waits that were entered, and keeps the witnesses. */
void wait_book_begin_run(WaitBook *book);

/* `glimpse` is one of this very wait, or NULL. `spacing_ns` is the time that then passed from one
 * look at the thread to the next. */
WaitKind wait_book_enter(WaitBook *book, const ActiveThread *thread, uint64_t length_ns,
                         const Glimpse *glimpse, double spacing_ns);

/* Of the waits of this run. */
double wait_book_unseen_ns(const WaitBook *book);

/* Adds the waits to the profile's latest run, less the delays after their wake-ups. They add no
 * samples, which count the evidence for CPU cost. */
void wait_book_settle(WaitBook *book, Activity *activity);
