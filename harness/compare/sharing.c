#include "harness/compare/sharing.h"

#include <string.h>

static const double DUST = 0.01;          /* of the floor */
static const double MOST_SEARCHING = 2e7; /* links looked at */

enum {
    PROPORTIONAL_ROUNDS = 8
};

typedef struct {
    Link *links;
    uint32_t link_count;
    uint32_t count;
    double *wanted; /* by PairId */
    double *left;
    double dust;
    double searched;
    /* Of the latest search: the link over which each pair was reached, or NO_ID. */
    uint32_t *to_giver;
    uint32_t *to_taker;
} Sharing;

static void send(const Sharing *sharing, Link *link, double amount)
{
    link->flow += amount;
    sharing->wanted[link->taker] -= amount;
    sharing->left[link->giver] -= amount;
}

/* Takers ask their givers in proportion to what those have left, and givers that are asked for too
 * much serve all alike. */
static void share_in_proportion(const Sharing *sharing)
{
    Link *links = sharing->links;
    g_autofree double *requests = g_new0(double, sharing->link_count + 1);
    g_autofree double *offered = g_new0(double, sharing->count + 1);
    g_autofree double *asked = g_new0(double, sharing->count + 1);
    for (uint32_t i = 0; i < sharing->link_count; i++) {
        requests[i] =
            fmax(0, fmin(links[i].capacity - links[i].flow, sharing->left[links[i].giver]));
        offered[links[i].taker] += requests[i];
    }
    for (uint32_t i = 0; i < sharing->link_count; i++) {
        if (requests[i] > 0)
            requests[i] *= CLAMP(sharing->wanted[links[i].taker] / offered[links[i].taker], 0, 1);
        asked[links[i].giver] += requests[i];
    }
    for (uint32_t i = 0; i < sharing->link_count; i++)
        if (requests[i] > 0)
            requests[i] *= fmin(1, sharing->left[links[i].giver] / asked[links[i].giver]);
    for (uint32_t i = 0; i < sharing->link_count; i++)
        send(sharing, &links[i], requests[i]);
}

/* A giver with something left that `taker` can reach, if other takers switch givers. Or NO_ID. */
static PairId find_spare_giver(Sharing *sharing, PairId taker)
{
    memset(sharing->to_giver, 0xff, sharing->count * sizeof(uint32_t));
    memset(sharing->to_taker, 0xff, sharing->count * sizeof(uint32_t));
    for (bool further = true; further && sharing->searched < MOST_SEARCHING;) {
        further = false;
        sharing->searched += sharing->link_count + sharing->count;
        for (uint32_t i = 0; i < sharing->link_count; i++) {
            const Link *link = &sharing->links[i];
            const bool at_taker = link->taker == taker || sharing->to_taker[link->taker] != NO_ID;
            const bool at_giver = sharing->to_giver[link->giver] != NO_ID;
            if (at_taker && !at_giver && link->capacity - link->flow > sharing->dust) {
                sharing->to_giver[link->giver] = i;
                if (sharing->left[link->giver] > sharing->dust)
                    return link->giver;
                further = true;
            } else if (at_giver && !at_taker && link->flow > sharing->dust) {
                sharing->to_taker[link->taker] = i;
                further = true;
            }
        }
    }
    return NO_ID;
}

/* Along the latest search's way from `giver` to `taker`: an augmenting path. */
static void reroute(const Sharing *sharing, PairId giver, PairId taker)
{
    double amount = fmin(sharing->left[giver], sharing->wanted[taker]);
    for (int sending = 0; sending <= 1; sending++)
        for (PairId from = giver;;) {
            Link *taken = &sharing->links[sharing->to_giver[from]];
            if (sending)
                send(sharing, taken, amount);
            else
                amount = fmin(amount, taken->capacity - taken->flow);
            if (taken->taker == taker)
                break;
            Link *freed = &sharing->links[sharing->to_taker[taken->taker]];
            if (sending)
                send(sharing, freed, -amount);
            else
                amount = fmin(amount, freed->flow);
            from = freed->giver;
        }
}

static void serve(Sharing *sharing, double least_wanted)
{
    for (int round = 0; round < PROPORTIONAL_ROUNDS; round++)
        share_in_proportion(sharing);
    for (PairId taker = 0; taker < sharing->count; taker++)
        while (sharing->wanted[taker] > least_wanted && sharing->searched < MOST_SEARCHING) {
            const PairId giver = find_spare_giver(sharing, taker);
            if (giver == NO_ID)
                break;
            reroute(sharing, giver, taker);
        }
}

void sharing_settle(Flows *flows)
{
    const uint32_t count = flows->evidence->pairing->count;
    g_autofree double *wanted = g_new0(double, count + 1);
    g_autofree double *left = g_memdup2(flows->supply, count * sizeof(double));
    g_autofree uint32_t *to_giver = no_ids_new(count);
    g_autofree uint32_t *to_taker = no_ids_new(count);
    Sharing sharing = {.links = (Link *)flows->links->data,
                       .link_count = flows->links->len,
                       .count = count,
                       .wanted = wanted,
                       .left = left,
                       .dust = DUST * flows->evidence->floor,
                       .to_giver = to_giver,
                       .to_taker = to_taker};
    /* New functions come first: all their cost needs explaining, and the others' may be noise. */
    for (int transient = 1; transient >= 0; transient--) {
        for (PairId pair = 0; pair < count; pair++)
            wanted[pair] += flows->transient[pair] == transient ? flows->demand[pair] : 0;
        serve(&sharing, flows->evidence->floor / 2);
    }
}
