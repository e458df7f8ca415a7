#include "tests/fuzz/fuzz.h"

#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

const char *fuzz_file(const uint8_t *bytes, size_t size)
{
    static int descriptor = -1;
    static char path[32];
    if (descriptor < 0) {
        descriptor = memfd_create("input", MFD_CLOEXEC);
        g_snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    }
    if (ftruncate(descriptor, (off_t)size) != 0 ||
        pwrite(descriptor, bytes, size, 0) != (ssize_t)size)
        g_error("cannot store the input");
    return path;
}

void fuzz_check_costs(const CostVector *costs)
{
    g_assert(isfinite(costs->total));
    for (SymbolId id = 0; id < costs->symbol_count; id++) {
        const SymbolCost *cost = &costs->symbols[id];
        g_assert(isfinite(cost->self) && isfinite(cost->inclusive));
    }
}
