/* The template parameters in which a set of kernels differ, and what each of their values costs. */
#pragma once

#include "profile/rows.h"
#include "source/template_lists.h"

#define NO_VALUE (-1)

struct template_value {
    char *text; /* as the compiler spells it */
    size_t count;
    double cpu_s; /* with the instantiating */
    bool is_used; /* by a kernel that the workload ran */
};

/* A type of the user's that only bundles values, such as a traits class, counts as its own arguments. */
struct template_parameter {
    char *name;
    char *declared;            /* the kernel's own name for it, or for the class that it is an argument of */
    int position;              /* of that, in the first kernel's template */
    const struct node *traits; /* that class, or NULL */
    int traits_position;
    VEC(struct template_value) values; /* numbers in their order, and others as they come */
    int *value_of;                     /* by kernel: an index of those, or NO_VALUE */
};

/* Owns everything in it but the nodes. */
typedef VEC(struct template_parameter) parameter_list;

/* Those of the first kernel. Any other has the ones that it names alike. `workload` may be NULL. */
void parameters_find(parameter_list *parameters, const part_list *kernels, const struct program *program,
                     const struct workload *workload);
void parameters_fini(parameter_list *parameters);

/* The index of the value that is spelled so, or NO_VALUE. `text` may be NULL. */
int parameter_find_value(const struct template_parameter *parameter, const char *text);
/* What is passed for it where the kernel is named. Its `first` is NO_TOKEN where the text doesn't show that. */
struct token_range parameter_argument_at(const struct template_parameter *parameter, struct template_use use);
bool parameter_is_number(const struct template_parameter *parameter);
bool parameter_is_bool(const struct template_parameter *parameter);

/* [{"name", "factor", "values": [{"value", "count", "cpu_s"}]}], and with a workload "used" for each value. */
json_t *parameters_json(const parameter_list *parameters, const struct workload *workload);
