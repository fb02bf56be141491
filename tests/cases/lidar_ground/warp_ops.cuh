// Reductions for blocks of exactly one warp. Every lane gets the result.
#pragma once

#include <cuda_runtime.h>
#include <cub/cub.cuh>

namespace lidar {

using warp_reducer = cub::WarpReduce<float>;

struct lower {
    __device__ float operator()(float a, float b) const { return fminf(a, b); }
};

__device__ inline float warp_sum(float x)
{
    __shared__ warp_reducer::TempStorage scratch;
    return __shfl_sync(~0u, warp_reducer(scratch).Sum(x), 0);
}

__device__ inline float warp_lowest(float x)
{
    __shared__ warp_reducer::TempStorage scratch;
    return __shfl_sync(~0u, warp_reducer(scratch).Reduce(x, lower{}), 0);
}

}
