/* --used FILE, for `why` and `profile`. */
#pragma once

#include "cli.h"

#define USED_HELP "  --used FILE      a list from `capture --used`: show what the kernels that never ran cost\n"

/* Sets "used" to the names in all the files, if any was given. */
int used_option_add(const struct invocation *invocation, json_t *params, struct error *err);
