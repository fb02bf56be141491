/* A job's memory over time, in a fixed number of even steps that grow as the job goes on. */
#pragma once

#include "base/json.h"

enum { CURVE_STEPS = 32 };

/* Empty when zeroed. */
struct curve {
    int64_t bytes[CURVE_STEPS]; /* the highest within each step */
    int count;
    double step_s;
};

void curve_add(struct curve *curve, double at_s, int64_t bytes);
/* {"step_s", "mib": [...]}, or null for a job that was too short to sample. */
json_t *curve_json(const struct curve *curve);
