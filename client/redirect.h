/* Sets the environment so that a build that can't be edited runs its compilers through ptxwatch. */
#pragma once

#include "base/error.h"

/* With preload/launch.c in its processes, a build keeps its own PATH and its own choice of compilers. */
enum reach { BY_SHIMS, BY_LIBRARY };

/* The shims are written below `state`. `build` is the program that is about to run. */
int redirect_compilers(const char *state, const char *build, enum reach reach, struct error *err);
