/* The answer of `why` as text, with places written as a compiler writes them. */
#pragma once

#include "base/json.h"

/* `options` are those that `why` was given. */
void render_why(const json_t *answer, const json_t *options);
/* A fix's patch on stdout, byte for byte; anything else that it needs goes to stderr. */
void render_patch_alone(const json_t *fix, const char *job_folder);
/* A fix's patch and flags, for reading. */
void render_change(const json_t *fix);
/* The first fix of a cause, or else of the advice; or NULL. */
const json_t *render_best_fix(const json_t *answer);
