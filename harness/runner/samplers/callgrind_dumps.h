/* The temporary folder into which the processes of one run under callgrind write their counts.
 * A process writes PID.1, PID.2, ... on its way, and PID when it ends. */
#pragma once

#include <glib.h>

typedef struct Dumps Dumps;

/* Borrows the absolute path of an empty folder, which dumps_free empties again. */
Dumps *dumps_new(const char *folder, GError **error);
void dumps_free(Dumps *dumps);

/* The option that sends callgrind there, newly allocated. */
char *dumps_option(const Dumps *dumps);

/* The numbers start anew after an exec, so finished dumps must be moved out of harm's way: call
 * dumps_secure whenever the descriptor is readable. */
int dumps_descriptor(const Dumps *dumps);
void dumps_secure(Dumps *dumps);

/* The paths of all dumps, once the run is over. Fails if any is missing. */
char **dumps_finish(Dumps *dumps, GError **error);
