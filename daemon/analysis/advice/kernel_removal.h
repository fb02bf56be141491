/* What some of a compile's kernels cost it, measured by compiling it without them. */
#pragma once

#include "advice/tasks.h"

/*
 * Its data is a struct strings of the kernels' names. It gives their "places" in the user's code, whether they are
 * all instantiations of the user's "own" templates, and an "attempt" without them, or null.
 */
task_function kernel_removal_measure;
/* The same without the attempt, and with places only for the user's own. It compiles nothing. */
task_function kernel_removal_locate;
