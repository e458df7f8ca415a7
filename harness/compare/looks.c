#include "harness/compare/looks.h"

static const double DEFAULT_SECONDS = 10;
static const double DEFAULT_MOST_SECONDS = 30;
static const double FIRST_LOOK = 0.08; /* of the budget */
static const double LOOK_SPACING = 1.4;
/* Below 1, early looks get more than their part of the time: enough to catch a blow-up at once. */
static const double SPENDING_POWER = 0.8;
/* How much longer a failing check may go on in order to name more. */
static const double NAMING_STRETCH = 3;

enum {
    DEFAULT_MOST_ROUNDS = 12
};

Looks looks_plan(double seconds, uint32_t rounds, double alpha)
{
    const bool given = seconds > 0;
    return (Looks){.seconds = given ? seconds : DEFAULT_SECONDS,
                   .most_seconds = given ? seconds : DEFAULT_MOST_SECONDS,
                   .most_rounds = given ? FEWEST_ROUNDS : DEFAULT_MOST_ROUNDS,
                   .rounds = rounds,
                   .alpha = alpha,
                   .next = FIRST_LOOK * fmin(given ? seconds : DEFAULT_SECONDS, DEFAULT_SECONDS)};
}

double looks_due(Looks *looks, uint32_t rounds, double seconds, double round_seconds)
{
    if (looks->rounds > 0) {
        looks->last = rounds >= looks->rounds;
        return looks->last ? looks->alpha : 0;
    }
    if (rounds < FEWEST_ROUNDS)
        return 0;
    const double ahead = seconds + round_seconds;
    const bool reaches_budget = !looks->past_budget && ahead > looks->seconds;
    looks->last = ahead > looks->most_seconds && rounds >= looks->most_rounds;
    if (!looks->last && !reaches_budget && seconds < looks->next)
        return 0;
    looks->past_budget |= reaches_budget;
    looks->next = seconds * LOOK_SPACING;

    const double progress =
        fmin(seconds / looks->most_seconds, (double)rounds / looks->most_rounds);
    const double spent = looks->last ? 1 : pow(fmin(progress, 0.9), SPENDING_POWER);
    const double part = spent - looks->spent;
    looks->spent = spent;
    return part * looks->alpha;
}

bool looks_go_on(Looks *looks, Outlook outlook, double seconds)
{
    if (looks->last)
        return false;
    switch (outlook.standing) {
    case STANDING_CLEAR:
        return false;
    case STANDING_LIKELY:
        return !looks->past_budget;
    case STANDING_UNDECIDED:
        return true;
    case STANDING_GREW:
        if (looks->first_fail <= 0)
            looks->first_fail = seconds;
        if (outlook.may_be_a_blow_up)
            return !looks->past_budget;
        return outlook.more_to_name && !looks->past_budget &&
               seconds * LOOK_SPACING < NAMING_STRETCH * looks->first_fail;
    }
    return false;
}

double looks_unspent(const Looks *looks, double seconds)
{
    return looks->last || seconds <= 0 ? 0 : fdim(looks->seconds / seconds, 1);
}
