#include "harness/suite/workload.h"

#include "harness/text/texts.h"

#include <stdlib.h>
#include <string.h>

#define SIZE_MARK "(?<!\\$)\\{N\\}"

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
    if (workload->sizes)
        g_array_unref(workload->sizes);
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
    for (guint i = 0; workload->sizes && i < workload->sizes->len; i++) {
        g_autofree char *size = g_strdup_printf("%.0f", g_array_index(workload->sizes, double, i));
        hash_text(sum, "scale", size);
    }
    return g_strndup(g_checksum_get_string(sum), HASH_DIGITS);
}

uint32_t workload_size_count(const Workload *workload)
{
    return workload->sizes ? workload->sizes->len : 1;
}

Workload workload_at_size(const Workload *workload, uint32_t index)
{
    Workload sized = *workload;
    sized.size = workload->sizes ? g_array_index(workload->sizes, double, index) : 0;
    return sized;
}

char *workload_expand(const Workload *workload, const char *text)
{
    if (!text || !workload->sizes || !strstr(text, "{N}"))
        return g_strdup(text);
    const double largest = g_array_index(workload->sizes, double, workload->sizes->len - 1);
    g_autofree char *size = g_strdup_printf("%.0f", workload->size > 0 ? workload->size : largest);
    g_autoptr(GRegex) mark = g_regex_new(SIZE_MARK, G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(mark, text, -1, 0, size, 0, NULL);
}

char **workload_expand_all(const Workload *workload, char *const *texts)
{
    char **copy = texts ? g_new0(char *, g_strv_length((char **)texts) + 1) : NULL;
    for (size_t i = 0; texts && texts[i]; i++)
        copy[i] = workload_expand(workload, texts[i]);
    return copy;
}

bool workload_mentions_size(char *const *texts)
{
    for (; texts && *texts; texts++)
        if (g_regex_match_simple(SIZE_MARK, *texts, G_REGEX_RAW, 0))
            return true;
    return false;
}
