// Adds one lidar sweep to the robot's local occupancy map.
#include "map_types.h"

using namespace mapping;

__constant__ float beamElevation[16] = {-15.f, -13.f, -11.f, -9.f, -7.f, -5.f, -3.f, -1.f,
                                        1.f,   3.f,   5.f,   7.f,  9.f,  11.f, 13.f, 15.f};

__device__ inline void toWorld(const Pose& pose, const float in[3], float out[3])
{
#pragma unroll
    for (int r = 0; r < 3; ++r)
    {
        out[r] = pose.origin[r];
#pragma unroll
        for (int c = 0; c < 3; ++c)
            out[r] += pose.rotation[r][c] * in[c];
    }
}

// Lives on the device for the whole run, so that no sweep has to allocate.
__device__ Voxel localMap[GRID_Z * GRID_Y * GRID_X];

__device__ inline int cellOf(const float p[3])
{
    int x = int(p[0] / RESOLUTION) & (GRID_X - 1);
    int y = int(p[1] / RESOLUTION) & (GRID_Y - 1);
    int z = int(p[2] / RESOLUTION) & (GRID_Z - 1);
    return (z * GRID_Y + y) * GRID_X + x;
}

__global__ void integrateScan(const float* ranges, Pose pose)
{
    const float range = ranges[blockIdx.x * 16 + threadIdx.x];
    const float azimuth = blockIdx.x * 6.2831853f / gridDim.x;
    const float elevation = beamElevation[threadIdx.x] * 0.01745329f;
    const float flat = range * __cosf(elevation);
    const float local[3] = {flat * __cosf(azimuth), flat * __sinf(azimuth), range * __sinf(elevation)};

    float world[3];
    toWorld(pose, local, world);

    Voxel& hit = localMap[cellOf(world)];
    hit.logOdds = min(hit.logOdds + 9, 127);
}
