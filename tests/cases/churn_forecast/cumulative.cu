#include <cub/block/block_scan.cuh>

#include "markov.cuh"

constexpr int WEEKS = 128;

// From each week's transitions to those since sign-up, one cohort per block.
__global__ void __launch_bounds__(WEEKS) since_signup(const plan_changes *weekly, plan_changes *overall)
{
    using scan = cub::BlockScan<plan_changes, WEEKS, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ scan::TempStorage temp;

    plan_changes step = weekly[blockIdx.x * WEEKS + threadIdx.x];
    scan(temp).InclusiveScan(step, step, followed_by{});
    overall[blockIdx.x * WEEKS + threadIdx.x] = step;
}
