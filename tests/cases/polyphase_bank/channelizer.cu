// Splits a wideband stream into channels, at three resolutions.
#include "radio/filter_bank.cuh"

__global__ void level_histogram(const float2* in, unsigned* bins)
{
    __shared__ unsigned counts[8192];
    for (int i = threadIdx.x; i < 8192; i += blockDim.x) counts[i] = 0;
    __syncthreads();
    atomicAdd(&counts[int(8191 * __saturatef(in[blockIdx.x * blockDim.x + threadIdx.x].x))], 1u);
    __syncthreads();
    for (int i = threadIdx.x; i < 8192; i += blockDim.x) atomicAdd(bins + i, counts[i]);
}

template <int Channels, int Taps>
__global__ void channelize(const float2* in, const float* prototype, float2* out)
{
    radio::FilterBank<Channels, Taps>::run(in, prototype, out);
}

enum class Mode { survey, voice, narrow };

void split(Mode mode, int blocks, const float2* in, const float* prototype, float2* out)
{
    switch (mode) {
    case Mode::survey:
        channelize<64, 32><<<blocks, 64>>>(in, prototype, out);
        break;
    case Mode::narrow:
        channelize<512, 12><<<blocks, 512>>>(in, prototype, out);
        break;
    case Mode::voice:
        channelize<256, 8><<<blocks, 256>>>(in, prototype, out);
        break;
    }
}
