/* Debt keeps its place in a baseline when its file moves, or its kernel gets another name or signature. */
#pragma once

#include "base/json.h"

/* `orphans` is an object, for the baseline's compiles whose files are gone. */
void renames_add_orphan(json_t *orphans, json_t *compile);
/* Lends an orphan with the same kernels as `compile`, which no other can then take; or NULL. */
json_t *renames_take_orphan(json_t *orphans, const json_t *compile);
/* Gives new kernels among the pairs of pairing_kernels the removed ones that they continue. */
void renames_pair_kernels(json_t *pairs);
