#include "nvcc/registers.h"

#include <stdlib.h>
#include <string.h>

/* There are four files of 16384 registers, handed out in 256s. */
int registers_most_warps(int64_t registers, int most)
{
    int64_t warps = registers > 0 ? 4 * (16384 / ((registers * WARP_THREADS + 255) / 256 * 256)) : most;

    return warps < most ? (int)warps : most;
}

double registers_occupancy(const char *arch, int64_t registers)
{
    long version = strtol(arch + strcspn(arch, "0123456789"), NULL, 10);
    int most = version == 75 ? 32 : (version >= 86 && version < 90) || version == 101 || version >= 110 ? 48 : 64;

    return (double)registers_most_warps(registers, most) / most;
}
