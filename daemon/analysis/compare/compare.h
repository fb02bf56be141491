/*
 * Whether two sets of objects are the same program. From all that other files or the loader can get at, it follows
 * the references on both sides in step. What it can't show to be equal is a difference.
 */
#pragma once

#include "compare/differences.h"
#include "compare/harmless.h"

enum kernel_access {
    KERNELS_BY_HOST, /* only the host code can launch a kernel or name a variable */
    KERNELS_BY_NAME, /* the device code is shipped alone, and a program looks things up in it */
};

/* Adds to `differences`. */
void compare_programs(const struct pieces *before, const struct pieces *after, const line_move_list *moves,
                      enum kernel_access access, struct differences *differences);
