/* Debt keeps its place in a baseline when its file moves, or its kernel gets another name or signature. */
#pragma once

#include "base/json.h"

/* Lends the one among `orphans`, compiles whose files are gone, that `compile` continues; or NULL. */
json_t *renames_find_compile(const json_t *orphans, const json_t *compile);
/* Gives new kernels among the pairs of pairing_kernels the removed ones that they continue. */
void renames_pair_kernels(json_t *pairs);
