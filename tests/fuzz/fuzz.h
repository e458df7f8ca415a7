/* What the libFuzzer targets share. */
#pragma once

#include "harness/report/result.h"

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* The path of a file in memory that holds the bytes until the next call. */
const char *fuzz_file(const uint8_t *bytes, size_t size);

/* Aborts unless every cost is finite. */
void fuzz_check_costs(const CostVector *costs);
