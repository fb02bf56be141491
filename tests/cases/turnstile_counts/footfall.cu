#include <cstdint>
#include <cstdio>

#include <cub/cub.cuh>

#include "gates.h"

// One warp sums one gate's day.
__global__ void daily_entries(const gate_sample *samples, std::uint32_t *totals)
{
    using reducer = cub::WarpReduce<std::uint32_t>;
    __shared__ reducer::TempStorage scratch;

    std::uint32_t mine = 0;
    for (int minute = threadIdx.x; minute < MINUTES_PER_DAY; minute += 32) {
        gate_sample s = samples[blockIdx.x * MINUTES_PER_DAY + minute];
        mine += s.flags & GATE_IN_SERVICE ? s.entries : 0;
    }
    std::uint32_t total = reducer(scratch).Sum(mine);
    if (threadIdx.x == 0)
        totals[blockIdx.x] = total;
}

bool count_footfall(const gate_sample *samples, int gates, std::uint32_t *totals)
{
    daily_entries<<<gates, 32>>>(samples, totals);
    cudaError_t status = cudaDeviceSynchronize();
    if (status != cudaSuccess)
        std::fprintf(stderr, "footfall: %s\n", cudaGetErrorString(status));
    return status == cudaSuccess;
}
