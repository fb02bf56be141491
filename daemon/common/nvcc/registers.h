/* What a kernel's registers leave of a multiprocessor. */
#pragma once

#include <stdint.h>

enum { WARP_THREADS = 32, MOST_BLOCK_THREADS = 1024 };

/* The warps that its registers can hold, up to `most`. */
int registers_most_warps(int64_t registers, int most);
/* From 0 to 1, going by registers alone. */
double registers_occupancy(const char *arch, int64_t registers);
