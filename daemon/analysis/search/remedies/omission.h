/* Which instantiations of one kernel a new switch leaves out: those with some values of its parameters. */
#pragma once

#include "search/forks.h"
#include "search/search.h"

/* Borrows the parameter from its omission. */
struct omitted_values {
    const struct template_parameter *parameter;
    bool *is_omitted; /* by value */
};

/* Owns its lists. */
struct omission {
    const struct node *kernel;
    part_list instances, omitted;
    parameter_list parameters;
    VEC(struct omitted_values) terms; /* a kernel goes if any term names it; with no term, all go */
    VEC(size_t)
    kept; /* of the instances; if there are any, every other combination of the terms' values goes too */
};

/* These need omission_fini, and return whether any kernel goes. The first keeps what the workload ran of a row. */
bool omission_of_unused(struct omission *omission, const struct row *row, const struct search *search);

/*
 * This one chooses for a whole family: the costlier half of a parameter's values, and of further ones until that is
 * worth a switch. The next gives one row's part of that choice, by the parameters' names.
 */
bool omission_of_costliest(struct omission *choice, const struct family *family, const struct search *search);
bool omission_of_chosen(struct omission *omission, const struct row *row, const struct omission *choice,
                        const struct search *search);

/* Goes on to one more parameter. Returns whether there is one. */
bool omission_widen(struct omission *omission, const struct search *search);

/*
 * What holds for the kernels that go, as C++: "J > 64 || !Even". `spellings` has each term's parameter as it is
 * written there, which may be one of its values. So it may also be "true", or "" for none. The caller frees it.
 */
char *omission_condition(const struct omission *omission, const struct strings *spellings);
void omission_fini(struct omission *omission);
