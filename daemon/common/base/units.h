/* Sizes and durations, as people write and read them. */
#pragma once

#include "base/error.h"

#define KIB INT64_C(1024)
#define MIB (KIB * 1024)
#define GIB (MIB * 1024)

/* "512M", "1.5G", "2GiB", "2 gb", "64B": binary, above zero, and with a unit. */
int units_parse_size(const char *text, int64_t *bytes, struct error *err);
/* "90", "90s", "500ms", "2m", "1h30m": above zero. */
int units_parse_duration(const char *text, double *seconds, struct error *err);
/* A whole number from 1 to `most`. */
int units_parse_count(const char *text, int64_t most, int64_t *count, struct error *err);

/* Returned by value, so that `units_size(n).text` can stand in an argument list. */
struct figure {
    char text[32];
};

struct figure units_size(int64_t bytes);
struct figure units_duration(double seconds);
