#include "analyzers/symbols/kallsyms.h"

#include "analyzers/base/threads.h"
#include "analyzers/symbols/kernel_table.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum {
    READ_SIZE = 1 << 16,
    LONGEST_FUNCTION = 1 << 17, /* sizes are not listed; this bounds the last one before a gap */
    HIDDEN_AFTER = 64,          /* functions at address zero */
};

struct Kallsyms {
    char *path;
    GBytes *table;   /* or NULL */
    Function found;  /* in the table */
    bool unread;     /* the table has sufficed so far */
    GThread *reader; /* until it is joined, the fields after `abandoned` are its own */
    char *anchor;    /* not yet applied; or NULL */
    uint64_t anchor_address;
    uint64_t shift;
    int abandoned;

    GStringChunk *texts;
    GArray *landmarks; /* Function: those that may serve as an anchor */
    FunctionTable *functions;
    uint32_t listed;
    uint32_t zeros;
};

/* "ffffffffc0a01230 t btrfs_search_slot\t[btrfs]" */
static void read_line(Kallsyms *kallsyms, char *line)
{
    uint64_t address = 0;
    for (; g_ascii_isxdigit(*line); line++)
        address = address << 4 | (uint64_t)((*line & 0xf) + (*line > '9' ? 9 : 0));
    if (line[0] != ' ' || !line[1] || !strchr("tTwW", line[1]) || line[2] != ' ')
        return;
    char *name = line + 3;
    if (address == 0 || name[0] == '$') {
        kallsyms->zeros += address == 0;
        return;
    }
    char *module = strchr(name, '\t');
    if (module)
        *module++ = '\0';
    const bool ends_text = strcmp(name, "_etext") == 0 || strcmp(name, "_einittext") == 0;
    const Function function = {
        .name = g_string_chunk_insert(kallsyms->texts, name),
        .origin = module ? g_string_chunk_insert_const(kallsyms->texts, module) : "",
        .start = address,
        .end = ends_text ? address : address + MIN(LONGEST_FUNCTION, UINT64_MAX - address),
        .exposure = g_ascii_isupper(line[1]) ? EXPOSURE_PUBLIC : EXPOSURE_LOCAL,
        .open_ended = true,
    };
    function_table_add(kallsyms->functions, function);
    kallsyms->listed++;
    if (name[0] == '_' && name[1] != '_' && g_str_has_suffix(name, "text"))
        g_array_append_val(kallsyms->landmarks, function);
}

static void *read_all(void *data)
{
    Kallsyms *kallsyms = data;
    const int descriptor = open(kallsyms->path, O_RDONLY | O_CLOEXEC);
    g_autofree char *buffer = g_malloc(READ_SIZE);
    size_t held = 0;
    while (descriptor >= 0 && kallsyms->zeros < HIDDEN_AFTER &&
           !g_atomic_int_get(&kallsyms->abandoned)) {
        const ssize_t count = read(descriptor, buffer + held, READ_SIZE - held);
        if (count <= 0)
            break;
        char *line = buffer;
        const char *end = buffer + held + count;
        for (char *stop; (stop = memchr(line, '\n', (size_t)(end - line))); line = stop + 1) {
            *stop = '\0';
            read_line(kallsyms, line);
        }
        held = (size_t)(end - line);
        memmove(buffer, line, held);
    }
    if (descriptor >= 0)
        close(descriptor);
    function_table_finish(kallsyms->functions);
    return NULL;
}

Kallsyms *kallsyms_open(const char *path, GBytes *table)
{
    Kallsyms *kallsyms = g_new0(Kallsyms, 1);
    kallsyms->path = g_strdup(path);
    kallsyms->texts = g_string_chunk_new(READ_SIZE);
    kallsyms->landmarks = g_array_new(FALSE, FALSE, sizeof(Function));
    kallsyms->functions = function_table_new();
    if (table) {
        kallsyms->table = g_bytes_ref(table);
        kallsyms->unread = true;
        return kallsyms;
    }

    kallsyms->reader = thread_start(read_all, kallsyms);
    if (!kallsyms->reader)
        read_all(kallsyms);
    return kallsyms;
}

static void finish_reading(Kallsyms *kallsyms)
{
    if (kallsyms->unread && !kallsyms->abandoned)
        read_all(kallsyms);
    kallsyms->unread = false;
    if (kallsyms->reader)
        g_thread_join(g_steal_pointer(&kallsyms->reader));
    for (unsigned i = 0; kallsyms->anchor && i < kallsyms->landmarks->len; i++) {
        const Function *landmark = &g_array_index(kallsyms->landmarks, Function, i);
        if (strcmp(landmark->name, kallsyms->anchor) == 0)
            kallsyms->shift = kallsyms->anchor_address - landmark->start;
    }
    g_clear_pointer(&kallsyms->anchor, g_free);
}

void kallsyms_free(Kallsyms *kallsyms)
{
    if (!kallsyms)
        return;
    g_atomic_int_set(&kallsyms->abandoned, 1);
    finish_reading(kallsyms);
    function_table_free(kallsyms->functions);
    g_array_unref(kallsyms->landmarks);
    g_string_chunk_free(kallsyms->texts);
    g_bytes_unref(kallsyms->table);
    g_free(kallsyms->path);
    g_free(kallsyms);
}

void kallsyms_anchor(Kallsyms *kallsyms, const char *symbol, uint64_t address)
{
    g_clear_pointer(&kallsyms->anchor, g_free);
    kallsyms->shift = 0;
    if (address == 0) /* it was hidden from the recording */
        return;
    if (kallsyms->table && g_str_equal(symbol, KERNEL_TABLE_ANCHOR) &&
        kernel_table_anchor(kallsyms->table) != 0) {
        kallsyms->shift = address - kernel_table_anchor(kallsyms->table);
    } else {
        kallsyms->anchor = g_strdup(symbol);
        kallsyms->anchor_address = address;
    }
}

bool kallsyms_are_hidden(Kallsyms *kallsyms)
{
    if (kallsyms->table)
        return false;
    finish_reading(kallsyms);
    return kallsyms->listed == 0;
}

const Function *kallsyms_find(Kallsyms *kallsyms, uint64_t address, uint64_t *offset)
{
    const Function *function = &kallsyms->found;
    if (!kallsyms->table || kallsyms->anchor ||
        !kernel_table_find(kallsyms->table, address - kallsyms->shift, &kallsyms->found)) {
        finish_reading(kallsyms);
        function = function_table_find(kallsyms->functions, address - kallsyms->shift);
    }
    if (!function || (kallsyms->shift != 0 && *function->origin))
        return NULL;
    *offset = address - kallsyms->shift - function->start;
    return function;
}

GBytes *kallsyms_make_table(Kallsyms *kallsyms)
{
    if (kallsyms->table || kallsyms_are_hidden(kallsyms))
        return NULL;
    return kernel_table_make(kallsyms->functions);
}
