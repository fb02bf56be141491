/* How long a kernel takes, and how much of a multiprocessor it fills. */
#pragma once

#include "device/bench.h"

/* Adds median_us, min_us, spread and samples to `result`. */
int timing_measure(const struct bench *bench, json_t *result, struct error *err);
/* Adds registers, local_bytes, shared_bytes, occupancy and occupancy_limit to `result`. */
void timing_add_occupancy(const struct bench *bench, json_t *result);
