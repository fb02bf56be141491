/* The savings that `fix` has seen and not taken, each with what stands in its way. */
#pragma once

#include "base/json.h"

/* Whether `fix` may make the advice's change. If not, it is added to `left` with the reason. */
bool fix_left_unless_proven(json_t *left, const json_t *advice);
void fix_left_add(json_t *left, const json_t *advice, const char *reason);
/* Adds those that an answer lists itself. */
void fix_left_add_listed(json_t *left, const json_t *answer);
/* After a commit, the headers cost less than they did. */
void fix_left_forget_headers(json_t *left);
