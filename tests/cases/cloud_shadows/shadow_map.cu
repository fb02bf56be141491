// Bakes the shadow of a cloud layer for a solar farm's yield map.
#include "noise.cuh"

__global__ void bake_shadows(float* map, const float* haze, int width, float texel, float2 sun) {
    const int px = blockIdx.x * blockDim.x + threadIdx.x, py = blockIdx.y;
    const float x = px * texel, y = py * texel, q = 0.25f * texel;

    float light = sky::transmit(x - q, y - 1.5f * q, sun) + sky::transmit(x + 1.5f * q, y - q, sun)
                + sky::transmit(x + q, y + 1.5f * q, sun) + sky::transmit(x - 1.5f * q, y + q, sun);

    float clear = 0.25f;
#pragma unroll
    for (int layer = 0; layer < 32; ++layer)
        clear *= 1.f - haze[layer];

    map[py * width + px] = light * clear;
}
