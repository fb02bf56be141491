/* A compile that holds what several of the baseline's did is held to all of them together. */
#pragma once

#include "base/json.h"

/*
 * Gives a new compile that is the sum of `own`, the baseline's entry for `compile`, and of the entries whose
 * kernels `compile` has taken over: those whose sources it includes, and those whose files are gone. They become
 * "checked". `candidates` are the entries that no compile stands for. `own` may be NULL, and so is the result if it
 * has no part.
 */
json_t *merges_sum(const json_t *own, const json_t *compile, const json_t *candidates);
