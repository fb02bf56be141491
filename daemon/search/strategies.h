/* The ways to a cause. Each returns whether it added a finding. */
#pragma once

#include "search/search.h"

/* by_edits.c: edits at the sites that the weights point to, or with `anywhere`, at all sites together. */
bool by_edits(struct search *search, bool by_estimate, bool anywhere);
/* by_regions.c: runs of statements replaced by unknown code. With `only_long`, just runs of generated size. */
bool by_regions(struct search *search, bool by_estimate, bool only_long);
/* by_declarations.c: ever shorter beginnings of the unit, through the front end alone or through the whole
 * compiler. */
bool by_front_end(struct search *search, bool makes_little_code);
bool by_declarations(struct search *search);
/* by_message.c: the place that the compiler's own message gives. */
bool by_message(struct search *search);
/* by_kernels.c: a device link with ever fewer kernels. */
bool by_kernels(struct search *search);
