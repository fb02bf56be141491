/*
 * A beginning of a C++ unit always compiles, and costs no more than a longer one. So the declaration that first
 * asks for something costly is where the cost jumps, and the same holds for the statements within a function.
 */
#pragma once

#include "search/trial.h"

/* The caller ends `erased`. */
struct cutter {
    struct trial *trial;
    enum { FRONT_END_ONLY, THROUGH_CODE } extent;
    double low_cost, high_cost; /* with none of the user's declarations, and with all */
    const struct node *suspect; /* the cuts around it are tried first; may be NULL */
    bool is_for_suspect;        /* no other cuts follow them */
    edit_list erased;           /* what earlier cuts have settled as not needed */
};

/* A probe without these nodes too, and its cost. */
struct probe *cutting_try(struct cutter *cutter, struct node *const *nodes, size_t count, double threshold);
double cutting_cost(struct cutter *cutter, const struct probe *probe);
/* Both give NULL when the cost rises evenly. The definition is a function or a class. */
struct node *cutting_find_declaration(struct cutter *cutter);
struct node *cutting_find_statement(struct cutter *cutter, struct node *definition);
