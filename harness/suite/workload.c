#include "harness/suite/workload.h"

#include "harness/suite/texts.h"

#include <stdlib.h>
#include <string.h>

enum {
    HASH_DIGITS = 16
};

Workload *workload_new(const char *name, const char *const *command)
{
    Workload *workload = g_new0(Workload, 1);
    workload->name = g_strdup(name);
    workload->command = g_strdupv((char **)command);
    workload->policy = POLICY_UNSET;
    return workload;
}

void workload_free(Workload *workload)
{
    if (!workload)
        return;
    char **const lists[] = {workload->command, workload->requires, workload->build,
                            workload->setup,   workload->prepare,  workload->teardown,
                            workload->env,     workload->focus,    workload->processes,
                            workload->threads};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_strfreev(lists[i]);
    char *const texts[] = {workload->name,       workload->directory, workload->stdin_path,
                           workload->operations, workload->sampler,   workload->event};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    if (workload->policy.rules)
        g_array_unref(workload->policy.rules);
    g_free(workload);
}

/* What is absent adds nothing, so that a new key leaves existing hashes as they are. */
static void hash_text(GChecksum *sum, const char *key, const char *text)
{
    if (!text)
        return;
    g_checksum_update(sum, (const guchar *)key, (gssize)strlen(key) + 1);
    g_checksum_update(sum, (const guchar *)text, (gssize)strlen(text) + 1);
}

static void hash_list(GChecksum *sum, const char *key, char *const *list)
{
    for (; list && *list; list++)
        hash_text(sum, key, *list);
}

static void hash_set(GChecksum *sum, const char *key, char **list)
{
    if (!list)
        return;
    g_auto(GStrv) sorted = g_strdupv(list);
    qsort(sorted, g_strv_length(sorted), sizeof *sorted, compare_texts);
    hash_list(sum, key, sorted);
}

char *workload_hash(const Workload *workload)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    hash_list(sum, "command", workload->command);
    hash_list(sum, "setup", workload->setup);
    hash_list(sum, "prepare", workload->prepare);
    hash_set(sum, "env", workload->env);
    hash_text(sum, "directory", workload->directory);
    hash_text(sum, "stdin", workload->stdin_path);
    hash_text(sum, "scope", workload->scope == SCOPE_SYSTEM ? "system" : NULL);
    hash_set(sum, "focus", workload->focus);
    hash_set(sum, "processes", workload->processes);
    hash_set(sum, "threads", workload->threads);
    hash_text(sum, "operations", workload->operations);
    return g_strndup(g_checksum_get_string(sum), HASH_DIGITS);
}
