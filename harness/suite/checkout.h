/* A commit's files in the user's cache folder, where build products stay for the next time. It is
 * a repository of its own, of which the user's knows nothing. */
#pragma once

#include "harness/suite/git.h"

typedef struct {
    char *root; /* the project's root within it; absent on disk if the commit lacks that folder */
    int lock;
} Checkout;

/* Makes or reuses the checkout, with its submodules, and holds it until it is freed. While another
 * holder has it, this makes a second one; it never waits. Evicts those unused for longest. */
Checkout *checkout_open(const Repository *repository, const char *commit, GError **error);
void checkout_free(Checkout *checkout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Checkout, checkout_free)
