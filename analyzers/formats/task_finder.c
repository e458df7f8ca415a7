/* The debug log of SystemTap's task finder (-DDEBUG_TASK_FINDER -DDEBUG_TASK_FINDER_VMA): what
 * each process mapped, and when it ran another program. It holds no samples. */
#include "analyzers/formats/address_space.h"
#include "analyzers/formats/format.h"

#define MAPPING_MARK "a/l/o/p/path"

typedef struct {
    AddressSpace *space; /* NULL until something is mapped in it */
    uint32_t execs;
} Process;

typedef struct {
    Reading *reading;
    GHashTable *processes; /* Process, by pid */
    bool exec_pending;     /* the line that reports an exec has no pid; the next callback does */
} Log;

static Process *process_of(Log *log, uint64_t pid)
{
    Process *process = g_hash_table_lookup(log->processes, GUINT_TO_POINTER(pid));
    if (!process) {
        process = g_new0(Process, 1);
        g_hash_table_insert(log->processes, GUINT_TO_POINTER(pid), process);
    }
    if (log->exec_pending && process->space)
        *process = (Process){.execs = process->execs + 1};
    log->exec_pending = false;
    return process;
}

/* "pid 12, a/l/o/p/path 0xADDRESS 0xLENGTH 0xOFFSET r-xp /path" */
static bool read_mapping(Log *log, Span entry, const char *mark)
{
    Span before = span_between(entry.text, mark);
    Span rest = span_between(mark + strlen(MAPPING_MARK), span_end(entry));
    const Span pid_text = span_take_last_word(&before);
    uint64_t pid;
    uint64_t length;
    MappedRegion region = {0};
    if (!span_ends_with(pid_text, ",") ||
        !span_to_integer((Span){pid_text.text, pid_text.length - 1}, &pid) || pid > INT32_MAX ||
        !span_to_hex(span_take_word(&rest), &region.extent.start) ||
        !span_to_hex(span_take_word(&rest), &length) ||
        !span_to_hex(span_take_word(&rest), &region.extent.offset) ||
        region.extent.start + length <= region.extent.start)
        return false;
    region.extent.end = region.extent.start + length;
    const Span permissions = span_take_word(&rest);
    /* A web page may show the log as a table, with bars between its cells. */
    const char *bar = span_find(rest, " |");
    const Span path = span_trim(bar ? span_between(rest.text, bar) : rest);
    if (permissions.length != sizeof region.permissions - 1 || path.length == 0)
        return false;
    memcpy(region.permissions, permissions.text, permissions.length);
    Process *process = process_of(log, pid);
    if (!process->space)
        process->space = address_spaces_add(log->reading->spaces, (int32_t)pid, process->execs);
    address_space_map(process->space, region, path);
    return true;
}

static void read_entry(Log *log, Span entry)
{
    const char *mark = span_find(entry, MAPPING_MARK);
    const char *callback = span_find(entry, "__stp_call_callbacks:");
    const char *pid_field = callback ? span_find(entry, " pid=") : NULL;
    if (mark) {
        if (!read_mapping(log, entry, mark))
            reading_broken_line(log->reading);
    } else if (span_find(entry, "task_finder_target_exec:")) {
        log->exec_pending = true;
    } else if (pid_field && span_find(entry, " register_p=")) {
        Span rest = span_between(pid_field + strlen(" pid="), span_end(entry));
        uint64_t pid;
        if (span_to_integer(span_take_word(&rest), &pid) && pid <= INT32_MAX)
            process_of(log, pid);
    }
}

/* Each entry starts with "function:line:", which finds them where line breaks were lost. */
static void read_line(Log *log, Span line)
{
    const char *start = line.text;
    for (Span rest = line; rest.length > 0;) {
        const Span word = span_take_word(&rest);
        if (span_ends_with(word, ":") && (span_find(word, "_stp_") || span_find(word, "stap_"))) {
            read_entry(log, span_between(start, word.text));
            start = word.text;
        }
    }
    read_entry(log, span_between(start, span_end(line)));
}

static Match recognise_task_finder(const Head *head)
{
    const bool is_log =
        strstr(head->text, ", " MAPPING_MARK " ") || strstr(head->text, "__stp_utrace_attach:");
    return is_log ? MATCH_LIKELY : MATCH_NONE;
}

static bool read_task_finder(Reading *reading, GError **error)
{
    g_autoptr(GHashTable) processes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Log log = {.reading = reading, .processes = processes};
    reading->spaces = address_spaces_new();
    while (reading_next_line(reading))
        read_line(&log, (Span){reading->line.text, reading->line.length});
    return reading->spaces->len > 0 ||
           FAIL(error, ERROR_INPUT,
                "this SystemTap log lists no mappings; run stap with -DDEBUG_TASK_FINDER_VMA");
}

const Format format_task_finder = {"SystemTap task-finder log", recognise_task_finder,
                                   read_task_finder};
