/* Making one proven change in the checkout: its patch, its new files, and the lines for the build. */
#pragma once

#include "fix_build.h"
#include "fix_checkout.h"

/* Whether the checkout has a file that makes one of the build's objects, of a kind that can be edited. */
bool fix_edit_knows_build(const struct fix_checkout *checkout, const struct fix_build *build, char *const *command);
/* `change` is a fix of `why --build` about `before`, which `build` made. Each unit gets the path that it is
 * "placed" at. */
int fix_edit_make(struct fix_checkout *checkout, json_t *change, const struct fix_build *before, char *const *build,
                  struct error *err);
/* Whether the change hands its sources to the host compiler, so that they are jobs no longer. */
bool fix_edit_hands_over(const json_t *change, const struct fix_build *before);
/* Fails unless the commands of the next build show the change, and nothing else. */
int fix_edit_check(const json_t *change, const struct fix_build *before, const struct fix_build *after,
                   struct error *err);
