/* Spreading the instantiations of a file that the build waits for over several files. */
#pragma once

#include "advice/advisor.h"
#include "search/search.h"

/* Offers a split of the compile that was searched, if it is proven and the build then ends much sooner. */
void splitting_try(struct advisor *advisor, const struct compile *compile, struct search *search);
