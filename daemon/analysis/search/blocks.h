/* More registers for each thread leave room for fewer threads, so a fix can make a launch fail. */
#pragma once

#include "probe/prober.h"

struct block_limit {
    int threads;           /* of the largest block of the kernel that is restricted most; 0 when none is */
    bool refuses_a_launch; /* the sources are seen to launch one of those kernels with more */
};

/* Of the kernels in `after`'s output that allow smaller blocks than before. */
struct block_limit blocks_new_limit(const struct program *program, const kernel_list *before,
                                    const struct probe *after);
