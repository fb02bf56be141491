#include <cub/block/block_merge_sort.cuh>

#include "scan_config.h"

struct nearer {
    __device__ bool operator()(float a, float b) const { return a < b; }
};

__global__ void deskew(float3 *points, const float *stamp, float3 velocity, int n)
{
    int base = blockIdx.x * blockDim.x * kDeskewPerThread + threadIdx.x;
#pragma unroll
    for (int k = 0; k < kDeskewPerThread; ++k) {
        int i = base + k * blockDim.x;
        if (i < n) {
            points[i].x -= velocity.x * stamp[i];
            points[i].y -= velocity.y * stamp[i];
        }
    }
}

__global__ void __launch_bounds__(kSortThreads) order_returns(float *range, int *beam)
{
    using sorter = cub::BlockMergeSort<float, kSortThreads, kReturnsPerThread, int>;
    __shared__ sorter::TempStorage scratch;

    const int first = (blockIdx.x * kSortThreads + threadIdx.x) * kReturnsPerThread;
    float r[kReturnsPerThread];
    int b[kReturnsPerThread];
    for (int k = 0; k < kReturnsPerThread; ++k) {
        r[k] = range[first + k];
        b[k] = beam[first + k];
    }

    sorter(scratch).StableSort(r, b, nearer{});

    for (int k = 0; k < kReturnsPerThread; ++k) {
        range[first + k] = r[k];
        beam[first + k] = b[k];
    }
}
