#include "tests/support/unit.h"

#include "analyzers/formats/formats.h"
#include "analyzers/formats/perf_data_header.h"
#include "tests/support/perf_bytes.h"

#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

enum {
    CYCLES = 1,
    CLOCK = 2,
    FILE_HEADER_SIZE = 104,
    PIPE_HEADER_SIZE = 16
};

static Profile *read_as(const char *gzip_mode, const void *bytes, size_t size, const char *event,
                        GError **error)
{
    g_autofree char *path = NULL;
    gzFile file = gzdopen(g_file_open_tmp("hotgate-XXXXXX", &path, NULL), gzip_mode);
    gzwrite(file, bytes, (unsigned)size);
    gzclose(file);
    Profile *profile = formats_read(path, &(ReadOptions){.event = event}, error);
    unlink(path);
    return profile;
}

static Profile *read_plain(const GByteArray *bytes, const char *event)
{
    Profile *profile = read_as("wT", bytes->data, bytes->len, event, NULL);
    assert_non_null(profile);
    return profile;
}

static void put_event(GByteArray *bytes, uint64_t id)
{
    struct perf_event_attr event = id == CYCLES
                                       ? test_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES)
                                       : test_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK);
    if (id == CYCLES) {
        event.exclude_kernel = event.exclude_hv = 1;
        event.precise_ip = 2;
    }
    g_byte_array_append(bytes, (const guint8 *)&event, sizeof event);
}

static GByteArray *make_records(bool with_cycles)
{
    GByteArray *bytes = g_byte_array_new();
    put_sample(bytes, CLOCK, 20, 0x1000, 250);
    if (with_cycles)
        put_sample(bytes, CYCLES, 30, 0x1000, 1000);
    put_mapping(bytes, 10, 0x1000, "[code]");
    return bytes;
}

/* The header, the ids, the events and the records. */
static GByteArray *make_file(bool with_cycles)
{
    g_autoptr(GByteArray) records = make_records(with_cycles);
    const uint64_t entry_size = sizeof(struct perf_event_attr) + 16;
    const uint64_t events_at = FILE_HEADER_SIZE + 16;
    GByteArray *bytes = g_byte_array_new();
    g_byte_array_append(bytes, (const guint8 *)PERF_DATA_MAGIC, 8);
    PUT_WORDS(bytes, FILE_HEADER_SIZE, entry_size, events_at, 2 * entry_size,
              events_at + 2 * entry_size, records->len, 0, 0, 0, 0, 0, 0, CYCLES, CLOCK);
    for (uint64_t id = CYCLES; id <= CLOCK; id++) {
        put_event(bytes, id);
        PUT_WORDS(bytes, FILE_HEADER_SIZE + 8 * (id - CYCLES), 8);
    }
    return g_byte_array_append(bytes, records->data, records->len);
}

static GByteArray *start_pipe(const char *const names[2])
{
    GByteArray *bytes = g_byte_array_new();
    g_byte_array_append(bytes, (const guint8 *)PERF_DATA_MAGIC, 8);
    PUT_WORDS(bytes, PIPE_HEADER_SIZE);
    for (uint64_t id = CYCLES; id <= CLOCK; id++) {
        guint start = start_record(bytes, TOOL_RECORD_ATTRIBUTES, 0);
        put_event(bytes, id);
        PUT_WORDS(bytes, id);
        end_record(bytes, start);
        start = start_record(bytes, TOOL_RECORD_EVENT_UPDATE, 0);
        PUT_WORDS(bytes, 2, id);
        put_text(bytes, names[id - CYCLES]);
        end_record(bytes, start);
    }
    return bytes;
}

/* Each compressed record holds a few bytes, so that those within span several. */
static GByteArray *make_compressed_pipe(ToolRecord type)
{
    g_autoptr(GByteArray) records = make_records(true);
    uint8_t packed[512];
    const size_t size = ZSTD_compress(packed, sizeof packed, records->data, records->len, 1);
    GByteArray *bytes = start_pipe((const char *[]){"first", "second"});
    for (size_t at = 0; at < size; at += 13) {
        const guint length = (guint)MIN(13, size - at);
        const guint start = start_record(bytes, type, 0);
        if (type == TOOL_RECORD_COMPRESSED_PADDED)
            PUT_WORDS(bytes, length);
        g_byte_array_append(bytes, packed + at, length);
        if (type == TOOL_RECORD_COMPRESSED_PADDED)
            g_byte_array_append(bytes, (const guint8[8]){0}, -length % 8);
        end_record(bytes, start);
    }
    return bytes;
}

