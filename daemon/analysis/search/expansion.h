/* What a library makes of one call, read from the PTX's line info. */
#pragma once

#include "profile/rows.h"
#include "search/finding.h"

/* Owns its strings and lists. */
struct expansion {
    struct node *call;  /* the user's statement in device code; NULL for a library's own kernels */
    char *callee;       /* with its arguments */
    const char *kernel; /* the symbol of the one with most of it */
    double share;       /* of all the device code */

    struct strings headers; /* the library's that have a good part in it */
    char *workhorse;        /* the innermost function of the library's that has most of it, or NULL */
    char *workhorse_header;
    int most_copies;            /* of one of its instructions in one kernel */
    const struct node *functor; /* the user's function that the library inlines most, or NULL */
    double functor_share;
    char *arguments; /* in which the user's types and constants show */
};

/* `call` stays NULL when no statement calls a library. */
void expansion_of_heaviest_call(struct expansion *expansion, const struct code_map *map);
void expansion_of_kernels(struct expansion *expansion, const struct code_map *map, const struct row *row);
/* Says what the library does, and adds links to the user's types, functors and constants that it does it with. */
void expansion_explain(const struct expansion *expansion, const struct program *program, struct finding *finding);
void expansion_fini(struct expansion *expansion);
