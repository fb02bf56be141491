/* What each file keeps to itself, as its object shows. Knowing it beforehand spares merges that would be refused.
 */
#pragma once

#include "advice/advisor.h"

/* Empty when zeroed. Owns everything in it. */
struct merge_states {
    VEC(struct file_state) all; /* their variables are only those that come from headers */
    struct table by_compile;
};

/* The judge needs the same compiles, and finds them in the cache. */
void merge_states_read(struct merge_states *states, struct advisor *advisor, const compile_list *compiles);
/* An empty state for a compile that wasn't read. */
const struct file_state *merge_states_of(const struct merge_states *states, const struct compile *compile);
void merge_states_fini(struct merge_states *states);
