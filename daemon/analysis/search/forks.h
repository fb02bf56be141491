/* The branches, switches, macro calls and lists at which one template becomes many instantiations. */
#pragma once

#include "profile/parameters.h"
#include "profile/profile.h"

struct fork {
    struct place place;
    const char *callee; /* borrowed from a chain */
    double factor;      /* instantiations after it, for each one before */
    int depth;          /* outer ones are lower */
};

/* The costliest set of kernels that come through one fork. Owns its lists. */
struct family {
    part_list kernels; /* by their rows, so the costliest template's come first, and within each the costliest */
    const struct row *row; /* that of the first */
    const struct part *costliest;
    size_t variants; /* instantiations of the user's making: a library may make several kernels of each */
    double cpu_s;
    double costliest_share; /* of one variant */
    double least_share;     /* what stays if each template that is asked for keeps only its costliest variant */
    parameter_list parameters;
    VEC(struct fork) forks; /* outermost first */
};

/* It has no kernels when nothing forks. */
void forks_find_family(struct family *family, const struct profile *profile, const struct subject *subject);
void family_fini(struct family *family);
