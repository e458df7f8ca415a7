#include "tests/support/unit.h"

#include "analyzers/records/perf_order.h"
#include "analyzers/records/perf_rings.h"
#include "tests/support/perf_bytes.h"
#include "tests/support/recording.h"

enum {
    RING_SIZE = 256
};

typedef struct {
    struct perf_event_mmap_page control;
    uint8_t data[RING_SIZE];
} Ring;

static Cursor all_of(const GByteArray *bytes)
{
    return cursor_over(bytes->data, bytes->len);
}

static void test_decodes_a_sample_with_every_field(void **state)
{
    Recording *recording = *state;
    const struct perf_event_attr event = {.sample_type = PERF_SAMPLE_STACK_USER * 2 - 1,
                                          .read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID |
                                                         PERF_FORMAT_TOTAL_TIME_ENABLED,
                                          .branch_sample_type = PERF_SAMPLE_BRANCH_HW_INDEX,
                                          .sample_regs_user = 0x180};
    perf_decoder_add_event(recording->decoder, &event);
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    start_record(bytes, PERF_RECORD_SAMPLE, 0);
    PUT_WORDS(bytes, 0x1234, UINT64_C(8) << 32 | 7, 99, 0, 5, 0, 3, 1000); /* ip to period */
    PUT_WORDS(bytes, 1, 0, 77, 5);                                         /* a group of one */
    PUT_WORDS(bytes, 2, 0xa, 0xb);                                         /* the chain */
    PUT_WORDS(bytes, 12, 0);                                               /* raw */
    PUT_WORDS(bytes, 1, 0, 0, 0, 0);                                       /* one branch */
    PUT_WORDS(bytes, PERF_SAMPLE_REGS_ABI_64, 0x7000, 0x4000);
    PUT_WORDS(bytes, 16, 0x55, 0, 8); /* a stack that fills half its room */
    end_record(bytes, 0);

    PerfRecord record;
    assert_true(perf_decode(recording->decoder, all_of(bytes), &record));
    assert_int_equal(record.tid, 8);
    assert_int_equal(record.cpu, 3);
    assert_int_equal(record.sample.period, 1000);
    assert_int_equal(record.sample.chain.left, 16);
    assert_int_equal(record.sample.stack.left, 8);
    assert_int_equal(cursor_u64(&record.sample.stack), 0x55);
    assert_false(record.sample.stack_full);
    assert_int_equal(perf_decode_time(recording->decoder, all_of(bytes)), 99);
    Registers registers;
    registers_from_perf(&registers, &architecture_x86_64, 0x180, record.sample.registers);
    assert_int_equal(registers.pc, 0x4000);
    assert_int_equal(registers.values[architecture_x86_64.stack_pointer], 0x7000);

    for (size_t size = 0; size < bytes->len; size++)
        assert_false(perf_decode(recording->decoder, cursor_over(bytes->data, size), &record));
}

static void test_an_event_is_weighed_by_its_counter_in_the_leaders_samples(void **state)
{
    Recording *recording = *state;
    const struct perf_event_attr event = {.sample_type = PERF_SAMPLE_ID | PERF_SAMPLE_READ,
                                          .read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID};
    for (uint64_t id = 1; id <= 2; id++)
        perf_decoder_add_id(recording->decoder, perf_decoder_add_event(recording->decoder, &event),
                            id);
    perf_feed_select(recording->feed, 1);
    for (uint64_t step = 1; step <= 3; step++) {
        g_autoptr(GByteArray) bytes = g_byte_array_new();
        start_record(bytes, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER);
        PUT_WORDS(bytes, 1, 2, step * 1000, 1, step * 10, 2);
        end_record(bytes, 0);
        perf_feed_record(recording->feed, all_of(bytes));
    }
    assert_near(recorder_flush(recording->recorder), 30, 0);
}

static bool keep_switch(void *context, PerfRecord *record)
{
    if (record->type == PERF_RECORD_SWITCH)
        *(PerfRecord *)context = *record;
    return record->type != PERF_RECORD_SAMPLE;
}

static void add_usual_event(Recording *recording)
{
    const struct perf_event_attr event = test_event(PERF_TYPE_SOFTWARE, 0);
    perf_decoder_add_event(recording->decoder, &event);
}

