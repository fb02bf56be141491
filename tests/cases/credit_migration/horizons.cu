#include <cub/block/block_scan.cuh>

#include "transition.cuh"

namespace credit {

constexpr int years = 32, months = 12;

// One block for each scenario: turns monthly transitions into those from today to each month's end.
__global__ void __launch_bounds__(years) compound(const transition *monthly, transition *cumulative)
{
    using scan = cub::BlockScan<transition, years>;
    __shared__ scan::TempStorage scratch;

    int january = (blockIdx.x * years + threadIdx.x) * months;
    transition year[months];
    for (int m = 0; m < months; ++m)
        year[m] = monthly[january + m];

    scan(scratch).InclusiveScan(year, year, followed_by{});

    for (int m = 0; m < months; ++m)
        cumulative[january + m] = year[m];
}

__global__ void expected_loss(const transition *cumulative, const float *exposure, float recovery, float *loss)
{
    int at = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0.0f;
    for (int g = 0; g < grades - 1; ++g)
        sum += exposure[g] * cumulative[at].p[g][grades - 1];
    loss[at] = (1.0f - recovery) * sum;
}

}
