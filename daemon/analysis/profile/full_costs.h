/*
 * What a kernel costs beside its own code: the front ends instantiate it, what it calls and what launches it, and
 * the host compiler compiles its stub. Those seconds stay in the rows of templates and of the host compile.
 */
#pragma once

#include "profile/rows.h"

/* Sets `full_cpu_s` and `full_peak_bytes` of every kernel. The rows have their seconds. */
void full_costs_count(struct rows *rows, const struct program *program);

/* The sums of those, and of the code, as a row. */
struct row full_costs_sum(const part_list *kernels);
