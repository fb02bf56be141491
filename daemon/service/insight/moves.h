/* A kernel that moves to another file, as when a file is split, is still held to its figures in the baseline. */
#pragma once

#include "base/json.h"

/* Notes in the object `departed` the kernels of the baseline's compile `old` that `now` lacks. `now` is NULL when
 * the file is gone. */
void moves_note_departed(json_t *departed, const json_t *old, const json_t *now);
/* Among the pairs of pairing_kernels, pairs each new kernel of `compile` with its namesake that left another file.
 * Gives the bytes of code that those had. */
double moves_pair_kernels(json_t *departed, const json_t *compile, json_t *pairs);
