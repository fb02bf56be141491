/* What a change does to the kernels' time. */
#pragma once

#include "base/json.h"

/*
 * Takes two answers of `run`. Gives {"time_ratio", "worst_kernel", "worst_ratio", "program_share", "kernels"}, or
 * NULL when nothing was timed in both. Of captured launches, each weighs as its kernel did in the program.
 */
json_t *price_runs(const json_t *original, const json_t *changed);
/* "kernels +1.2% (worst: attend<64>, +4.0%)". The caller frees it. */
char *price_text(const json_t *price);