static void test_events_are_named_as_perf_names_them(void **state)
{
    g_autoptr(GByteArray) bytes = make_file(true);
    g_autoptr(Profile) cycles = read_plain(bytes, NULL);
    assert_string_equal(cycles->event, "cycles:uppH");
    assert_string_equal(cycles->unit, UNIT_COUNT);
    assert_near(weight_of(cycles, "[code]"), 1000, 0);
    assert_false(cycles->damaged);

    g_autoptr(Profile) clock = read_as("w", bytes->data, bytes->len, "cpu-clock", NULL);
    assert_string_equal(clock->unit, UNIT_NANOSECONDS);
    assert_near(weight_of(clock, "[code]"), 250, 0);

    g_autoptr(GError) error = NULL;
    assert_null(read_as("wT", bytes->data, bytes->len, "branches", &error));
    assert_non_null(strstr(error->message, "cycles:uppH, cpu-clock"));
}

static void test_the_usual_event_is_the_first_with_samples(void **state)
{
    g_autoptr(GByteArray) bytes = make_file(false);
    g_autoptr(Profile) profile = read_plain(bytes, NULL);
    assert_string_equal(profile->event, "cpu-clock");
}

static void test_both_kinds_of_core_count_unless_one_is_named(void **state)
{
    g_autoptr(GByteArray) records = make_records(true);
    g_autoptr(GByteArray) bytes =
        start_pipe((const char *[]){"cpu_atom/cycles/", "cpu_core/cycles/"});
    g_byte_array_append(bytes, records->data, records->len);
    g_autoptr(Profile) both = read_plain(bytes, NULL);
    assert_near(weight_of(both, "[code]"), 1250, 0);
    g_autoptr(Profile) one = read_plain(bytes, "cpu_core/cycles/");
    assert_near(weight_of(one, "[code]"), 250, 0);
}

static void test_both_kinds_of_compressed_record(void **state)
{
    const ToolRecord types[] = {TOOL_RECORD_COMPRESSED, TOOL_RECORD_COMPRESSED_PADDED};
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        g_autoptr(GByteArray) bytes = make_compressed_pipe(types[i]);
        g_autoptr(Profile) profile = read_plain(bytes, "second");
        assert_near(weight_of(profile, "[code]"), 250, 0);
        assert_false(profile->damaged);
    }
}

static void test_a_file_cut_anywhere_is_refused_or_damaged(void **state)
{
    g_autoptr(GByteArray) bytes = make_file(true);
    int damaged = 0;
    for (size_t size = 8; size < bytes->len; size += 4) {
        g_autoptr(Profile) profile = read_as("wT", bytes->data, size, NULL, NULL);
        assert_true(!profile || profile->damaged);
        damaged += profile != NULL;
    }
    assert_true(damaged > 0);
}

static void test_corrupt_bytes_give_a_profile_or_an_error(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < 400; trial++) {
        g_autoptr(GByteArray) bytes =
            trial % 2 ? make_file(true) : make_compressed_pipe(TOOL_RECORD_COMPRESSED);
        for (int i = 0; i < 3; i++)
            bytes->data[g_rand_int_range(random, 8, (gint32)bytes->len)] =
                (guint8)g_rand_int(random);
        g_autoptr(GError) error = NULL;
        g_autoptr(Profile) profile = read_as("wT", bytes->data, bytes->len, NULL, &error);
        assert_true((profile == NULL) == (error != NULL));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_events_are_named_as_perf_names_them),
        cmocka_unit_test(test_the_usual_event_is_the_first_with_samples),
        cmocka_unit_test(test_both_kinds_of_core_count_unless_one_is_named),
        cmocka_unit_test(test_both_kinds_of_compressed_record),
        cmocka_unit_test(test_a_file_cut_anywhere_is_refused_or_damaged),
        cmocka_unit_test(test_corrupt_bytes_give_a_profile_or_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
