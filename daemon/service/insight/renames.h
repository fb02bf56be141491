/* What a baseline accepts stays accepted when a file moves, or a kernel gets another name or signature. */
#pragma once

#include "base/json.h"

/* An orphan is a compile of the baseline whose file is gone. `orphans` is an object that indexes them. */
void renames_add_orphan(json_t *orphans, json_t *compile);
/* Lends an orphan with the same kernels as `compile`, which no other can then take; or NULL. */
json_t *renames_take_orphan(json_t *orphans, const json_t *compile);
/* Among the pairs of pairing_kernels, pairs each new kernel with the removed one that it was renamed from. */
void renames_pair_kernels(json_t *pairs);
