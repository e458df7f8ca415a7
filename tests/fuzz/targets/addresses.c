/* Lists of addresses: /proc/PID/maps, task-finder logs, kallsyms and perf maps. The files that
 * mappings name are not opened. */
#include "analyzers/formats/maps.h"
#include "analyzers/symbols/jit_map.h"
#include "analyzers/symbols/kallsyms.h"
#include "analyzers/symbols/kernel_table.h"
#include "tests/fuzz/fuzz.h"

#include <glib/gstdio.h>
#include <unistd.h>

static const uint64_t PROBES[] = {0, 0x1000, 0x1010, 0x2040, 0xffffffff81000010, UINT64_MAX};

static void read_mappings(const char *path)
{
    g_autoptr(GPtrArray) spaces = maps_read(path, NULL);
    for (guint i = 0; spaces && i < spaces->len; i++) {
        const GArray *regions = ((const AddressSpace *)spaces->pdata[i])->regions;
        uint64_t reached = 0;
        for (guint r = 0; r < regions->len; r++) {
            const Extent *extent = &g_array_index(regions, MappedRegion, r).extent;
            g_assert(reached <= extent->start && extent->start < extent->end);
            reached = extent->end;
        }
    }
}

static void read_kallsyms(const char *path)
{
    Kallsyms *kallsyms = kallsyms_open(path, NULL);
    g_autoptr(GBytes) table = kallsyms_make_table(kallsyms);
    g_assert(!table || kernel_table_is_valid(table));
    kallsyms_anchor(kallsyms, "_text", 0x1000);
    for (size_t i = 0; i < G_N_ELEMENTS(PROBES); i++) {
        uint64_t offset;
        Function function;
        kallsyms_find(kallsyms, PROBES[i], &offset);
        if (table && kernel_table_find(table, PROBES[i], &function))
            g_assert(function.start <= PROBES[i] && PROBES[i] < function.end);
    }
    kallsyms_free(kallsyms);
}

/* A perf map is never read through a link, so it needs a real file. */
static void read_jit_map(const uint8_t *bytes, size_t size)
{
    g_autofree char *path = NULL;
    const int descriptor = g_file_open_tmp("hotgate-XXXXXX", &path, NULL);
    if (write(descriptor, bytes, size) != (ssize_t)size)
        g_error("cannot store the input");
    close(descriptor);
    g_autoptr(GStringChunk) texts = g_string_chunk_new(256);
    JitMap *map = jit_map_new(path, 0, texts);
    jit_map_refresh(map);
    g_unlink(path);
    for (size_t i = 0; i < G_N_ELEMENTS(PROBES); i++) {
        CodePlace place;
        if (jit_map_find(map, PROBES[i], &place))
            g_assert(*place.name);
    }
    jit_map_free(map);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const char *path = fuzz_file(bytes, size);
    read_mappings(path);
    read_kallsyms(path);
    read_jit_map(bytes, size);
    return 0;
}
