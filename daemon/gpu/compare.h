/* Whether two runs of a kernel wrote the same. */
#pragma once

#include "base/json.h"

/*
 * Takes two answers of `run` and the folders of their dumps. Gives {"status", "reason", "max_error"}, where the
 * status is "verified", "wrong", or "unverified" when the launch proves nothing either way.
 */
json_t *compare_runs(const json_t *expected, const char *expected_dump, const json_t *actual,
                     const char *actual_dump, double rtol);
