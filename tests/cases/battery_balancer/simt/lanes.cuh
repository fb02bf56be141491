#pragma once

namespace simt {

constexpr unsigned ALL = 0xffffffffu;

__device__ inline float lowest(float x)
{
#pragma unroll
    for (int gap = 1; gap < 32; gap *= 2)
        x = fminf(x, __shfl_xor_sync(ALL, x, gap));
    return x;
}

}
