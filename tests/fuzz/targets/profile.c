/* Every profile format, through the recogniser. The seeds decide which reader is explored. */
#include "analyzers/formats/folded.h"
#include "analyzers/formats/formats.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) spaces = NULL;
    g_autoptr(Profile) profile = formats_read_any(fuzz_file(bytes, size), NULL, &spaces, &error);
    g_assert((profile == NULL) == (error != NULL));
    if (!profile)
        return 0;
    g_autoptr(Workload) workload = workload_new("input", NULL);
    g_autoptr(Measurement) measurement = measurement_new(profile, workload, NULL);
    fuzz_use_measurement(measurement);
    g_autoptr(GString) folded = g_string_new(NULL);
    folded_write(measurement->running, folded);
    return 0;
}
