#pragma once

#include <string.h>

/* The rest of a path within a folder, or NULL. It compares only their spelling. */
static inline const char *path_beneath(const char *path, const char *folder)
{
    const size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    return *folder && strncmp(path, folder, length) == 0 && path[length] == '/' ? path + length + 1
                                                                                : NULL;
}
