/* Putting our library into every process of a build, in a way that the loader of none objects to. */
#pragma once

#include "base/error.h"
#include "protocol/home.h"

/* Its path, which the caller frees, or NULL. */
char *preload_find_library(struct error *err);
/* Adds it to LD_PRELOAD, after the user's own libraries, and tells it where our programs are. */
int preload_enable(const struct home *home, struct error *err);
