/* Stored answers whose patches were made under rules that have since been found unsafe. */
#pragma once

#include "base/json.h"

/* A copy of the answer without such patches, or NULL if it has none. */
json_t *outdated_without_patches(const json_t *answer);
/* Puts that in place of the "answer" of a row of `searches`. */
void outdated_withhold(json_t *search);
