/* Scripts that stand in for nvcc and ptxas, for builds and JITs that take one program's path. */
#pragma once

#include "base/error.h"

/* Writes them below `state`, where their paths stay valid for a build folder's cache, and points the environment at
 * them. `build` is the program that is about to run. */
int shims_install(const char *state, const char *build, struct error *err);
