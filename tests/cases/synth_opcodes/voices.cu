// Renders one sample of every voice of a modular synthesiser.
#include "dsp/macro_ops.cuh"

__device__ float pan_gain(int law, float x)
{
    switch (law) {
    case 0: return x;
    case 1: return sqrtf(x);
    case 2: return sinpif(0.5f * x);
    default: return 1.0f;
    }
}

__global__ void pan(float *samples, const float *position, int law)
{
    const int voice = blockIdx.x * blockDim.x + threadIdx.x;
    samples[voice] *= pan_gain(law, position[voice]);
}

__global__ void render(const unsigned *patch, int length, const float *state, float *samples)
{
    const int voice = blockIdx.x * blockDim.x + threadIdx.x;
    float s[8];
#pragma unroll
    for (int k = 0; k < 8; ++k) s[k] = state[8 * voice + k];

#pragma unroll 1
    for (int pc = 0; pc < length; ++pc)
        dsp::execute(patch[pc] % dsp::kMacroOps, s);

    samples[voice] = s[0] + s[1] + s[2] + s[3] + s[4] + s[5] + s[6] + s[7];
}
