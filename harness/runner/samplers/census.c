#include "harness/runner/samplers/census.h"

#include "harness/runner/procfs.h"

#include <string.h>

struct Census {
    Recorder *recorder;
    GHashTable *named;  /* tids that were looked up */
    GHashTable *mapped; /* pids whose mappings are known */
};

Census *census_new(Recorder *recorder)
{
    Census *census = g_new(Census, 1);
    *census = (Census){recorder, g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
    return census;
}

void census_free(Census *census)
{
    if (!census)
        return;
    g_hash_table_unref(census->named);
    g_hash_table_unref(census->mapped);
    g_free(census);
}

char *census_fold_name(const char *name)
{
    const char *slash = strchr(name, '/');
    const char *number = slash ? slash + 1 + (slash[1] == 'u') : NULL;
    if (!number || !g_ascii_isdigit(*number))
        return g_strdup(name);
    return g_strdup_printf("%.*sN", (int)(number - name), name);
}

static void name_thread(Census *census, int32_t pid, int32_t tid)
{
    char name[64];
    if (*recorder_thread_name(census->recorder, tid) ||
        !g_hash_table_add(census->named, GINT_TO_POINTER(tid)) ||
        !procfs_read(name, sizeof name, "/proc/%d/task/%d/comm", pid, tid))
        return;
    g_autofree char *folded = census_fold_name(g_strchomp(name));
    recorder_rename(census->recorder, pid, tid, folded);
}

void census_name(Census *census, int32_t pid, int32_t tid)
{
    name_thread(census, pid, pid);
    name_thread(census, pid, tid);
}

void census_map(Census *census, int32_t pid)
{
    if (!g_hash_table_add(census->mapped, GINT_TO_POINTER(pid)))
        return;
    g_autofree char *text = procfs_maps(pid);
    if (text)
        recorder_set_maps(census->recorder, pid, text);
}

void census_saw_exec(Census *census, int32_t pid)
{
    g_hash_table_add(census->mapped, GINT_TO_POINTER(pid));
}
