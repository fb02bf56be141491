/* Points the environment at shims, so that a build that can't be edited runs its compilers through ptxwatch. */
#pragma once

#include "base/error.h"

/* The shims are written below `state`. `build` is the program that is about to run. */
int redirect_compilers(const char *state, const char *build, struct error *err);