static void order_all(PerfOrder *order, const GByteArray *bytes)
{
    for (Cursor rest = all_of(bytes); rest.left > 0;)
        perf_order_add(order, cursor_part(&rest, perf_record_header(rest).size), NULL);
}

static void test_counts_losses_and_tells_the_observer(void **state)
{
    Recording *recording = *state;
    add_usual_event(recording);
    PerfRecord seen = {0};
    perf_feed_observe(recording->feed, keep_switch, &seen);
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    const uint32_t types[] = {PERF_RECORD_LOST, PERF_RECORD_THROTTLE, PERF_RECORD_SWITCH};
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        const guint start = start_record(bytes, types[i], 0);
        PUT_WORDS(bytes, 0, 12, 0, TEST_THREAD, 50, 0);
        end_record(bytes, start);
    }
    put_sample(bytes, 0, 60, 0, 1);
    g_autoptr(PerfOrder) order = perf_order_new(recording->feed);
    order_all(order, bytes);
    perf_order_finish(order);

    const PerfCounts counts = perf_feed_take_counts(recording->feed);
    assert_int_equal(counts.lost, 12);
    assert_int_equal(counts.throttled, 1);
    assert_int_equal(counts.samples, 0);
    assert_int_equal(seen.tid, 7);
    assert_int_equal(seen.time, 50);
}

/* One processor takes the samples while another changes the mapping. */
static void make_two_streams(GByteArray *samples, GByteArray *mappings)
{
    put_sample(samples, 0, 20, 0x1000, 1);
    put_sample(samples, 0, 40, 0x1000, 2);
    put_mapping(mappings, 10, 0x1000, "[first]");
    put_mapping(mappings, 30, 0x1000, "[second]");
}

static void expect_streams_merged(Recording *recording)
{
    recorder_flush(recording->recorder);
    assert_near(weight_of(recording->profile, "[first]"), 1, 0);
    assert_near(weight_of(recording->profile, "[second]"), 2, 0);
}

static void fill_ring(Ring *ring, uint64_t start, const GByteArray *bytes)
{
    ring->control = (struct perf_event_mmap_page){.data_offset = offsetof(Ring, data),
                                                  .data_size = RING_SIZE,
                                                  .data_tail = start,
                                                  .data_head = start + bytes->len};
    for (guint i = 0; i < bytes->len; i++)
        ring->data[(start + i) % RING_SIZE] = bytes->data[i];
}

static void test_rings_are_merged_wherever_they_wrap(void **state)
{
    Recording *recording = *state;
    add_usual_event(recording);
    g_autoptr(GByteArray) samples = g_byte_array_new();
    g_autoptr(GByteArray) mappings = g_byte_array_new();
    make_two_streams(samples, mappings);
    Ring first;
    Ring second;
    fill_ring(&first, RING_SIZE - 16, samples);
    fill_ring(&second, 3 * RING_SIZE - 40, mappings);
    g_autoptr(PerfRings) rings = perf_rings_new(recording->feed);
    perf_rings_add(rings, &first);
    perf_rings_add(rings, &second);
    perf_rings_drain(rings);
    perf_rings_drain(rings);
    expect_streams_merged(recording);
    assert_int_equal(first.control.data_tail, first.control.data_head);
    assert_int_equal(second.control.data_tail, second.control.data_head);
}

static void test_a_round_waits_for_the_next(void **state)
{
    Recording *recording = *state;
    add_usual_event(recording);
    g_autoptr(GByteArray) samples = g_byte_array_new();
    g_autoptr(GByteArray) mappings = g_byte_array_new();
    make_two_streams(samples, mappings);
    g_autoptr(PerfOrder) order = perf_order_new(recording->feed);
    order_all(order, samples);
    perf_order_end_round(order);
    order_all(order, mappings);
    perf_order_end_round(order);
    expect_streams_merged(recording);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RECORDING_TEST(test_decodes_a_sample_with_every_field),
        RECORDING_TEST(test_an_event_is_weighed_by_its_counter_in_the_leaders_samples),
        RECORDING_TEST(test_counts_losses_and_tells_the_observer),
        RECORDING_TEST(test_rings_are_merged_wherever_they_wrap),
        RECORDING_TEST(test_a_round_waits_for_the_next),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
