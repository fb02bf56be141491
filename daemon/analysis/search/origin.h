/* The kernel that a cause ends up in, and the lines that lead there. */
#pragma once

#include "search/search.h"

/* Fills in the places, explanation, chain and kernel of a finding of sites. The nodes have been weighed. */
void origin_describe(struct search *search, struct finding *finding);
/* Appends the lines that instantiate a kernel, innermost first. `chain` may be NULL. */
void origin_add_steps(struct finding *finding, const struct chain *chain);
/* Says which instantiation pays, if it is one of several. */
void origin_name_instantiation(const struct search *search, struct finding *finding);
