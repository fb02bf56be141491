/* The kernels that a workload ran, from the lists of `capture --used`. */
#pragma once

#include "base/json.h"
#include "base/table.h"
#include "nvcc/cubin.h"

/* Empty when zeroed. */
struct workload {
    struct table names;
    struct strings keys; /* of that table */
};

/* A name may be a symbol, a kernel's name with or without its signature, or a template's name alone. */
void workload_init(struct workload *workload, const json_t *names);
bool workload_ran(const struct workload *workload, const char *symbol);
/* Appends the listed instantiations of these kernels' templates that aren't among them. */
void workload_list_strangers(const struct workload *workload, const kernel_list *kernels,
                             struct strings *strangers);
void workload_fini(struct workload *workload);
