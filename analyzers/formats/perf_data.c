/* The files of `perf record`, through the same decoder, unwinder and names as live sampling. */
#include "analyzers/formats/format.h"
#include "analyzers/formats/perf_data_header.h"
#include "analyzers/records/perf_order.h"
#include "analyzers/symbols/image.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/utsname.h>

typedef struct {
    PerfDataHeader *header;
    GArray *sampled; /* bool, by event; may be shorter */
} Survey;

static Match recognise(const Head *head)
{
    static const char *const magics[] = {PERF_DATA_MAGIC, "2ELIFREP", "PERFFILE"};
    for (size_t i = 0; i < G_N_ELEMENTS(magics); i++)
        if (g_str_has_prefix(head->text, magics[i]))
            return MATCH_CERTAIN;
    return MATCH_NONE;
}

/* Build ids and the names of events come after the samples that need them, so input that cannot be
 * read twice goes to a nameless file first. */
static GMappedFile *spool(Source *source, GError **error)
{
    enum {
        STEP = 1 << 20
    };
    FILE *file = tmpfile();
    bool written = file != NULL;
    for (size_t size = STEP; written && size == STEP;) {
        const uint8_t *bytes = source_take(source, STEP, &size);
        written = fwrite(bytes, 1, size, file) == size;
    }
    GMappedFile *mapping = NULL;
    if (written && fflush(file) == 0)
        mapping = g_mapped_file_new_from_fd(fileno(file), FALSE, error);
    else
        g_set_error(error, HOTGATE_ERROR, ERROR_SYSTEM,
                    "cannot make a temporary copy: %s; give the perf.data as a plain file",
                    g_strerror(errno));
    if (file)
        fclose(file);
    return mapping;
}

static void mark_sampled(Survey *survey, uint32_t event)
{
    if (event >= survey->sampled->len)
        g_array_set_size(survey->sampled, event + 1);
    g_array_index(survey->sampled, bool, event) = true;
}

static void survey_sample(Survey *survey, Cursor bytes)
{
    const PerfDecoder *decoder = survey->header->decoder;
    PerfRecord record;
    if (!perf_decode(decoder, bytes, &record))
        return;
    mark_sampled(survey, record.event);
    const uint64_t format = record.attributes->read_format;
    PerfCounter counter;
    for (uint32_t event; record.sample.counters.left > 0 &&
                         perf_next_counter(&record.sample.counters, format, &counter);)
        if (perf_decoder_find_id(decoder, counter.id, &event))
            mark_sampled(survey, event);
}

static void survey_record(void *context, uint32_t type, Cursor bytes, GBytes *block)
{
    Survey *survey = context;
    if (type >= TOOL_RECORD_FIRST && !block)
        perf_data_header_add(survey->header, bytes);
    while (type == PERF_RECORD_SAMPLE && bytes.left > 0)
        survey_sample(survey, cursor_part(&bytes, perf_record_header(bytes).size));
}

/* Which events have samples. A first pass finds out, unless there is only one that can. */
static GArray *find_sampled_events(PerfDataHeader *header)
{
    Survey survey = {header, g_array_new(FALSE, TRUE, sizeof(bool))};
    uint32_t candidates = 0;
    for (uint32_t event = 0; event < perf_decoder_event_count(header->decoder); event++) {
        const struct perf_event_attr *attributes = perf_decoder_event(header->decoder, event);
        if (attributes->type != PERF_TYPE_SOFTWARE || attributes->config != PERF_COUNT_SW_DUMMY) {
            mark_sampled(&survey, event);
            candidates++;
        }
    }
    if (candidates != 1) {
        g_array_set_size(survey.sampled, 0);
        Cursor data = header->data;
        perf_data_walk(&data, survey_record, &survey);
    }
    return survey.sampled;
}

/* A hybrid processor counts one event on each kind of core: "cpu_atom/cycles/", "cpu_core/cycles/".
 */
static bool same_on_other_cores(const char *name, const char *other)
{
    const char *event = strchr(name, '/');
    const char *other_event = strchr(other, '/');
    return g_str_has_prefix(name, "cpu_") && g_str_has_prefix(other, "cpu_") && event &&
           other_event && g_str_equal(event, other_event);
}

/* Selects nothing where there are no samples. */
static bool select_events(Reading *reading, const PerfDataHeader *header, const GArray *sampled,
                          PerfFeed *feed, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t event = 0; event < sampled->len; event++)
        if (g_array_index(sampled, bool, event)) {
            g_ptr_array_add(names, perf_data_event_name(header, event));
            g_array_append_val(events, event);
        }
    if (names->len == 0)
        return true;
    const int chosen =
        reading_choose_event(reading, (const char *const *)names->pdata, names->len, 0, error);
    if (chosen < 0)
        return false;
    const char *name = names->pdata[chosen];
    profile_set_event(reading->profile, name, event_period_unit(name));
    perf_feed_select(feed, g_array_index(events, uint32_t, chosen));
    if (g_strcmp0(reading->options->event, name) == 0)
        return true;
    for (guint i = 0; i < names->len; i++)
        if (i != (guint)chosen && same_on_other_cores(name, names->pdata[i])) {
            perf_feed_select(feed, g_array_index(events, uint32_t, i));
            profile_note(reading->profile, "It includes %s.", (const char *)names->pdata[i]);
        }
    return true;
}

