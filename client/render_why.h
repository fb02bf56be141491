/* The answer of `why` as text, with places written as a compiler writes them. */
#pragma once

#include "base/json.h"

/* `options` are those that `why` was given. */
void render_why(const json_t *answer, const json_t *options);
/* The first change of a cause, or else of the advice, that stands under this key: "fix" or "suggestion"; or NULL.
 */
const json_t *render_first_change(const json_t *answer, const char *key);
