/* Turns stacks of sites into stacks of a profile. Each site is looked up once. */
#pragma once

#include "analyzers/profile/profile.h"
#include "analyzers/records/sites.h"

typedef struct Naming Naming;

Naming *naming_new(const Sites *sites, Profile *profile);
void naming_free(Naming *naming);

/* Announces the sites of a stack; naming_look_up then names all that were announced together. */
void naming_expect(Naming *naming, const SiteId *stack, uint32_t depth);
void naming_look_up(Naming *naming);

/* `stack` is leaf first, not empty, and has been looked up. */
StackId naming_stack(Naming *naming, Origin origin, const SiteId *stack, uint32_t depth);

/* Keeps count of the cost that has no name, given the leaf of a stack that has been named. */
void naming_tally(Naming *naming, SiteId leaf, double weight, double samples);

/* Notes on the profile why a binary has no names, if that hides a notable share of all so far. */
void naming_note_problems(Naming *naming);
