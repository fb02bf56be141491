/* The order of a build's advice, and what each piece saves on top of those before it. */
#pragma once

#include "advice/advice.h"

/* Reorders the list, and sets each `saves_s`. The savings are of the build's compiles. */
void overlap_rank(advice_list *list, const struct build *build);
