/* Names the raw addresses of a profile by a process's mappings. */
#pragma once

#include "analyzers/formats/formats.h"

/* The AddressSpace pointers of a /proc/PID/maps or a SystemTap task-finder log. */
GPtrArray *maps_read(const char *path, GError **error);

/* A copy of the profile in which each symbol named "0x..." is named by the file mapped there, or
 * where that file is missing, after it. Later address spaces come first. `symfs` may be NULL. */
Profile *maps_name_addresses(const Profile *raw, const GPtrArray *spaces, const char *symfs);
