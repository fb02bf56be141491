#include <cfloat>

#include "scan_grid.h"
#include "warp_ops.cuh"

namespace lidar {

// One warp for each cell: the mean height of the returns that lie close to the lowest one.
__global__ void ground_height(scan_grid grid, float band, float *height)
{
    int cell = blockIdx.x, lane = threadIdx.x;
    int begin = grid.cell_start[cell], end = grid.cell_start[cell + 1];

    float lowest = FLT_MAX;
    for (int i = begin + lane; i < end; i += 32)
        lowest = fminf(lowest, grid.points[i].z);
    lowest = warp_lowest(lowest);

    float sum = 0.0f, hits = 0.0f;
    for (int i = begin + lane; i < end; i += 32) {
        if (grid.points[i].z < lowest + band) {
            sum += grid.points[i].z;
            hits += 1.0f;
        }
    }
    sum = warp_sum(sum);
    hits = warp_sum(hits);
    if (lane == 0)
        height[cell] = hits > 0.0f ? sum / hits : grid.no_data;
}

cudaError_t estimate_ground(const scan_grid &grid, float band, float *height, cudaStream_t stream)
{
    ground_height<<<grid.columns * grid.rows, 32, 0, stream>>>(grid, band, height);
    return cudaGetLastError();
}

}
