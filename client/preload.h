/* Putting our library into every process of a build, in a way that the loader of none objects to. */
#pragma once

#include "base/error.h"
#include "protocol/home.h"

/* Adds it to LD_PRELOAD, after the user's own libraries. */
int preload_enable(const struct home *home, struct error *err);
