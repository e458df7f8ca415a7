/* hotgate's own profile file, which keeps everything in a Profile. formats_read reads it. */
#pragma once

#include "analyzers/profile/profile.h"

/* The file's content. The same profile always gives the same bytes. */
GBytes *native_encode(const Profile *profile);

/* Replaces the file at `path` atomically. */
bool native_write(const Profile *profile, const char *path, GError **error);
