/* A cmocka fixture: a recorder of an unknown machine, with its store and profile. */
#pragma once

#include "analyzers/records/perf_feed.h"

typedef struct {
    BinaryStore *store;
    Profile *profile;
    Recorder *recorder;
    PerfDecoder *decoder;
    PerfFeed *feed;
} Recording;

static inline int recording_set_up(void **state)
{
    Recording *recording = *state = g_new(Recording, 1);
    recording->store = binary_store_new(false, NULL);
    recording->profile = profile_new("", UNIT_COUNT);
    recording->recorder = recorder_new(recording->store, recording->profile);
    recorder_set_machine(recording->recorder, NULL, (BuildId){0});
    recording->decoder = perf_decoder_new();
    recording->feed = perf_feed_new(recording->decoder, recording->recorder);
    return 0;
}

static inline int recording_tear_down(void **state)
{
    Recording *recording = *state;
    perf_feed_free(recording->feed);
    perf_decoder_free(recording->decoder);
    recorder_free(recording->recorder);
    profile_free(recording->profile);
    binary_store_free(recording->store);
    g_free(recording);
    return 0;
}

#define RECORDING_TEST(function)                                                                   \
    cmocka_unit_test_setup_teardown(function, recording_set_up, recording_tear_down)