/* A pipe or a compressed file lists no build ids. Inodes stand in for those of files, and on the
 * host that made the recording, the kernel's release for those of the kernel and its vdso. */
static void add_own_build_ids(PerfDataHeader *header)
{
    struct utsname here;
    if (uname(&here) != 0 || !g_str_equal(header->host, here.nodename) ||
        !g_str_equal(header->kernel_release, here.release))
        return;
    if (header->kernel_id.size == 0)
        header->kernel_id = build_id_of_running_kernel();
    g_autoptr(Image) vdso = image_of_own_vdso();
    if (vdso && !g_hash_table_contains(header->build_ids, "[vdso]"))
        g_hash_table_insert(header->build_ids, (gpointer) "[vdso]",
                            g_memdup2(&vdso->build_id, sizeof vdso->build_id));
}

/* A file that is cut off no longer names its processor, but the registers that it holds tell. */
static const Architecture *recorded_architecture(const PerfDataHeader *header)
{
    if (*header->architecture)
        return architecture_named(header->architecture);
    const Architecture *host = architecture_host();
    const uint64_t mask = perf_decoder_event(header->decoder, 0)->sample_regs_user;
    return host && g_bit_storage(mask) == host->perf_register_count ? host : NULL;
}

static bool supply_build_id(void *context, PerfRecord *record)
{
    const bool maps = record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2;
    if (maps && record->mapping.build_id.size == 0) {
        const BuildId *id = g_hash_table_lookup(context, record->mapping.path);
        if (id)
            record->mapping.build_id = *id;
    }
    return true;
}

static void order_record(void *context, uint32_t type, Cursor record, GBytes *block)
{
    if (type < TOOL_RECORD_FIRST)
        perf_order_add(context, record, block);
    else if (type == TOOL_RECORD_FINISHED_ROUND)
        perf_order_end_round(context);
}

static void feed_records(Reading *reading, const PerfDataHeader *header, Cursor file,
                         PerfFeed *feed)
{
    g_autoptr(PerfOrder) order = perf_order_new(feed);
    Cursor data = header->data;
    const char *fault = perf_data_walk(&data, order_record, order);
    perf_order_finish(order);
    if (fault || header->missing)
        reading_damage(reading, "The file %s; it is read up to byte %td of %zu.",
                       header->missing ? header->missing : fault, data.next - file.next, file.left);

    const PerfCounts counts = perf_feed_take_counts(feed);
    if (counts.malformed > 0)
        reading_damage(reading, "Skipped %" PRIu64 " malformed record%s.", counts.malformed,
                       counts.malformed == 1 ? "" : "s");
    Run *run = profile_add_run(reading->profile);
    run->lost = (double)counts.lost;
    run->throttled = (double)counts.throttled;
    if (counts.samples == 0 && header->has_trace)
        profile_note(reading->profile, "For its instruction trace, give the output of "
                                       "`perf script --insn-trace --xed`.");
}

static bool read_mapped(Reading *reading, Cursor file, GError **error)
{
    g_auto(PerfDataHeader) header = {0};
    if (!perf_data_header_read(&header, file, error))
        return false;
    if (header.in_folder)
        return FAIL(error, ERROR_INPUT,
                    "it is one part of a recording made with --threads; give the output of "
                    "`perf script -i FOLDER` instead");
    g_autoptr(GArray) sampled = find_sampled_events(&header);
    if (perf_decoder_event_count(header.decoder) == 0)
        return FAIL(error, ERROR_INPUT,
                    "it is a perf.data that describes no event, so it is cut off or corrupt; "
                    "record it again");

    add_own_build_ids(&header);
    const ReadOptions *options = reading->options;
    g_autoptr(BinaryStore) own = options->binaries ? NULL : binary_store_new(false, options->symfs);
    g_autoptr(Recorder) recorder = recorder_new(options->binaries ?: own, reading->profile);
    recorder_set_machine(recorder, recorded_architecture(&header), header.kernel_id);
    recorder_rename(recorder, 0, 0, "swapper");
    g_autoptr(PerfFeed) feed = perf_feed_new(header.decoder, recorder);
    perf_feed_observe(feed, supply_build_id, header.build_ids);
    if (!select_events(reading, &header, sampled, feed, error))
        return false;
    feed_records(reading, &header, file, feed);
    recorder_flush(recorder);
    return true;
}

static bool read_perf_data(Reading *reading, GError **error)
{
    size_t size;
    const uint8_t *bytes = source_map(reading->source, &size);
    if (bytes)
        return read_mapped(reading, cursor_over(bytes, size), error);
    g_autoptr(GMappedFile) copy = spool(reading->source, error);
    return copy && read_mapped(reading,
                               cursor_over(g_mapped_file_get_contents(copy),
                                           g_mapped_file_get_length(copy)),
                               error);
}

const Format format_perf_data = {"perf.data", recognise, read_perf_data};
