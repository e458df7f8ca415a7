/* What the libFuzzer targets share. */
#pragma once

#include "harness/suite/measurement.h"

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* The path of a file in memory that holds the bytes until the next call. */
const char *fuzz_file(const uint8_t *bytes, size_t size);

/* Compares and stores it. Aborts where a cost is not finite, or it regresses against itself. */
void fuzz_use_measurement(const Measurement *measurement);
