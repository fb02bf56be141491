/* Whether two runs of a kernel wrote the same. */
#pragma once

#include "base/json.h"
#include "device/values.h"

/* The usual size of the values; of those that differ from `before`, unless that is NULL. */
double compare_typical_size(const struct number_type *type, const char *before, const char *values, size_t count);
/*
 * Whether the two arrays agree at this index: in their bits, or as floats within `rtol`. `typical` is the usual
 * size of their values. Gives the relative error, or 0 when that isn't finite.
 */
bool compare_value(const struct number_type *type, const char *expected, const char *actual, size_t index,
                   double typical, double rtol, double *error);
/* Takes the reference to `reason`. */
json_t *compare_verdict(const char *status, json_t *reason, double largest_error);

/*
 * Takes two answers of `run` and the folders of their dumps. Gives {"status", "reason", "max_error"}, where the
 * status is "verified", "wrong", or "unverified" when the launch proves nothing either way.
 */
json_t *compare_runs(const json_t *expected, const char *expected_dump, const json_t *actual,
                     const char *actual_dump, double rtol);
