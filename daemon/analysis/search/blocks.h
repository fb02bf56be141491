/* More registers for each thread leave room for fewer threads, so a fix can make a launch fail. */
#pragma once

#include "probe/prober.h"

/* The largest block of the kernel that `after`'s output restricts most, if that is less than before; or else 0. */
int blocks_new_limit(const kernel_list *before, const struct probe *after);
