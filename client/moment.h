/* Moments as people type them. */
#pragma once

#include "cli.h"

#define SINCE_HELP \
    "  --since WHEN     only from then on: 2026-01-31, '2026-01-31 09:30', today, or 2h for two hours ago\n"

/*
 * Adds the option as a UTC timestamp, if it was given: a local date with or without a time, a timestamp ending in
 * Z, `today`, `yesterday`, or a duration before now. A bare day means its start, but for "until" its end.
 */
int moment_add(const struct invocation *invocation, const char *option, json_t *params, struct error *err);
