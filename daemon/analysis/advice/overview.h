/* What the history knows of a build without compiling anything. */
#pragma once

#include "change/build.h"

struct architecture_cost {
    char name[16];
    double phase_s[PHASE_COUNT], cpu_s;
    size_t compiles;
};

/* Its owner frees `at`. */
typedef VEC(struct architecture_cost) architecture_list;

/* Adds what each architecture costs in the compile: its cicc with the preprocessor before that, and its ptxas. */
void overview_add_architectures(architecture_list *architectures, const struct compile *compile);

/* Of the kernels that the question's workload never ran. The seconds are an estimate from their sizes. */
struct unused_kernels {
    size_t count, of;
    double cpu_s, code_bytes;
};

/* Adds the compile's. */
void overview_count_unused(struct unused_kernels *unused, const struct question *question,
                           const struct compile *compile);

/* The build's totals, "stages", "architectures", "code" by kernel template, "critical_path", and for a workload
 * "unused". */
json_t *overview_json(const struct question *question, const struct build *build);
/* For json_sort: by "cpu_s", and then by "code_bytes", the most first. */
int overview_by_cost(const void *first, const void *second);
void overview_add_figure(json_t *sum, const char *key, double more);
