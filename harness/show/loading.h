/* Reads a profile that the user names. */
#pragma once

#include "analyzers/formats/formats.h"
#include "harness/cli/options.h"

/* As formats_read_any, as the command line asks and with the cache of the kernel's symbols.
 * Several threads may call it at once. */
Profile *load_profile(const char *path, const Options *options, GPtrArray **spaces, GError **error);
