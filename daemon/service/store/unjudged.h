/* An answer that an earlier release stored has fixes with no proof. None of them is offered until it has one. */
#pragma once

#include "base/json.h"

/* A copy of an answer of `why` or `why --build` with each such fix as a suggestion, or NULL if it has none. */
json_t *unjudged_demote(const json_t *answer);
