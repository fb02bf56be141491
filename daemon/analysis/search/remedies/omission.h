/* Which instantiations of one kernel a new switch leaves out: those with some values of its parameters. */
#pragma once

#include "profile/parameters.h"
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

/* Both need omission_fini, and return whether any kernel of the row goes. The first keeps what the workload ran. */
bool omission_of_unused(struct omission *omission, const struct row *row, const struct search *search);

/* This one takes the costlier half of a parameter's values, and of further ones until that is worth a switch. */
bool omission_of_costliest(struct omission *omission, const struct row *row, const struct search *search);

/* Goes on to one more parameter. Returns whether there is one. */
bool omission_widen(struct omission *omission, const struct search *search);

/*
 * What holds for the kernels that go, as C++: "J > 64 || !Even". `spellings` has each term's parameter as it is
 * written there, which may be one of its values. So it may also be "true", or "" for none. The caller frees it.
 */
char *omission_condition(const struct omission *omission, const struct strings *spellings);
void omission_fini(struct omission *omission);
