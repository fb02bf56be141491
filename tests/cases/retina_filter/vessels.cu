// Matched filtering of fundus photographs: vessels and microaneurysms.
#include "banks.cuh"

constexpr int TILE = 16, SPAN = TILE + 2 * RADIUS;

__device__ float correlate(const float (&patch)[SPAN][SPAN], const Window &w)
{
    float sum = 0;
    for (int j = 0; j < WIDTH; ++j)
        for (int i = 0; i < WIDTH; ++i)
            sum += w.tap[j][i] * patch[threadIdx.y + j][threadIdx.x + i];
    return sum;
}

__global__ void flatten(const unsigned short *raw, float *green, int side)
{
    int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
    unsigned level = raw[y * side + x] & 4095;
    atomicAdd(&histogram[level], 1);
    green[y * side + x] = response[level >> 2] * vignette[y * 256 / side][x * 256 / side];
}

__global__ void enhance(const float *green, float2 *score, int side)
{
    __shared__ float patch[SPAN][SPAN];
    for (int j = threadIdx.y; j < SPAN; j += TILE)
        for (int i = threadIdx.x; i < SPAN; i += TILE) {
            int x = min(max(int(blockIdx.x) * TILE + i - RADIUS, 0), side - 1);
            int y = min(max(int(blockIdx.y) * TILE + j - RADIUS, 0), side - 1);
            patch[j][i] = green[y * side + x];
        }
    __syncthreads();

    float vessel = 0, spot = 0;
#pragma unroll 1
    for (int s = 0; s < SCALES; ++s) {
#pragma unroll 1
        for (int a = 0; a < ANGLES; ++a)
            vessel = fmaxf(vessel, scale_weight[s] * correlate(patch, ridge[s][a]));
        spot = fmaxf(spot, correlate(patch, lesion[s]));
    }
    float light = correlate(patch, background);
    score[(blockIdx.y * TILE + threadIdx.y) * side + blockIdx.x * TILE + threadIdx.x] = make_float2(vessel / light, spot / light);
}
