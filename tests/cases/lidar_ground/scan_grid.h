#pragma once
#include <cuda_runtime.h>

namespace lidar {

struct scan_grid {
    const float4 *points; // x, y, z, intensity; sorted by cell
    const int *cell_start;
    int columns, rows;
    float no_data;
};

cudaError_t estimate_ground(const scan_grid &grid, float band, float *height, cudaStream_t stream);

}
