/* A job's limits, and the exit statuses that tell of them. */
#pragma once

#include "base/error.h"
#include "base/json.h"

/* Zero means that none was chosen. */
struct limits {
    int64_t memory_bytes;
    double wall_s, cpu_s;
};

/* The exit statuses that the launcher adds to its command's. */
enum {
    EXIT_TIME_LIMIT = 124,
    EXIT_OWN_FAILURE = 125,
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
    EXIT_MEMORY_LIMIT = 137
};

/* Overrides the limits that `json` names. NULL names none. */
int limits_read(struct limits *limits, const json_t *json, struct error *err);
/* Overrides the limits that `other` sets. */
void limits_override(struct limits *limits, const struct limits *other);
/* The lower of the two time limits; infinite when there is none. */
double limits_time_s(const struct limits *limits);
json_t *limits_json(const struct limits *limits);
/* What a job may use when nobody chose: 80% of the usable memory. */
int64_t limits_default_memory(void);
