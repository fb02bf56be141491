/* Making one proven change in the checkout: its patch, its new files, and the lines for the build. */
#pragma once

#include "fix_build.h"
#include "fix_checkout.h"

/* `change` is a fix of `why --build` about `before`, which `build` made. */
int fix_edit_make(struct fix_checkout *checkout, const json_t *change, const struct fix_build *before,
                  char *const *build, struct error *err);
/* Fails unless the commands of the next build show the change, and nothing else. */
int fix_edit_check(const json_t *change, const struct fix_build *before, const struct fix_build *after,
                   struct error *err);
