#include "harness/report/merge.h"

enum {
    MOST_SHARDS_NAMED = 20
};

G_GNUC_PRINTF(3, 4) static void add_fault(Result *merged, Verdict verdict, const char *format, ...)
{
    WorkloadResult *fault = result_add_workload(merged, "shards");
    fault->verdict = verdict;
    va_list arguments;
    va_start(arguments, format);
    fault->message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

static void check_missing(Result *merged, GHashTable *present, uint32_t count)
{
    const uint32_t missing = count - g_hash_table_size(present);
    g_autoptr(GString) list = g_string_new(NULL);
    for (uint32_t shard = 1, named = 0; named < MIN(missing, (uint32_t)MOST_SHARDS_NAMED); shard++)
        if (!g_hash_table_contains(present, GUINT_TO_POINTER(shard)))
            g_string_append_printf(list, "%s%u/%u", named++ > 0 ? ", " : "", shard, count);
    if (missing > 0)
        add_fault(merged, VERDICT_INCONCLUSIVE,
                  "missing shard%s %s%s: give `hotgate report` the result of every shard",
                  missing > 1 ? "s" : "", list->str, missing > MOST_SHARDS_NAMED ? ", …" : "");
}

/* Shards share out one list, so a name in two of them means that their lists differed, and some
 * other workload may be in none. */
static const char *find_overlap(GHashTable *names, const Result *shard)
{
    for (guint i = 0; i < shard->workloads->len; i++) {
        const WorkloadResult *workload = shard->workloads->pdata[i];
        if (!g_hash_table_add(names, workload->name))
            return workload->name;
    }
    return NULL;
}

static void check_shards(Result *merged, const GPtrArray *parts)
{
    g_autoptr(GHashTable) present = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    uint32_t count = 0;
    for (guint i = 0; i < parts->len; i++) {
        const Result *part = parts->pdata[i];
        if (part->shard == 0)
            continue;
        count = count > 0 ? count : part->shard_count;
        const char *overlap = find_overlap(names, part);
        if (part->shard_count != count)
            add_fault(merged, VERDICT_ERROR,
                      "shard %u/%u does not belong with shards of %u: merge the results of one run",
                      part->shard, part->shard_count, count);
        else if (!g_hash_table_add(present, GUINT_TO_POINTER(part->shard)))
            add_fault(merged, VERDICT_ERROR, "shard %u/%u is repeated: give each shard once",
                      part->shard, count);
        else if (overlap)
            add_fault(merged, VERDICT_ERROR,
                      "%s is in two shards: run every shard on the same commit and workloads",
                      overlap);
    }
    check_missing(merged, present, count);
}

Result *result_merge(GPtrArray *parts)
{
    Result *merged = result_new();
    check_shards(merged, parts);
    for (guint i = 0; i < parts->len; i++) {
        Result *part = parts->pdata[i];
        /* A shard may have nothing to judge; a whole check that had nothing did not pass. */
        if (parts->len > 1 && part->shard == 0 && part->workloads->len == 0)
            add_fault(merged, VERDICT_INCONCLUSIVE, "result %u holds no workload", i + 1);
        if (parts->len == 1) {
            merged->candidates = g_steal_pointer(&part->candidates);
            merged->commit = g_steal_pointer(&part->commit);
        }
        gsize count = 0;
        g_autofree void **workloads = g_ptr_array_steal(part->workloads, &count);
        for (gsize w = 0; w < count; w++)
            g_ptr_array_add(merged->workloads, workloads[w]);
        for (guint n = 0; n < part->notes->len; n++)
            result_note(merged, "%s", (const char *)part->notes->pdata[n]);
    }
    return merged;
}
