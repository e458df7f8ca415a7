#include "harness/suite/source_path.h"

#include "analyzers/base/paths.h"

#include <glib.h>
#include <stdlib.h>

char *source_path_shorten(const char *root, const char *file)
{
    if (!root || !file || !g_path_is_absolute(file))
        return g_strdup(file);
    g_autofree char *path = g_canonicalize_filename(file, NULL);
    const char *relative = path_beneath(path, root);
    return g_strdup(relative ? relative : path);
}

char *source_path_find(const char *root, const char *file, const char *boundary)
{
    if (!root || !file)
        return NULL;
    /* A path that climbs is relative to a build folder, which usually lies in the root. */
    while (g_str_has_prefix(file, "../"))
        file += strlen("../");
    g_autofree char *path =
        g_path_is_absolute(file) ? g_strdup(file) : g_build_filename(root, file, NULL);
    g_autofree char *real = realpath(path, NULL);
    g_autofree char *real_boundary = realpath(boundary, NULL);
    const char *relative = real && real_boundary ? path_beneath(real, real_boundary) : NULL;
    if (!relative || *relative == '.' || strstr(relative, "/.") ||
        !g_file_test(real, G_FILE_TEST_IS_REGULAR))
        return NULL;
    return g_strdup(relative);
}
