/* What a compile spends on the kernels that a workload never ran. */
#pragma once

#include "profile/profile.h"

/* Appends those of `kernels`. */
void unused_list(const part_list *kernels, const struct workload *workload, part_list *unused);

/* {"count", "of", "cpu_s", "peak_bytes", "code_bytes"} */
json_t *unused_sum_json(const part_list *kernels, const struct workload *workload);

/* The same for the whole compile, with "templates": the same for each row, with its "name" and "parameters". It is
 * null where the profile doesn't name the kernels. */
json_t *unused_json(const struct profile *profile, const struct subject *subject);
