/* Follows the programs that each side's `setup` left running. Where both want one address, one of
 * them answers the runs of both sides, and the other is never measured. */
#pragma once

#include "harness/compare/comparison.h"

typedef struct Servers Servers;

/* Finds hotgate's descendants that run a program or script from beneath a side's root. Call it
 * between rounds. */
Servers *servers_find(const char *const roots[SIDE_COUNT]);
void servers_free(Servers *servers);

/* Call it after each later round. */
void servers_count_round(Servers *servers);

/* Whether one side's servers worked in every round and the other's next to never, and a gain in
 * `wall` time does not explain it. */
bool servers_were_shared(const Servers *servers, const Change *wall);
