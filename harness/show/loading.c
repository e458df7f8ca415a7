#include "harness/show/loading.h"

#include "harness/runner/kernel_cache.h"

Profile *load_profile(const char *path, const Options *options, GPtrArray **spaces, GError **error)
{
    g_autoptr(BinaryStore) binaries = binary_store_new(false, options->symfs);
    g_autofree char *kernel_table = kernel_cache_load(binaries);
    const ReadOptions reading = {.event = options->sampling.event,
                                 .symfs = options->symfs,
                                 .maps = options->maps,
                                 .binaries = binaries};
    Profile *profile = formats_read_any(path, &reading, spaces, error);
    kernel_cache_save(binaries, kernel_table);
    return profile;
}
