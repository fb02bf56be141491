#include <cub/device/device_reduce.cuh>

#include "moments.cuh"

__global__ void subtract_dark(float *cube, const float *dark, int pixels)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= pixels)
        return;
#pragma unroll
    for (int b = 0; b < kBands; ++b)
        cube[b * pixels + i] -= dark[b];
}

// `tiles` holds one run of `count` summaries for each pass.
cudaError_t scene_statistics(void *tmp, size_t &bytes, const summary *tiles, summary *scene, int count)
{
    for (int pass = 0; pass < kBands / kBandsPerPass; ++pass) {
        cudaError_t e = cub::DeviceReduce::Reduce(tmp, bytes, tiles + pass * count, scene + pass, count, merge_summaries{}, summary{});
        if (e != cudaSuccess)
            return e;
    }
    return cudaSuccess;
}
