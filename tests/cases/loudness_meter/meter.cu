#include "dsp_common.cuh"

constexpr int kTaps = 48;
__constant__ float weighting[kTaps];

__global__ void block_energy(const float *samples, float *energy)
{
    using reducer = cub::WarpReduce<float>;
    __shared__ reducer::TempStorage scratch;
    int i = blockIdx.x * kWarp + threadIdx.x;
    float y = 0;
#pragma unroll
    for (int t = 0; t < kTaps; ++t)
        y += weighting[t] * samples[i + t];
    float sum = reducer(scratch).Sum(y * y);
    if (threadIdx.x == 0)
        energy[blockIdx.x] = to_decibels(sum / kWarp);
}

void measure(const float *samples, float *energy, int blocks, cudaStream_t stream)
{
    block_energy<<<blocks, kWarp, 0, stream>>>(samples, energy);
}
